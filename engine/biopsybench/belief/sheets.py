"""A case while it is being entered."""

from typing import Literal, Self

from pydantic import BaseModel

from biopsybench.belief.cases import Case


class Sheet(BaseModel):
    format: Literal[1] = 1
    case: Case
    record: str | None = None
    """The stored case that this revises, re-reads or is an exercise on."""
    saved: Case | None = None
    """That record as it was when last opened or saved."""
    diagnosis: str | None = None
    """What a trainee committed to."""
    aside: Self | None = None
    """The unsaved work that this sheet replaced."""

    @property
    def unsaved(self) -> bool:
        return self.case != (self.saved or Case(network=self.case.network, reader=self.case.reader))

    def turn_to(self, other: Self) -> None:
        """Take up another case, keeping unsaved work where it can be brought back."""
        if self.unsaved:
            self.aside = self.model_copy(update={"aside": None})
        elif other is self.aside:
            self.aside = None
        self.case, self.record, self.saved = other.case, other.record, other.saved
