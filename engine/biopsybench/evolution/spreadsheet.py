"""A fitted model as a spreadsheet formula, using only functions that Excel, LibreOffice and Google Sheets share."""

from typing import TYPE_CHECKING, NamedTuple

from biopsybench.evolution import trees
from biopsybench.evolution.exports import level_values, missing_value
from biopsybench.evolution.notation import number
from biopsybench.evolution.primitives import EXP_LIMIT, NEAR_ZERO
from biopsybench.fitting.encoding import Feature

if TYPE_CHECKING:
    from biopsybench.evolution.estimator import FormulaModel

_LONGEST_PART = 2500
"""Excel allows 8,192 characters in a cell, and a function repeats at most three parts."""
_FUNCTIONS = {
    "add": "({0}+{1})",
    "sub": "({0}-{1})",
    "mul": "({0}*{1})",
    "div": f"IF(ABS({{1}})<{NEAR_ZERO:f},0,{{0}}/{{1}})",
    "log": f"IF(ABS({{0}})<{NEAR_ZERO:f},0,LN(ABS({{0}})))",
    "exp": f"EXP(MAX(-{EXP_LIMIT:g},MIN({EXP_LIMIT:g},{{0}})))",
    "less": "IF({0}<{1},1,0)",
    "greater": "IF({0}>{1},1,0)",
    "choose": "IF({0}>0,{1},{2})",
}


class Sheet(NamedTuple):
    inputs: dict[str, str]
    """The name of the input that each cell of row 2 must hold."""
    formulas: dict[str, str]
    """By cell, side by side. The last gives the score, and there are others only where it would be too long."""

    @property
    def row(self) -> str:
        """The formulas as text that fills their cells when it is pasted into the first."""
        return "\t".join(self.formulas.values())


def as_spreadsheet(model: "FormulaModel") -> Sheet:
    cells = {name: _cell(place) for place, name in enumerate(model.inputs_used())}
    features, formulas = model.features_used(), dict[str, str]()

    def in_own_cell(part: str) -> str:
        cell = _cell(len(cells) + len(formulas))
        formulas[cell] = f"={part}"
        return cell

    def short(part: str) -> str:
        return part if len(part) <= _LONGEST_PART else in_own_cell(part)

    read = {place: short(_read(feature, cells[feature.input.name])) for place, feature in features.items()}
    score = ""
    for formula in model.formulas:
        value = trees.fold(
            formula.tree, _number, read.__getitem__, lambda name, *parts: short(_FUNCTIONS[name].format(*parts))
        )
        score = short(f"{score}{'+' if score else ''}{_number(formula.intercept)}+{_number(formula.slope)}*{value}")
    score = f"({score})" if model.bag == 1 else f"({score})/{model.bag}"
    in_own_cell(score if model.hazard_ else f"1/(1+EXP(MIN(700,-{score})))")
    return Sheet({cell: name for name, cell in cells.items()}, formulas)


def _cell(place: int) -> str:
    letters = ""
    while place >= 0:
        letters, place = chr(ord("A") + place % 26) + letters, place // 26 - 1
    return f"{letters}2"


def _number(value: float) -> str:
    return f"({number(value).upper()})" if value < 0 else number(value).upper()


def _text(word: str) -> str:
    # A tab or a line break would end the cell when pasted, and the rest would be read as a cell of its own.
    quoted = word.replace('"', '""')
    return '"' + "".join(each if each.isprintable() else " " for each in quoted) + '"'


def _read(feature: Feature, cell: str) -> str:
    missing = _number(missing_value(feature))
    if feature.input.kind == "number":
        # Multiplying turns a word into an error, where a comparison would silently accept it.
        return f'IF({cell}="",{missing},{cell}*1)'
    values = level_values(feature)
    matches = f"EXACT({cell},{{{','.join(map(_text, values))}}})"
    known = f"SUMPRODUCT({matches}*1)>0"
    if feature.level is not None:
        return f"IF(EXACT({cell},{_text(feature.level)}),1,IF({known},0,{missing}))"
    return f"IF({known},SUMPRODUCT({matches}*{{{','.join(map(_number, values.values()))}}}),{missing})"
