"""A fitted model as spreadsheet formulas, using only functions that Excel, LibreOffice and Google Sheets share."""

import io
from typing import TYPE_CHECKING, NamedTuple

from biopsybench.evolution import trees
from biopsybench.evolution.exports import DISCLAIMER
from biopsybench.evolution.legend import missing_value
from biopsybench.evolution.notation import number, one_line
from biopsybench.evolution.primitives import EXP_LIMIT, NEAR_ZERO
from biopsybench.fitting.encoding import Feature, Input

if TYPE_CHECKING:
    from biopsybench.evolution.estimator import FormulaModel

HOW_TO_FILL = (
    "Put a case in row 2, and fill the formulas down for more. Leave a missing value empty. "
    "Any word that is not listed gives an error, and so does a code that stood for a word in your file."
)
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
    """By cell, side by side. The last gives the score. Before it come the words' codes, and any part too long."""
    headings: list[str]
    """Row 1, for the inputs and then the formulas."""

    @property
    def row(self) -> str:
        """The formulas as text that fills their cells when it is pasted into the first."""
        return "\t".join(self.formulas.values())


def as_spreadsheet(model: "FormulaModel") -> Sheet:
    features, formulas = model.features_used(), dict[str, str]()
    headings = model.inputs_used()
    cells = {name: _cell(place) for place, name in enumerate(headings)}

    def in_own_cell(part: str, heading: str) -> str:
        cell = _cell(len(headings))
        formulas[cell] = f"={part}"
        headings.append(heading)
        return cell

    def short(part: str) -> str:
        return part if len(part) <= _LONGEST_PART else in_own_cell(part, "Part of the formula")

    coded = {
        each.name: in_own_cell(_code(each, cells[each.name]), f"Code of {each.name}")
        for each in _inputs_used(model)
        if each.levels
    }
    read = {place: _read(feature, (cells | coded)[feature.input.name]) for place, feature in features.items()}
    score = ""
    for formula in model.formulas:
        value = trees.fold(
            formula.tree, _number, read.__getitem__, lambda name, *parts: short(_FUNCTIONS[name].format(*parts))
        )
        score = short(f"{score}{'+' if score else ''}{_number(formula.intercept)}+{_number(formula.slope)}*{value}")
    score = f"({score})" if model.bag == 1 else f"({score})/{model.bag}"
    in_own_cell(*((score, "Log hazard ratio") if model.hazard_ else (f"1/(1+EXP(MIN(700,-{score})))", "Risk")))
    return Sheet({cell: name for name, cell in cells.items()}, formulas, headings)


def what_to_enter(model: "FormulaModel") -> list[tuple[str, str, str]]:
    """Return each input's cell and name, and what it may hold."""
    return [
        (_cell(place), each.name, "; ".join(each.levels) or "A number")
        for place, each in enumerate(_inputs_used(model))
    ]


def as_workbook(model: "FormulaModel") -> bytes:
    """Return an .xlsx file. Unlike pasted text, it also works where formulas are written with semicolons."""
    from openpyxl import Workbook

    sheet, book, file = as_spreadsheet(model), Workbook(), io.BytesIO()
    book.active.title = "Cases"
    guide = [("Cell", "Input", "Holds"), *what_to_enter(model), (), (HOW_TO_FILL,), (DISCLAIMER,)]
    for page, rows in ((book.active, [sheet.headings]), (book.create_sheet("What to enter"), guide)):
        for row in rows:
            page.append(list(map(one_line, row)))
        for cell in (cell for row in page.rows for cell in row):
            # A name that starts with = must stay text.
            cell.data_type, page.column_dimensions[cell.column_letter].width = "s", 22
    for cell, formula in sheet.formulas.items():
        book.active[cell] = formula
    book.save(file)
    return file.getvalue()


def _inputs_used(model: "FormulaModel") -> list[Input]:
    return list(dict.fromkeys(feature.input for feature in model.features_used().values()))


def _cell(place: int) -> str:
    letters = ""
    while place >= 0:
        letters, place = chr(ord("A") + place % 26) + letters, place // 26 - 1
    return f"{letters}2"


def _number(value: float) -> str:
    return f"({number(value).upper()})" if value < 0 else number(value).upper()


def _code(source: Input, cell: str) -> str:
    """Give a word's place among the levels, or 0 for an empty cell. A slip of the hand must not pass for a gap."""
    words, typed = list(map(one_line, source.levels)), f"TRIM({cell})"
    if len({word.lower() for word in words}) == len(words):
        words, typed = [word.lower() for word in words], f"LOWER({typed})"
    quoted = ",".join('"' + word.replace('"', '""') + '"' for word in words)
    matches, places = f"EXACT({typed},{{{quoted}}})", ",".join(str(place + 1) for place in range(len(words)))
    return f'IF(TRIM({cell})="",0,IF(SUMPRODUCT({matches}*1)=1,SUMPRODUCT({matches}*{{{places}}}),NA()))'


def _read(feature: Feature, cell: str) -> str:
    """`cell` holds a number, or a word's code."""
    missing = _number(missing_value(feature))
    if not feature.input.levels:
        # Multiplying turns a word into an error, where a comparison would silently accept it.
        return f'IF(TRIM({cell})="",{missing},{cell}*1)'
    known = cell if feature.level is None else f"IF({cell}={feature.input.levels.index(feature.level) + 1},1,0)"
    return f"IF({cell}=0,{missing},{known})"
