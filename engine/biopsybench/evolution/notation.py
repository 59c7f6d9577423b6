"""Writing a tree for people: as plain text, and typeset."""

import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from deap import gp

from biopsybench.evolution import trees
from biopsybench.fitting.encoding import Feature

_SUM, _PRODUCT, _ATOM = range(3)
_MATHS = {"≤": "leq", "≥": "geq", "≠": "neq", "α": "alpha", "β": "beta", "γ": "gamma", "κ": "kappa", "μ": "mu"}
_LATEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    # In LaTeX's default fonts, these would print as ¡, ¿ and a dash, and the next would stop pdfLaTeX.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {sign: rf"\(\{name}\)" for sign, name in _MATHS.items()}
)


class _Written(NamedTuple):
    text: str
    binding: int = _ATOM
    test: str = ""
    """The comparison without its brackets, where this is one."""


class _Style(NamedTuple):
    number: Callable[[float], str]
    group: str
    truth: str
    times: str
    divide: str | None
    log: str
    exp: str
    choose: str


def number(value: float) -> str:
    """Return the shortest text that reads back as the same number."""
    return repr(value + 0.0).removesuffix(".0")


def latex_number(value: float) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", number(value))


def latex_text(text: str) -> str:
    return rf"\text{{{one_line(text).translate(_LATEX_ESCAPES)}}}"


def one_line(name: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in name).split())


_TEXT = _Style(number, "({})", "[{}]", " * ", None, "log({})", "exp({})", "if({}, {}, {})")
_LATEX = _Style(
    latex_number,
    r"\left({}\right)",
    r"\left[{}\right]",
    r" \cdot ",
    r"\frac{{{}}}{{{}}}",
    r"\ln\left|{}\right|",
    r"\exp\left({}\right)",
    r"\left\{{\begin{{array}}{{ll}}{1} & \text{{if }} {0} \\ {2} & \text{{otherwise}}\end{{array}}\right\}}",
)


def _write(tree: gp.PrimitiveTree, names: Sequence[str], style: _Style) -> _Written:
    def bound(operand: _Written, binding: int) -> str:
        return operand.text if operand.binding >= binding else style.group.format(operand.text)

    def trailing(operand: _Written, binding: int) -> str:
        return style.group.format(operand.text) if operand.text.startswith("-") else bound(operand, binding)

    def function(name: str, a: _Written, *others: _Written) -> _Written:
        if name in ("log", "exp"):
            return _Written(getattr(style, name).format(a.text))
        b = others[0]
        if name == "choose":
            return _Written(style.choose.format(a.test or f"{a.text} > 0", b.text, others[1].text))
        if name in ("less", "greater"):
            test = f"{a.text} {'<' if name == 'less' else '>'} {b.text}"
            return _Written(style.truth.format(test), test=test)
        if name == "mul":
            return _Written(f"{bound(a, _PRODUCT)}{style.times}{trailing(b, _PRODUCT)}", _PRODUCT)
        if name == "div" and style.divide:
            return _Written(style.divide.format(a.text, b.text))
        if name == "div":
            return _Written(f"{bound(a, _PRODUCT)} / {trailing(b, _ATOM)}", _PRODUCT)
        right = b.text if name == "add" else bound(b, _PRODUCT)
        minus = (name == "sub") != right.startswith("-")
        return _Written(f"{a.text} {'-' if minus else '+'} {right.removeprefix('-')}", _SUM)

    def constant(value: float) -> _Written:
        return _Written(style.number(value), _PRODUCT if "e" in number(value) else _ATOM)

    return trees.fold(tree, constant, lambda place: _Written(names[place]), function)


def _text_name(feature: Feature) -> str:
    name = one_line(feature.name)
    if feature.level is not None:
        return f"[{name}]"
    # A name such as "size - 1" must not read as arithmetic.
    return name if re.fullmatch(r"[^\W\d][\w ]*", name) else json.dumps(name, ensure_ascii=False)


def as_text(tree: gp.PrimitiveTree, features: Sequence[Feature]) -> str:
    """Square brackets give 1 where what they hold is true, and 0 otherwise."""
    return _write(tree, [_text_name(feature) for feature in features], _TEXT).text


def latex_name(feature: Feature) -> str:
    return latex_text(feature.name) if feature.level is None else _LATEX.truth.format(latex_text(feature.name))


def latex_terms(tree: gp.PrimitiveTree, features: Sequence[Feature]) -> list[str]:
    """Return the terms of the sum, each after the first with its sign, so that a long formula can break into lines."""
    names = [latex_name(feature) for feature in features]
    first, *others = (_write(term, names, _LATEX).text for term in trees.terms_of(tree))
    return [first, *(f"- {term[1:]}" if term.startswith("-") else f"+ {term}" for term in others)]
