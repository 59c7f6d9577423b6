"""A case record: what was read, with which network, and what came of it."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from biopsybench.belief.evidence import Answer, check_evidence, clue_spellings
from biopsybench.belief.files import checked, to_json
from biopsybench.belief.network import Network, Part, spelling
from biopsybench.belief.reading import Reading, read

INADEQUATE = "C1"
CATEGORIES = {
    "fnac": {
        "C1": "C1 inadequate",
        "C2": "C2 benign",
        "C3": "C3 atypical",
        "C4": "C4 suspicious",
        "C5": "C5 malignant",
    },
    "birads": {name: f"BI-RADS {name}" for name in ("0", "1", "2", "3", "4", "4A", "4B", "4C", "5", "6")},
}


class Case(Part, frozen=True):
    format: Literal[1] = 1
    label: str = ""
    reader: str = ""
    adequate: bool = True
    evidence: dict[str, Answer] = Field(default_factory=dict)
    skipped: tuple[str, ...] = ()
    category: str | None = None
    biopsy: Literal["benign", "malignant"] | None = None
    notes: str = ""
    reference: bool = False
    """Whether trainees may be set this case."""
    network: Network
    """A whole copy, so that no later edit, deletion or upgrade changes the reading."""

    @property
    def open_clues(self) -> int:
        return sum(clue.name not in self.evidence and clue.name not in self.skipped for clue in self.network.clues)

    def reading(self) -> Reading | None:
        """Return None for an inadequate specimen, which gets no belief."""
        return read(self.network, self.evidence) if self.adequate else None

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def with_adequacy(self, adequate: bool) -> Self:
        """An inadequate smear is C1, and only an inadequate one."""
        category = None if self.category == INADEQUATE else self.category
        return self.but(adequate=adequate, category=category if adequate else INADEQUATE)

    def with_category(self, category: str | None) -> Self:
        return self.but(adequate=category != INADEQUATE, category=category)

    def with_answer(self, name: str, answer: Answer | None, skip: bool = False) -> Self:
        """Answer a clue, or with None skip it or leave it open."""
        evidence = check_evidence(self.network, {**self.evidence, name: answer})
        skipped = tuple(each for each in self.network.by_name if (skip if each == name else each in self.skipped))
        return self.but(evidence=evidence, skipped=skipped)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_evidence(self.network, self.evidence)
        if self.category == INADEQUATE and self.adequate:
            raise ValueError("The case is C1 and yet adequate. Change its category or its adequacy.")
        if self.category not in (None, *CATEGORIES[self.network.scale]):
            raise ValueError(f"'{self.category}' is no category. Use {', '.join(CATEGORIES[self.network.scale])}.")
        return self


def case_from_answers(network: Network, given: dict[str, Any]) -> Case:
    """Check a map of answers, in which None skips a clue."""
    evidence = check_evidence(network, given)
    clues = clue_spellings(network)
    skipped = tuple(clues[spelling(name)].name for name, answer in given.items() if answer is None)
    return Case(network=network, evidence=evidence, skipped=skipped)


def stored_case(body: dict[str, Any], network: Network) -> Case:
    """Trust what was checked when it was saved. Checking thousands again would hold up every run of a page."""
    evidence = {name: each if isinstance(each, str) else tuple(each) for name, each in body["evidence"].items()}
    fields: dict[str, Any] = body | {"evidence": evidence, "skipped": tuple(body["skipped"]), "network": network}
    return Case.model_construct(**fields)


def export_case(case: Case) -> bytes:
    reading = case.reading()
    return to_json({"result": reading.summary() if reading else None} | case.model_dump(mode="json"))


def import_case(exported: dict[str, Any]) -> Case:
    return checked(Case, {key: value for key, value in exported.items() if key != "result"})
