"""The cumulative probability graph. It is plain SVG, so that it follows a click at once and prints without scripts."""

from collections.abc import Mapping
from html import escape
from textwrap import shorten

from biopsybench.belief.reading import Reading
from biopsybench.figures.style import NEGATIVE, POSITIVE

INK = "#1F2933"
LEFT, TOP = 40, 14


def curve_points(reading: Reading) -> list[tuple[int, float]]:
    """Return the prior and each answered clue's place in the network, with the belief in benign there."""
    places = [place for place, clue in enumerate(reading.network.clues, 1) if clue.name in reading.evidence]
    return list(zip([0, *places], reading.curve, strict=True))


def curve_svg(readings: Mapping[str, Reading], width: int = 400, height: int = 250) -> bytes:
    """Draw one reading, or two of the same network with their names."""
    network = next(iter(readings.values())).network
    top = TOP + 18 * (len(readings) > 1)
    titles = ["Prior", *(shorten(clue.title, 23, placeholder="…") for clue in network.clues)]
    right, bottom = width - 76, height - 14 - 9 * max(map(len, titles)) // 2

    def x(place: int) -> float:
        return round(LEFT + 8 + (right - LEFT - 18) * place / len(network.clues), 1)

    def y(benign: float) -> float:
        return round(bottom - (bottom - top) * benign, 1)

    parts = []
    low = 0.0
    for place, band in enumerate(network.bands):
        upper, lower = y(1 - low), y(1 - band.up_to)
        colour = NEGATIVE if band.up_to <= 0.5 and (network.scale == "fnac" or place == 0) else POSITIVE
        opacity = 0.24 if place in (0, len(network.bands) - 1) else 0.08
        size = f'width="{right - LEFT}" height="{lower - upper:.1f}"'
        parts.append(f'<rect x="{LEFT}" y="{upper}" {size} fill="{colour}" fill-opacity="{opacity}" stroke="#FFF"/>')
        if lower - upper >= 7 or place == 0:
            parts.append(_text(right + 4, min((upper + lower) / 2 + 3.5, lower - 2), band.label, 'font-size="10"'))
        low = band.up_to
    parts.append(f'<path d="M{LEFT} {y(0.5)}H{right}" stroke="#6B7280" stroke-dasharray="3 3"/>')
    parts += [_text(LEFT - 4, y(tick / 100) + 4, f"{tick}", 'text-anchor="end"') for tick in (0, 50, 100)]
    parts.append(_turned(12, y(0.5), -90, "Belief in benign (%)", "middle"))
    for place, title in enumerate(titles):
        parts.append(_turned(x(place) + 3, bottom + 10, -50, title, "end"))

    styles = [(INK, ""), ("#009E73", 'stroke-dasharray="6 4"')]
    for number, ((name, reading), (colour, dashes)) in enumerate(zip(readings.items(), styles, strict=False)):
        points = [(x(place), y(benign)) for place, benign in curve_points(reading)]
        stroke = f'fill="none" stroke="{colour}" stroke-width="2.2" stroke-linejoin="round" {dashes}'
        # The line stays level across clues that have no answer.
        moves = "".join(f"H{x(place - 1)}L{x(place)} {y(benign)}" for place, benign in curve_points(reading)[1:])
        parts.append(f'<path d="M{x(0)} {y(reading.curve[0])}{moves}" {stroke}/>')
        parts += [f'<circle cx="{a}" cy="{b}" r="3.6" fill="{colour}" stroke="#FFF"/>' for a, b in points]
        if len(readings) > 1:
            start = LEFT + 130 * number
            parts += [f'<path d="M{start} 12h26" {stroke}/>', _text(start + 32, 16, name)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" '
        f'font-size="11" fill="#4B5563"><rect width="100%" height="100%" rx="6" fill="#FFF"/>{"".join(parts)}</svg>'
    ).encode()


def _text(x: float, y: float, words: str, extra: str = "") -> str:
    # XML has no way to write a control character.
    return f'<text x="{x:.1f}" y="{y:.1f}" {extra}>{escape("".join(filter(str.isprintable, words)))}</text>'


def _turned(x: float, y: float, degrees: int, words: str, anchor: str) -> str:
    return _text(x, y, words, f'text-anchor="{anchor}" transform="rotate({degrees} {x:.1f} {y:.1f})"')
