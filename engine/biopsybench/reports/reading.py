"""The choices that a study's result files, report and bundle follow."""

from dataclasses import dataclass

from biopsybench.evaluation.rule import HIGH_SENSITIVITIES, MARGIN, PUBLISHED_SENSITIVITY, Rule


@dataclass(frozen=True)
class Reading:
    """How a study's scores are judged. Without a rule, the study's own applies."""

    rule: Rule | None = None
    zero_positive: bool = False
    sensitivities: tuple[float, float] = HIGH_SENSITIVITIES
    target: float = PUBLISHED_SENSITIVITY
    downgrade: tuple[str, ...] | None = None
    """The categories open to a second look. By default, the usual ones."""
    margin: float = MARGIN
    horizon: float | None = None
    """In years, for a censored outcome, which ignores the other fields."""
