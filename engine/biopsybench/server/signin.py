"""Ways in and out: the owner's link, a password, and signing out."""

import re
import secrets
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from biopsybench.errors import InputError
from biopsybench.server import identity, reach
from biopsybench.server.accounts import Accounts
from biopsybench.server.logs import log
from biopsybench.server.notices import notice
from biopsybench.server.passwords import SHORTEST, Throttled, check_password
from biopsybench.store.access import Person


def next_page(request: Request) -> str:
    """Return the page to open after signing in, which can only be one of ours."""
    wanted = request.query_params.get("next", "")
    return wanted if re.fullmatch(r"\w+(\?[\w=&%+.\-]*)?", wanted, re.ASCII) else ""


def enter(request: Request, person: Person, page: str = "") -> Response:
    site = request.state.site
    log.info("Signed in: %r from %s", person.name, _address(request))
    return identity.admit(site, request, RedirectResponse(f"{site.base}/{page}", 303), person)


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def open_as_owner(request: Request) -> Response:
    site = request.state.site
    given = request.query_params.get("token", "").encode()
    if reach.is_local(site, request) and secrets.compare_digest(given, site.owner_secret.encode()):
        identity.dismiss(site, request, "account")
        return enter(request, site.store.people.local_owner())
    if "owner" in request.state.people:  # a bookmark from before a restart
        return RedirectResponse(f"{site.base}/", 303)
    problem = "Use the link that the server printed when it last started, on the machine where it runs."
    return notice(request, "This link is no longer valid", problem, 403)


def sign_in_form(request: Request, problem: str = "", status: int = 200, name: str = "") -> Response:
    site = request.state.site
    if not site.can_sign_in:
        problem = "This server has no accounts yet. Its administrator can add one with “biopsybench users add NAME”."
        return notice(request, "Sign in", problem, status)
    if not reach.may_carry_passwords(site, request):
        problem = (
            "This connection is not encrypted, so signing in is switched off. The administrator can put the server "
            "behind HTTPS and give its address with “serve --public-url”."
        )
        return notice(request, "Sign in", problem, 403)
    return notice(
        request,
        "Sign in",
        problem,
        status,
        name=name,
        next=next_page(request),
        with_provider=bool(site.settings.oidc_issuer),
        with_password=any(person.kind == "account" for person in site.store.people.members()),
    )


async def _fields(request: Request, *names: str) -> list[str]:
    async with request.form(max_files=0, max_fields=4, max_part_size=16_384) as form:
        return [str(form.get(name, "")) for name in names]


async def sign_in(request: Request) -> Response:
    site = request.state.site
    if request.method != "POST" or not reach.may_carry_passwords(site, request):
        return sign_in_form(request)
    name, password = await _fields(request, "name", "password")
    try:
        person = await run_in_threadpool(check_password, site.store, name, password, _address(request))
    except InputError as error:
        # The name is left out, because people type their password into that box.
        log.warning("Sign-in refused from %s", _address(request))
        return sign_in_form(request, str(error), 429 if isinstance(error, Throttled) else 401, name)
    return await run_in_threadpool(enter, request, person, next_page(request))


async def change_password(request: Request) -> Response:
    site, person = request.state.site, request.state.people.get("account")
    if person is None or person.kind != "account":
        return notice(request, "Change your password", "Sign in with a name and password first.", 403)
    form = partial(notice, request, "Change your password", name=person.name, new_password_length=SHORTEST)
    if request.method != "POST":
        return form()
    current, new, again = await _fields(request, "password", "new", "again")
    if new != again:
        return form("The two new passwords differ. Type them again.", 400)
    try:
        await run_in_threadpool(check_password, site.store, person.name, current, _address(request))
        await run_in_threadpool(Accounts(site.store, person.name).set_password, person, new)
    except InputError as error:
        return form(str(error), 400)
    return await run_in_threadpool(enter, request, person, "account?changed=password")


def sign_out(request: Request) -> Response:
    site, response = request.state.site, RedirectResponse(f"{request.state.site.base}/", 303)
    role: identity.Role = next(iter(request.state.people), "guest")
    # A guest's cookie is her only way back to her work, so it is never taken away.
    if role != "guest":
        identity.dismiss(site, request, role)
        response.delete_cookie(site.cookie(role), path=site.base or "/")
    return response
