"""Every metric of a binary outcome. Each appears in the tables, the files and the paired differences."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from biopsybench.evaluation.measure import Measure
    from biopsybench.evaluation.scores import Scores

_ENTRIES = [
    "evaluation.roc:METRICS",
    "evaluation.probabilities:METRICS",
]

NUMBER = r"([\d.e-]+)"


class Asked(NamedTuple):
    sensitivities: tuple[float, float]
    target: float
    intervals: bool


class Metrics(NamedTuple):
    """Metrics that are computed together."""

    measure: Callable[["Scores", Asked], dict[str, "Measure"]]
    labels: Mapping[str, tuple[str, str]]
    """A label and an explanation for each pattern of name. What NUMBER matches fills the label's braces."""
    needs_probabilities: bool = False


def registered_metrics() -> list[Metrics]:
    return [resolve_name(f"biopsybench.{entry}") for entry in _ENTRIES]
