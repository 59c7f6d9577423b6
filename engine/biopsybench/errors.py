"""The errors that users are meant to read."""


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the remedy.

    It may quote the user's cells, so it is shown as plain text and never logged.
    """


class Cancelled(Exception):
    """The user stopped the work."""
