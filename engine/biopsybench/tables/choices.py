"""What the user may decide about a table, and the questions that only she can answer."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel

from biopsybench.errors import InputError
from biopsybench.tables.numbers import DecimalMark
from biopsybench.tables.schema import Kind, Role, Selection

Meaning = Literal["positive", "negative", "leave out"]
TimeUnit = Literal["days", "weeks", "months", "years"]
DateOrder = Literal["day-first", "month-first"]

NO_COLUMN = "none"


class Choices(BaseModel, frozen=True, extra="forbid"):
    """Whatever is left unset is recognised from the table. A column is a name or a position from 1.

    "none" says that no column is the patient, lesion, assessment, date or site.
    """

    outcome: str | None = None
    event: str | None = None
    """The outcome of a censored dataset."""
    time: str | None = None
    time_unit: TimeUnit | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    """With `positive` as well, rows with any other outcome are left out."""
    meanings: dict[str, Meaning] = {}
    """What single outcome values mean. A value that the table lacks does no harm."""
    patient: str | None = None
    lesion: tuple[str, ...] = ()
    assessment: str | None = None
    date: str | None = None
    site: str | None = None
    inputs: tuple[str, ...] | None = None
    """Exactly these, even if they would be left out."""
    roles: dict[str, Role] = {}
    """Changes to single columns' proposed roles."""
    kinds: dict[str, Kind] = {}
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    selection: Selection | None = None
    as_typed: bool = False
    """Make nothing of ticks, bounds such as "<5", or spellings of yes and no. Some bundles' data were read so."""

    def but(self, **changes: Any) -> Self:
        return self.model_validate(self.model_dump() | changes)


@dataclass(frozen=True)
class Question:
    text: str
    field: str
    """The field of `Choices` that takes the answer."""
    options: dict[str, str]
    """Each possible answer, with its wording."""
    counts: dict[str, int] | None = None
    """For `meanings`: the outcome values that each need an answer, and their numbers of rows."""


class OpenQuestion(InputError):
    """The table is ambiguous. The message ends with the command-line option that settles it."""

    def __init__(self, question: Question, remedy: str) -> None:
        super().__init__(f"{question.text} {remedy}")
        self.question = question
