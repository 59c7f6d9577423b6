"""The first letter of a phrase. `str.capitalize` would also lower the rest, and spoil "AUC" or a user's word."""


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(text: str) -> str:
    return text[:1].lower() + text[1:]
