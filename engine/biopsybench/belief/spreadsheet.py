"""A series as a table, with a row per case and a column per clue."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from biopsybench.belief.cases import INADEQUATE
from biopsybench.belief.evidence import Answer, check_answer, clue_spellings, likelihood_row
from biopsybench.belief.files import SHIPPED, shipped_network
from biopsybench.belief.inference import paths
from biopsybench.belief.network import Clue, Network, spelling
from biopsybench.belief.series import Series
from biopsybench.errors import InputError
from biopsybench.prose import counted, quoted
from biopsybench.tables.findings import about_rows
from biopsybench.tables.outcomes import known_meanings
from biopsybench.tables.scanning import Scan
from biopsybench.tables.schema import Finding
from biopsybench.tables.table import Table
from biopsybench.tables.vocabulary import VALUES, term_for, value_key

EXAMPLE = "made-up example"
# A column's own names, then the meanings under which other tables' columns are recognised.
_COLUMNS = {
    "case": (("case", "label", "slide"), ("identifier", "patient")),
    "adequate": (("adequate", "adequacy", "specimen"), ()),
    "category": (("category", "reported category", "cytology category"), ("assessment",)),
    "biopsy": (("biopsy", "biopsy result"), ("outcome",)),
}
_ADEQUACY = {"adequate": True, "inadequate": False} | dict.fromkeys(VALUES.yes, True) | dict.fromkeys(VALUES.no, False)
_MOST_NAMED = 20

Value = TypeVar("Value")


def template(network: Network) -> pd.DataFrame:
    """Return the columns to fill in, and enough made-up rows to show every outcome and a set of likelihoods."""
    rows = range(max(len(clue.outcomes) for clue in network.clues))
    table = pd.DataFrame({"case": EXAMPLE, "adequate": "yes"}, index=[*rows, len(rows)])
    for clue in network.clues:
        unsure = " | ".join(["80", *["20"] * (len(clue.outcomes) - 1)]) if clue.outcomes[1:] else ""
        table[clue.name] = [*(clue.outcomes[min(row, len(clue.outcomes) - 1)] for row in rows), unsure]
    low, high = ("C2", "C5") if network.scale == "fnac" else ("3", "5")
    later = len(rows) - 1
    return table.assign(category=[low, *[high] * later, ""], biopsy=["benign", *["malignant"] * later, ""])


def read_series(table: Table, network: Network) -> Series:
    """Read every row that can be read. A row with a bad answer is left out, with a finding that names the cell."""
    scans, clues = table.scans(), clue_spellings(network)
    columns: dict[str, Scan] = {}
    for name, scan in scans.items():
        if (clue := clues.get(spelling(name))) and columns.setdefault(clue.name, scan) is not scan:
            raise InputError(f"Two columns answer {clue.title}. Keep one.")
    if not columns:
        raise _misfit(table, network, f"No column is named after a clue: {quoted(network.by_name, 12)}.")
    others = [scan for name, scan in scans.items() if spelling(name) not in clues]
    roles = {role: found for role in _COLUMNS if (found := _find(others, *_COLUMNS[role]))}
    cells = _Cells(table)

    given = {}
    for clue in network.clues:
        answers, places = cells.read(columns.get(clue.name), _answer_reader(clue))
        given[clue.name] = np.array([likelihood_row(clue, answer) for answer in answers])[places]
    cases = _details(cells, roles, network)
    impossible = np.isnan(paths(network, given)[0, :, -1]) & cases["adequate"].to_numpy() & cells.good
    cells.refuse(impossible, "The evidence is contradictory. Give likelihoods instead of a certain outcome.")
    if all(np.isnan(rows[cells.good]).all() for rows in given.values()):
        raise _misfit(table, network, cells.findings[0].message if cells.findings else "Every clue is left empty.")

    findings = [*table.findings, *cells.summary()]
    if unused := [scan.name for scan in others if scan not in roles.values()]:
        message = f"The network has no clue {quoted(unused)}, so this was not read. Correct a misspelt name."
        findings.append(Finding(message=message, level="warning"))
    if absent := [name for name in network.by_name if name not in columns]:
        findings.append(Finding(message=f"No column answers {quoted(absent)}, so this is skipped.", level="warning"))
    made_up = (cases["case"] == EXAMPLE).to_numpy()
    kept = cells.good & ~made_up
    if kept.any():
        message = f"The template's rows are left out. To count one, give it a label other than '{EXAMPLE}'."
    else:
        kept, message = cells.good, "These are only the template's made-up rows. Replace them with real cases."
    findings += about_rows(message, cases.index[made_up])
    findings += [
        Finding(message=f"'{scan.name}' is read as the {role} column.", level="note") for role, scan in roles.items()
    ]
    measured = {
        name: scan.numbers[scan.places[kept]]
        for name, scan in columns.items()
        if network.by_name[name].edges and not scan.is_word[scan.places[kept]].any()
    }
    return Series(network, cases[kept], {name: rows[kept] for name, rows in given.items()}, tuple(findings), measured)


def _misfit(table: Table, network: Network, why: str) -> InputError:
    def columns_read(by: Network) -> int:
        return len(clue_spellings(by).keys() & set(map(spelling, table.names)))

    best = max([network, *map(shipped_network, SHIPPED)], key=columns_read)
    if best is not network:
        return InputError(f"These columns are the clues of another network. Choose “{best.title}” to read them.")
    return InputError(f"No row could be read with “{network.title}”. {why} The template shows what it takes.")


class _Cells:
    """Reads each distinct value of a column once, and keeps account of the rows that had to be refused."""

    def __init__(self, table: Table) -> None:
        self.rows = table.cells.index
        self.good = np.ones(len(self.rows), bool)
        self.findings: list[Finding] = []

    def read(
        self, scan: Scan | None, convert: Callable[[str], Value], vital: bool = True
    ) -> tuple[list[Value | None], np.ndarray]:
        """Return the distinct values, None where empty or refused, and each row's place among them.

        A `vital` column is one that the belief depends on, so a bad cell there costs the row.
        """
        if scan is None:
            return [None], np.zeros(len(self.rows), int)
        values: list[Value | None] = []
        refused = []
        for place, cell in enumerate(scan.plain.where(scan.plain != "", scan.values)):
            try:
                values.append(convert(cell) if cell else None)
            except InputError as error:
                values.append(None)
                refused.append(place)
                if len(self.findings) < _MOST_NAMED:
                    self.findings += about_rows(str(error), self.rows[scan.places == place])
        if vital:
            self.good &= ~np.isin(scan.places, refused)
        return values, scan.places

    def refuse(self, chosen: np.ndarray, why: str) -> None:
        self.good &= ~chosen
        self.findings += about_rows(why, self.rows[chosen])

    def summary(self) -> list[Finding]:
        message = f"Left out {counted(int((~self.good).sum()), 'row')} that could not be read, and kept the rest."
        return [*about_rows(message, self.rows[~self.good]), *self.findings]


def _find(scans: list[Scan], names: Sequence[str], meanings: Sequence[str]) -> Scan | None:
    named = [scan for scan in scans if spelling(scan.name) in names]
    known = [scan for scan in scans if scan.term.means in meanings and scan.term.subject == "diagnosis"]
    taken = {name for own, _ in _COLUMNS.values() for name in own}
    return next(iter(named + [scan for scan in known if spelling(scan.name) not in taken]), None)


def _answer_reader(clue: Clue) -> Callable[[str], Answer | None]:
    outcomes, term = set(map(spelling, clue.outcomes)), term_for(clue.name)
    ticked = dict.fromkeys(VALUES.yes, "present") | dict.fromkeys(VALUES.no, "absent")

    def answer(cell: str) -> Answer | None:
        if spelling(cell) in outcomes:
            return check_answer(clue, cell)
        if spelling(cell) in ("skip", "skipped"):
            return None
        if likelihoods := _numbers(cell):
            return check_answer(clue, likelihoods)
        usual = ticked.get(value_key(cell)) if outcomes == {"present", "absent"} else term.label(cell)
        return check_answer(clue, usual if usual and spelling(usual) in outcomes else cell)

    return answer


def _numbers(cell: str) -> list[float]:
    """Read "30 | 60 | 5", or the same with colons, semicolons, slashes, commas or spaces between."""
    inner = cell.strip("[]() ")
    parts = re.split("[|:;/]", inner.replace(",", ".")) if re.search("[|:;/]", inner) else re.split(", *| +", inner)
    try:
        return [float(part) for part in parts] if len(parts) > 1 else []
    except ValueError:
        return []


def _details(cells: _Cells, roles: dict[str, Scan], network: Network) -> pd.DataFrame:
    def looked_up(role: str, find: Callable[[str], object], advice: str, vital: bool = False) -> pd.Series:
        def convert(cell: str) -> object:
            if (found := find(cell)) is None:
                fate = "" if vital else ", which is taken as not recorded"
                raise InputError(f"'{roles[role].name}' holds {quoted([cell])}{fate}. Write {advice}.")
            return found

        values, places = cells.read(roles.get(role), convert, vital)
        return pd.Series(np.array(values, object)[places], cells.rows, dtype=object)

    meanings = known_meanings(roles["biopsy"], "diagnosis", None) if "biopsy" in roles else {}
    diagnoses = {key: "malignant" if meaning == "positive" else "benign" for key, meaning in meanings.items()}
    biopsy = looked_up("biopsy", lambda cell: diagnoses.get(value_key(cell)), "benign or malignant")
    scale = "C1 to C5" if network.scale == "fnac" else "a BI-RADS category"
    category = looked_up("category", VALUES.assessments[network.scale].category, scale)
    stated = looked_up("adequate", lambda cell: _ADEQUACY.get(value_key(cell)), "yes or no", vital=True)
    adequate = stated.ne(False) & category.ne(INADEQUATE)
    if network.scale == "fnac":
        category = category.where(adequate | category.notna(), INADEQUATE)
    label = roles["case"].spread(roles["case"].values) if "case" in roles else ""
    return pd.DataFrame({"case": label, "adequate": adequate, "category": category, "biopsy": biopsy})
