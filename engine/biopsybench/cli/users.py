import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from biopsybench.cli.options import printable, say
from biopsybench.errors import InputError

if TYPE_CHECKING:
    from biopsybench.server.accounts import Accounts

app = typer.Typer(help="Manage a lab server's accounts. The server may keep running.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name she signs in with.", show_default=False)]


def _accounts() -> "Accounts":
    from biopsybench import paths
    from biopsybench.server.accounts import Accounts
    from biopsybench.store.store import Store

    return Accounts(Store(paths.home()), "the command line")


def _ask_password() -> str:
    # Never an option, which would show in the process list and the shell's history.
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


@app.command("list")
def list_accounts() -> None:
    """List the accounts."""
    members = _accounts().listing()
    if not members:
        say("There are no accounts. Add one with `biopsybench users add NAME --admin`.")
    width = max((len(each.name) for each in members), default=0)
    for each in members:
        details = f"{each.role:13}  {each.status:12}  {each.stored_mb:9,.1f} MB  signs in {each.signs_in}"
        print(printable(f"{each.name:{width}}  {details}"))


@app.command()
def add(name: Name, admin: Annotated[bool, typer.Option("--admin", help="Let her manage accounts.")] = False) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    from biopsybench.paths import home

    # The place is named because another user of this machine, root too, has another store.
    say(f"Added {_accounts().add(name, _ask_password(), admin).name} to the store in {home()}.")


@app.command()
def password(name: Name) -> None:
    """Set a new password, and sign her out everywhere."""
    accounts = _accounts()
    accounts.set_password(accounts.find(name), _ask_password())
    say(f"{name} has a new password.")


@app.command()
def admin(name: Name, revoke: Annotated[bool, typer.Option("--revoke", help="Take the right away.")] = False) -> None:
    """Let her manage accounts and limits, and read the audit record."""
    accounts = _accounts()
    accounts.set_admin(accounts.find(name), not revoke)
    say(f"{name} is {'no longer' if revoke else 'now'} an administrator.")


@app.command()
def suspend(name: Name) -> None:
    """Shut her out at once, and keep her work."""
    accounts = _accounts()
    accounts.set_suspended(accounts.find(name), True)
    say(f"Suspended {name}.")


@app.command()
def admit(name: Name) -> None:
    """End a suspension, or let in a newcomer from the institution."""
    accounts = _accounts()
    accounts.set_suspended(accounts.find(name), False)
    say(f"Admitted {name}.")


@app.command()
def adopt(
    name: Name,
    backup: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="A laptop's backup. Default: this installation's owner's work."),
    ] = None,
) -> None:
    """Move work that was done without an account into hers."""
    accounts = _accounts()
    say(f"Items new to {name}'s account: {accounts.adopt(accounts.find(name), backup):,}.")


@app.command()
def remove(
    name: Name,
    give_to: Annotated[str | None, typer.Option(metavar="NAME", help="The account that takes her work.")] = None,
    erase_work: Annotated[
        bool, typer.Option("--erase-work", help="Erase her work, and what others made from it.")
    ] = False,
) -> None:
    """Remove an account, and shut her out at once."""
    accounts = _accounts()
    person = accounts.find(name)
    if give_to and erase_work:
        raise InputError("Work cannot be both given and erased. Choose --give-to or --erase-work.")
    if accounts.has_work(person) and not (give_to or erase_work):
        raise InputError(
            f"{name} has stored work, so nothing was done. Add --give-to NAME or --erase-work, "
            "or shut her out and keep it with `biopsybench users suspend`."
        )
    accounts.remove(person, accounts.find(give_to) if give_to else None)
    say(f"Removed {name}.")
