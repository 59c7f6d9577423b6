"""Schematic drawings of a smear or a mass, as SVG. A feature is drawn by how marked it is, from 0 to 1."""

import base64
import math
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from random import Random

from biopsybench.belief.cases import Case
from biopsybench.belief.evidence import likeliest

Features = Mapping[str, float]

# The colours of an air-dried, Romanowsky-stained smear.
GLASS, CYTOPLASM, MEMBRANE, NUCLEUS, DENSE = "#FBF7FA", "#D3DDF2", "#9DAFD8", "#8E6BB8", "#35205C"
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# How many cells show a feature best, and how wide a view they need.
CLOSE_UPS = {
    "nucleoli": (1, 40),
    "lumina": (1, 40),
    "chromatin": (1, 40),
    "nuclear_size": (1, 46),
    "cell_size": (1, 56),
    "mitoses": (7, 100),
    "pleomorphism": (7, 100),
    "size_variation": (7, 104),
    "apocrine": (7, 116),
    "overlap": (19, 156),
    "mucin": (7, 140),
    "bare_nuclei": (7, 160),
    "stripped_nuclei": (7, 100),
    "cohesion": (19, 210),
}


def data_uri(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


@lru_cache(maxsize=256)
def schematic(feature: str, marked: float) -> bytes | None:
    """Draw one outcome, or return None for a feature that has no drawing."""
    features = defaultdict(float, {feature: marked})
    rng = Random(4)
    if feature in ("shape", "margin", "density"):
        return _svg(_mass(feature, marked), 96, "#23262D")
    if feature == "cellularity":
        return _svg(_groups(features, rng, 420, scale=1), 420)
    if feature not in CLOSE_UPS:
        return None
    cells, width = CLOSE_UPS[feature]
    if feature in ("nucleoli", "chromatin"):
        features["nuclear_size"] = 1
    group = _apocrine(rng) if features["apocrine"] else _group(features, rng, cells)
    return _svg(_background(features, rng, width) + group, width)


def field_of_view(case: Case) -> bytes:
    """Draw a whole smear that shows a case's answers."""
    drawn = [clue.schematics.get(likeliest(clue, case.evidence.get(clue.name)) or "") for clue in case.network.clues]
    features = defaultdict(float, filter(None, drawn))
    rng = Random(case.label)
    return _svg(_background(features, rng, 620) + _groups(features, rng, 620, scale=2), 620)


def _svg(body: str, width: float, ground: str = GLASS) -> bytes:
    height = width * 2 / 3
    box = f"{-width / 2:.0f} {-height / 2:.0f} {width:.0f} {height:.0f}"
    backdrop = f'<rect x="{-width}" y="{-width}" width="{2 * width}" height="{2 * width}" fill="{ground}"/>'
    corner = f'x="{0.48 * width:.1f}" y="{0.46 * height:.1f}" font-size="{min(0.07 * width, 16):.1f}"'
    label = f'<text {corner} text-anchor="end" font-family="sans-serif" fill="#7A7F87">schematic</text>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{backdrop}{body}{label}</svg>'.encode()


def _at(x: float, y: float, body: str, turn: float = 0) -> str:
    return f'<g transform="translate({x:.0f} {y:.0f}) rotate({turn:.0f})">{body}</g>'


def _oval(across: float, up: float, fill: str, x: float = 0, y: float = 0, extra: str = "") -> str:
    return f'<ellipse cx="{x:.1f}" cy="{y:.1f}" rx="{across:.1f}" ry="{up:.1f}" fill="{fill}" {extra}/>'


def _outline(radii: list[float], style: str, stretch: float = 1) -> str:
    angles = [2 * math.pi * place / len(radii) for place in range(len(radii))]
    points = (f"{stretch * r * math.cos(a):.1f},{r * math.sin(a):.1f}" for r, a in zip(radii, angles, strict=True))
    return f'<polygon points="{" ".join(points)}" stroke-linejoin="round" {style}/>'


def _honeycomb(cells: int, spacing: float) -> list[tuple[float, float]]:
    lattice = [(a + b / 2, b * math.sqrt(3) / 2) for a in range(-3, 4) for b in range(-3, 4)]
    return [(spacing * x, spacing * y) for x, y in sorted(lattice, key=lambda point: math.hypot(*point))[:cells]]


def _groups(features: Features, rng: Random, width: float, scale: int) -> str:
    places = [(-0.02, 0.0), (0.3, -0.16), (-0.31, 0.15), (0.3, 0.15), (-0.32, -0.17), (0.0, 0.25), (0.0, -0.25)]
    cells = (7 if scale == 1 else 10) + round(12 * features["cellularity"])
    count = 1 + round(6 * features["cellularity"] ** 1.5)
    drawn = [_at(x * width, y * width, _group(features, rng, cells)) for x, y in places[:count]]
    return "".join(drawn) + (_at(-0.33 * width, -0.17 * width, _apocrine(rng)) if features["apocrine"] else "")


def _group(features: Features, rng: Random, cells: int) -> str:
    bodies, nuclei = [], []
    for place, (x, y) in enumerate(_honeycomb(cells, 19 - 6 * features["overlap"])):
        loose = place >= cells * (1 - features["cohesion"] ** 1.3)
        spread = rng.uniform(1.45, 1.9) if loose else 1
        jitter = 7 * features["overlap"] + 4 * loose
        x, y = (x * spread * (1.25 if loose else 1), y * spread * (0.88 if loose else 1))
        x, y, turn = x + rng.uniform(-jitter, jitter), y + rng.uniform(-jitter, jitter), rng.uniform(0, 360)
        body, nucleus = _cell(features, rng, place, cells)
        bodies.append(_at(x, y, body))
        nuclei.append(_at(x, y, nucleus, turn if cells > 1 else 0))
    return "".join(bodies + nuclei)


def _cell(features: Features, rng: Random, place: int, cells: int) -> tuple[str, str]:
    varied = (0.9, -0.6, 0.5, -0.3, 1, -0.7, 0.1)[place % 7]
    scale = 1 + 0.7 * features["cell_size"] + 0.55 * features["size_variation"] * varied
    radius = scale * (4.6 + 4.4 * features["nuclear_size"]) * (1 + 0.65 * features["pleomorphism"] * varied)
    reach = max(10.5 * scale, radius + 2.5)
    body = _oval(reach, reach, CYTOPLASM, extra=f'stroke="{MEMBRANE}" stroke-width=".7"')
    if place >= cells * (1 - 0.9 * features["stripped_nuclei"]):
        body = ""
    if place < round(4 * features["mitoses"]):
        chromosomes = "M-4-5l2 2-2 2 2 2-2 2 2 2M4-5l-2 2 2 2-2 2 2 2-2 2"
        return body, f'<path d="{chromosomes}" fill="none" stroke="{DENSE}" stroke-width="2.2"/>'
    style = f'stroke="{DENSE}" stroke-width=".5" fill-opacity=".85"'
    if rough := features["pleomorphism"]:
        radii = [radius * (1 + 0.3 * rough * rng.uniform(-1, 1)) for _ in range(11)]
        nucleus = _outline(radii, f'fill="{NUCLEUS}" {style}', 1 + 0.35 * rough)
    else:
        nucleus = _oval(radius, radius, NUCLEUS, extra=style)
    nucleus += _specks(round(22 * features["chromatin"]), 0.85 * radius, 0.4 + 0.8 * features["chromatin"], DENSE)
    nucleoli = round(3 * features["nucleoli"] ** 1.5)
    nucleus += _specks(nucleoli, 0.6 * radius if nucleoli > 1 else 1, 0.22 * radius, "#1B1240")
    if features["lumina"] and place % 3 == 0:
        vacuole = _oval(5, 5, "#FFF", -4.5, extra=f'stroke="{MEMBRANE}"') + _oval(1.7, 1.7, "#C2428C", -4.5)
        nucleus = _at(5, 0, nucleus) + vacuole
    return body, nucleus


def _specks(count: int, within: float, radius: float, fill: str) -> str:
    spiral = [(within * math.sqrt((place + 0.5) / count), place * GOLDEN_ANGLE) for place in range(count)]
    return "".join(_oval(radius, radius, fill, r * math.cos(angle), r * math.sin(angle)) for r, angle in spiral)


def _apocrine(rng: Random) -> str:
    cell = _outline([14.0] * 6, 'fill="#C9C2DA" stroke="#8C82A8" transform="rotate(30)"')
    cell += _specks(26, 11.5, 0.7, "#A0609A") + _oval(4.5, 4.5, NUCLEUS) + _oval(1.3, 1.3, DENSE)
    return "".join(_at(x, y, cell, 60 * rng.randrange(6)) for x, y in _honeycomb(7, 24.3))


def _background(features: Features, rng: Random, width: float) -> str:
    drawn = []
    for strand in range(round(7 * features["mucin"])):
        y, swing = width * (strand / 9 - 0.33), width * rng.uniform(0.08, 0.2)
        wave = f"M{-0.6 * width:.0f} {y:.0f}q{0.3 * width:.0f} {-swing:.0f} {0.6 * width:.0f} 0t{0.6 * width:.0f} 0"
        drawn.append(f'<path d="{wave}" fill="none" stroke="#D96BB0" opacity=".3" stroke-width="{swing * 0.6:.0f}"/>')
    count = round(features["bare_nuclei"] ** 1.5 * width / 6)
    for place in range(count):
        distance, angle = rng.uniform(0.27, 0.46) * width, place * GOLDEN_ANGLE
        x, y = distance * math.cos(angle), 0.66 * distance * math.sin(angle) * (1.15 if width < 200 else 1)
        drawn.append(_at(x, y, _oval(5, 2.6, DENSE), rng.uniform(0, 180)))
    return "".join(drawn)


def _mass(feature: str, marked: float) -> str:
    """Draw a mass as a mammogram shows it. Here `marked` steps through the lexicon's terms in order."""
    angles = [2 * math.pi * place / 120 for place in range(120)]

    def edge(*waves: tuple[int, float], base: float = 18, stretch: float = 1, style: str = "") -> str:
        radii = [base + sum(depth * abs(math.sin(lobes * a / 2 + lobes)) for lobes, depth in waves) for a in angles]
        return _outline(radii, f'fill="#E9EBEE" {style}', stretch)

    if feature == "density":
        tissue = _oval(60, 24, "#7C8088", extra='transform="rotate(-15)"')
        return tissue + _oval(
            18, 18, f"hsl(220 5% {22 + 74 * marked:.0f}%)", extra='stroke="#C9CCD2" stroke-width=".8"'
        )
    if feature == "shape":
        shapes = [edge(), edge(base=16, stretch=1.7), edge((3, 10), base=12), edge((3, -7), (5, -8), (8, -3), base=30)]
        return shapes[round(3 * marked)]
    blur = '<filter id="b" x="-1" y="-1" width="3" height="3"><feGaussianBlur stdDeviation="4"/></filter>'
    spicules = [17.0 + (place % 8 == 0) * (9 + place % 7) for place in range(120)]
    margins = [
        edge(),
        edge((14, 3.5), base=16),
        edge() + blur + _oval(20, 34, "#C4C7CD", 21, 0, 'filter="url(#b)"'),
        blur + edge((5, 4), base=16, style='filter="url(#b)"'),
        _outline(spicules, 'fill="#E9EBEE"'),
    ]
    return margins[round(4 * marked)]
