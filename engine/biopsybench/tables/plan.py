"""The role of every column of a table, with the reasons."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from biopsybench.errors import InputError
from biopsybench.prose import quoted
from biopsybench.tables import roles as find
from biopsybench.tables.choices import Choices, OpenQuestion
from biopsybench.tables.dates import read_dates
from biopsybench.tables.follow_up import find_time, time_columns
from biopsybench.tables.outcomes import Outcome, find_outcome, is_about_prognosis, read_outcome
from biopsybench.tables.scanning import Scan
from biopsybench.tables.schema import Finding, Role
from biopsybench.tables.screening import OPINION, Exclusion, personal_content, screen
from biopsybench.tables.table import Table


@dataclass(frozen=True)
class Plan:
    roles: dict[str, Role]
    outcome: Outcome
    exclusions: dict[str, Exclusion]
    """Why a column is no input by default, even where the user has made it one."""
    listed_inputs: set[str]
    findings: list[Finding]

    def named(self, role: Role) -> list[str]:
        return [name for name, each in self.roles.items() if each == role]


def make_plan(table: Table, scans: dict[str, Scan], choices: Choices, trains: bool) -> Plan:
    roles, absent = find.given_roles(table, choices)
    listed = {table.column(each) for each in choices.inputs or ()}
    assessments = find.find_assessments(scans, listed)
    # Listing the assessment among the inputs does not stop it being the reader's opinion.
    for name in assessments[:1]:
        if name in listed and "assessment" not in {*roles.values(), *absent}:
            roles[name] = "assessment"

    def free() -> dict[str, Scan]:
        return {name: scan for name, scan in scans.items() if name not in roles}

    def propose(role: Role, names: Callable[[], list[str]]) -> None:
        if role not in roles.values() and role not in absent:
            roles.update(dict.fromkeys(names(), role))

    censored = bool(choices.event) or "time" in roles.values()
    if "outcome" not in roles.values() and not censored and "time" not in absent:
        censored = bool(time_columns(free())) and is_about_prognosis(free())
    propose("outcome", lambda: [find_outcome({n: s for n, s in free().items() if n not in assessments}, censored)])
    outcome_scan = next(scans[name] for name, role in roles.items() if role == "outcome")
    if censored:
        propose("time", lambda: [find_time(free(), outcome_scan)])
    radius = next((scan for scan in scans.values() if scan.term.key == "nuclear_radius"), None)
    outcome = read_outcome(outcome_scan, choices, censored, radius)

    propose("patient", lambda: find.find_patient(free()))
    if outcome.subject == "diagnosis":
        propose("lesion", lambda: find.find_lesion(free(), "patient" in roles.values()))
        propose("assessment", lambda: [name for name in assessments if name not in roles][:1])
    propose("site", lambda: find.find_site(free()))
    propose("date", lambda: [name for name in find.find_date(free()) if _is_dated(scans[name], choices)])

    exclusions = {}
    for name, scan in scans.items():
        if roles.get(name, "input") in ("input", "ignored"):
            exclusion = screen(scan, outcome, name in table.unnamed) or (OPINION if name in assessments else None)
            if exclusion:
                exclusions[name] = exclusion
            roles.setdefault(name, "ignored" if exclusion or choices.inputs is not None else "input")
    roles = {name: roles[name] for name in scans}
    _check_privacy(scans, roles)
    # Where she has listed the inputs, or none is needed, why another column is none needs no saying.
    proposed = trains and choices.inputs is None
    told = {
        name: why for name, why in exclusions.items() if proposed or why.level == "privacy" or roles[name] == "input"
    }
    findings = [*_role_findings(roles), *_exclusion_findings(roles, told)]
    return Plan(roles, outcome, exclusions, listed, findings)


def _is_dated(scan: Scan, choices: Choices) -> bool:
    """Most studies never use the date, so an ambiguous one is left out rather than asked about."""
    try:
        return scan.share(read_dates(scan, choices.dates).notna()) > 0.9
    except OpenQuestion:
        return False


def _check_privacy(scans: dict[str, Scan], roles: dict[str, Role]) -> None:
    for name, role in roles.items():
        if role not in ("patient", "lesion", "ignored") and (what := personal_content(scans[name])):
            raise InputError(
                f"'{name}' looks like {what}, which are never kept, so it cannot be the {role}. Make it the patient, "
                "which keeps only a pseudonym. If it holds something else, rename it."
            )


def _role_findings(roles: dict[str, Role]) -> list[Finding]:
    messages: dict[Role, str] = {
        "patient": "{} identifies the patient. Only a pseudonym is kept, and her rows stay together in every split.",
        "lesion": "Rows of a patient with the same {} are one lesion, which is counted once.",
        "assessment": "{} is the reader's assessment, which the models are compared with.",
        "date": "{} is the date. It is no input, but a study can be split by it.",
        "site": "{} is the site. It is no input, but a study can be split by it.",
    }
    findings = []
    for role, message in messages.items():
        if names := [name for name, each in roles.items() if each == role]:
            told = message.format(quoted(names))
            findings.append(Finding(message=told, column=names[0], level="privacy" if role == "patient" else "note"))
    return findings


def _exclusion_findings(roles: dict[str, Role], exclusions: dict[str, Exclusion]) -> list[Finding]:
    grouped = defaultdict(list)
    for name, exclusion in exclusions.items():
        grouped[exclusion.reason, exclusion.level, roles[name]].append(name)
    findings = []
    for (reason, level, role), names in grouped.items():
        subject = "it" if len(names) == 1 else "each"
        if role == "input":
            message, level = f"Used {quoted(names, 20)} as you asked, although {subject} {reason}.", "warning"
        elif level == "privacy":
            message = f"Dropped {quoted(names, 20)} before anything is stored: {subject} {reason}."
        else:
            message = f"Left {quoted(names, 20)} out of the inputs: {subject} {reason}."
        findings.append(Finding(message=message, column=names[0] if len(names) == 1 else None, level=level))
    return findings
