"""What every section of Compare works from."""

from dataclasses import dataclass

from biopsybench.evaluation.comparison import Comparison
from biopsybench.evaluation.rule import Rule
from biopsybench.studies.results import StudyResult
from biopsybench.tables.schema import Words
from pages.widgets.compare.intervals import Intervals


@dataclass(frozen=True)
class View:
    study_id: str
    result: StudyResult
    comparison: Comparison
    rule: Rule
    intervals: Intervals

    @property
    def words(self) -> Words:
        return self.comparison.words

    def key(self, name: str) -> str:
        """Return a widget key that belongs to this study, since another has other models and columns."""
        return f"{name} {self.study_id}"
