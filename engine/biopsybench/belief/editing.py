"""Changes to a network, as the tables that a person edits. Each returns a checked copy."""

from typing import Any

import pandas as pd

from biopsybench.belief.files import checked_network
from biopsybench.belief.network import DIAGNOSES, Clue, Network, flat_clue
from biopsybench.errors import InputError

OWN_SOURCE = "Entered by the lab"
_SCORED = ("1 normal", "2 benign", "3 uncertain", "4 suspicious", "5 malignant")
# Their matrices are flat, so they tell nothing until a lab enters or learns its own.
NEW_CLUES = (
    flat_clue("Age", ("under 40", "40–49", "50–69", "70 or over"), edges=(39.99, 49.99, 69.99), limits=(10, 120)),
    flat_clue("Clinical examination", _SCORED, description="The surgeon's score, P1 to P5."),
    flat_clue("Imaging", _SCORED, description="The higher of the mammogram's and the ultrasound's scores."),
    flat_clue("Another clue", ("absent", "present")),
)


def changed(network: Network, **changes: Any) -> Network:
    return checked_network(network.model_dump() | changes)


def matrix_table(network: Network, clue: Clue) -> pd.DataFrame:
    """Return a row per outcome, and a column of probabilities per diagnosis and outcome of the parent."""
    table = pd.DataFrame({"Outcome": clue.outcomes})
    for diagnosis in DIAGNOSES:
        for heading, row in zip(_headings(network, clue, diagnosis), clue.rows(diagnosis), strict=True):
            table[heading] = row
    return table.assign(**{"Benign code": table["Outcome"] == clue.benign_code, "Order": range(1, len(table) + 1)})


def with_clue(network: Network, clue: Clue, table: pd.DataFrame, place: int, **words: str) -> Network:
    """Replace or add a clue, given its edited `matrix_table`, its place from 1, and its label and other words."""
    name = clue.name if clue in network.clues else words["label"].strip()
    if not words["label"].strip():
        raise InputError("The clue has no name. Give it one.")
    table = _filled(table, words["label"], optional=["Benign code", "Order"]).sort_values("Order", kind="stable")
    if table.empty:
        raise InputError(f"{words['label']} has no outcomes. Add a row for each.")
    outcomes = tuple(table["Outcome"].str.strip())
    codes = table["Outcome"][table["Benign code"].eq(True)].str.strip().tolist()
    if len(codes) > 1:
        raise InputError(f"{words['label']} has more than one benign code. Tick one outcome, or none.")
    if outcomes != clue.outcomes and any(other.parent == clue.name for other in network.clues):
        raise InputError(f"Other clues depend on the outcomes of {clue.title}. Keep them, or learn a naive network.")

    if words["label"] == clue.title:
        words["label"] = clue.label
    edited = clue.model_dump() | words | {"name": name, "outcomes": outcomes, "benign_code": next(iter(codes), None)}
    for diagnosis in DIAGNOSES:
        rows = table[_headings(network, clue, diagnosis)].T.to_numpy(dtype=float).tolist()
        edited[diagnosis] = rows if clue.parent else rows[0]
    if outcomes != clue.outcomes:
        kept = {outcome: drawing for outcome, drawing in clue.schematics.items() if outcome in outcomes}
        edited |= {"edges": (), "limits": None, "schematics": kept}
    if _numbers(table) != _numbers(matrix_table(network, clue)):
        edited |= {"illustrative": False, "source": OWN_SOURCE}
    others = [other.model_dump() for other in network.clues if other != clue]
    return changed(network, clues=[*others[: place - 1], edited, *others[place - 1 :]])


def with_prior(network: Network, malignant: float) -> Network:
    return changed(network, prior={"benign": round(1 - malignant, 12), "malignant": malignant})


def without_clue(network: Network, name: str) -> Network:
    return changed(network, clues=[clue.model_dump() for clue in network.clues if clue.name != name])


def bands_table(network: Network) -> pd.DataFrame:
    rows = [(band.label, round(100.0 * band.up_to, 10), band.inclusive) for band in network.bands]
    return pd.DataFrame(rows, columns=["Band", "Up to (% malignant)", "Limit included"])


def with_bands(network: Network, table: pd.DataFrame) -> Network:
    names = {band.label: band.name for band in network.bands}
    rows = _filled(table, "The bands' table", optional=["Limit included"])
    rows = rows.assign(**{"Limit included": rows["Limit included"].eq(True)})
    bands = [
        {"name": names.get(label, label), "label": label, "up_to": round(limit / 100, 12), "inclusive": inclusive}
        for label, limit, inclusive in sorted(rows.itertuples(index=False), key=lambda row: row[1:])
    ]
    return changed(network, bands=bands)


def _headings(network: Network, clue: Clue, diagnosis: str) -> list[str]:
    given = [f" and {outcome}" for outcome in network.by_name[clue.parent].outcomes] if clue.parent else [""]
    return [f"If {diagnosis}{each}" for each in given]


def _filled(table: pd.DataFrame, owner: str, optional: list[str]) -> pd.DataFrame:
    """Drop the rows left blank, and refuse those left half filled."""
    empty = table.drop(columns=optional).isna()
    for place, (_, row) in enumerate(empty.iterrows(), 1):
        if row.any() and not row.all():
            raise InputError(f"{owner} has nothing under '{row.idxmax()}' in row {place}. Fill it in.")
    return table[~empty.all(axis=1)]


def _numbers(table: pd.DataFrame) -> list[list[float]]:
    return sorted(table.filter(regex="^If ").to_numpy().tolist())
