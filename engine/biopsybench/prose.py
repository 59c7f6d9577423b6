"""The pieces from which every message, finding and sentence is written."""

from collections.abc import Iterable

INTERVAL = "95% interval "
SHARE, COUNT, DECIMAL = ".1%", ",.0f", ".3f"


def capital(text: str) -> str:
    """`str.capitalize` would also lower the rest, and spoil "AUC" or a user's word."""
    return text[:1].upper() + text[1:]


def uncapital(text: str) -> str:
    return text[:1].lower() + text[1:]


def number(count: float) -> str:
    """Write a count, which is a fraction where it is a mean over repeats."""
    return f"{count:,.1f}".removesuffix(".0") if count < 10 else f"{count:,.0f}"


def counted(count: float, one: str, several: str = "") -> str:
    return f"{number(count)} {one if number(count) == '1' else several or one + 's'}"


def percent(share: float) -> str:
    # 99.96% must not read as every case.
    digits = 2 if 0.9995 <= share < 1 else 1
    return f"{100 * share:.{digits}f}".removesuffix(".0") + "%"


def p_number(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def p_text(p_value: float, kind: str = "adjusted") -> str:
    return f"{kind} p = {p_number(p_value)}".replace("= <", "<")


def chance(risk: float) -> str:
    """Write one case's probability. No model earns certainty, so the ends of the scale are never shown."""
    whole = round(round(100 * risk, 10))
    return ">99%" if whole > 99 else "<1%" if whole < 1 else f"{whole}%"


def listing(items: Iterable[object], most: int = 8) -> str:
    """Return "a, b and c", or "a, b and 5 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(texts: Iterable[str], most: int = 8) -> str:
    return listing((f"'{text if len(text) <= 50 else text[:49] + '…'}'" for text in texts), most)
