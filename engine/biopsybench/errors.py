"""The errors that users are meant to read."""

import traceback


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the remedy.

    It may quote the user's cells, so it is shown as plain text and never logged.
    """


class Cancelled(Exception):
    """The user stopped the work."""


def where(error: BaseException | None) -> str:
    """Return a traceback without any exception's text, which may quote a patient's row."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.insert(0, error)
        error = error.__cause__ or error.__context__
    return "\n".join("".join(traceback.format_tb(each.__traceback__)) + type(each).__qualname__ for each in chain)
