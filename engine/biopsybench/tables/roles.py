"""Each column's role: the user's word where she gave it, and otherwise what the table makes plain."""

from biopsybench.errors import InputError
from biopsybench.tables.assessments import recognised_scale
from biopsybench.tables.choices import NO_COLUMN, Choices
from biopsybench.tables.pseudonyms import same_spelling
from biopsybench.tables.scanning import Scan
from biopsybench.tables.schema import Role
from biopsybench.tables.table import Table

# A lesion is seen in a few views; a number that recurs more often only counts within something else.
_MOST_ROWS_OF_ONE = 10
_SINGLE: tuple[Role, ...] = ("outcome", "time", "assessment", "date", "site")


def given_roles(table: Table, choices: Choices) -> tuple[dict[str, Role], set[Role]]:
    """Return the roles that the user gave, by column name, and the roles that she said no column has."""
    named: list[tuple[Role, str | None]] = [
        ("outcome", choices.event or choices.outcome),
        ("time", choices.time),
        ("patient", choices.patient),
        *(("lesion", each) for each in choices.lesion),
        ("assessment", choices.assessment),
        ("date", choices.date),
        ("site", choices.site),
        *(("input", each) for each in choices.inputs or ()),
    ]
    roles: dict[str, Role] = {}
    absent: set[Role] = set()
    for role, wanted in named:
        if wanted == NO_COLUMN and wanted not in table.names:
            absent.add(role)
        elif wanted:
            name = table.column(wanted)
            if roles.setdefault(name, role) != role and (roles[name], role) != ("assessment", "input"):
                raise InputError(f"'{name}' cannot be both {roles[name]} and {role}. Give it one role.")
    roles = {table.column(wanted): role for wanted, role in choices.roles.items()} | roles
    for role in _SINGLE:
        if len(names := [name for name in roles if roles[name] == role]) > 1:
            raise InputError(f"'{names[0]}' and '{names[1]}' cannot both be the {role}. Give one of them another role.")
    return roles, absent


def _repeats(scan: Scan) -> bool:
    return same_spelling(scan.values[scan.is_filled]).nunique() < scan.filled


def _is_specific(scan: Scan) -> bool:
    return scan.filled > 0 and scan.filled <= _MOST_ROWS_OF_ONE * scan.is_filled.sum()


def _meaning(scans: dict[str, Scan], *meanings: str) -> list[str]:
    return [name for meaning in meanings for name, scan in scans.items() if scan.term.means == meaning and scan.filled]


def find_patient(scans: dict[str, Scan]) -> list[str]:
    """An identifier or a name that recurs is taken for the patient: keeping rows together is the safe error."""
    stated = [name for name in _meaning(scans, "patient", "record number") if scans[name].variety > 1]
    recurring = (
        name
        for name in _meaning(scans, "identifier", "full name")
        if _is_specific(scans[name]) and _repeats(scans[name])
    )
    return sorted(stated, key=lambda name: -scans[name].filled)[:1] or [*recurring][:1]


def find_lesion(scans: dict[str, Scan], has_patient: bool) -> list[str]:
    numbers, sides = _meaning(scans, "lesion")[:1], _meaning(scans, "side")[:1]
    # "Lesion" can also name a kind of lesion, such as mass or calcification.
    numbers = [name for name in numbers if scans[name].share(scans[name].values.str.contains(r"\d|^.$")) > 0.9]
    if not has_patient:
        return [name for name in numbers if _is_specific(scans[name])]
    return sides + numbers if numbers or (sides and _meaning(scans, "view")) else []


def find_assessments(scans: dict[str, Scan], listed_inputs: set[str]) -> list[str]:
    """Return every column that holds a reader's categories, those named as such first."""
    descriptors = sum(scan.term.imaging for scan in scans.values()) >= 2
    found = [name for name, scan in scans.items() if recognised_scale(scan, descriptors and name not in listed_inputs)]
    return sorted(found, key=lambda name: scans[name].term.scale is None)


def find_site(scans: dict[str, Scan]) -> list[str]:
    return [name for name in _meaning(scans, "site") if 1 < scans[name].variety <= scans[name].filled / 4][:1]


def find_date(scans: dict[str, Scan]) -> list[str]:
    return _meaning(scans, "date")[:1]
