"""What a prognosis model loses without some inputs, from the twins that `Study.also_without` trained."""

from dataclasses import dataclass

from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.wording import LEVEL
from biopsybench.prognosis.nodes import node_inputs, treatment_inputs
from biopsybench.prose import INTERVAL, listing, p_text
from biopsybench.studies.results import StudyResult

NODE_COUNT = "the lymph-node count"


@dataclass(frozen=True)
class Omission:
    model: str
    what: str
    """NODE_COUNT, or the inputs' names."""
    whole: Estimate
    without: Estimate
    loss: Estimate
    """Of concordance, on the same patients."""
    p_adjusted: float
    caution: str

    @property
    def sentence(self) -> str:
        verdict = "ranks patients worse" if self.loss.value > 0 else "ranks patients better"
        verdict = verdict if self.p_adjusted < LEVEL else "shows no clear change"
        return (
            f"Without {self.what}, {self.model} {verdict}: it orders {100 * self.without.value:.0f} of 100 pairs "
            f"rightly, against {100 * self.whole.value:.0f} before. The concordance lost is "
            f"{self.loss.text('.3f', INTERVAL)}, {p_text(self.p_adjusted)}."
        )


def omissions(result: StudyResult) -> list[Omission]:
    """Return one for each finished twin, in the study's order."""
    comparison, choices = result.prognosis(), [result.study.choice(label) for label in result.labels]
    adjusted = {frozenset((row.model_a, row.model_b)): row.p_adjusted for row in comparison.pairs().itertuples()}
    nodes, treatments, found = set(node_inputs(result.dataset)), treatment_inputs(result.dataset), []
    for twin in choices:
        for whole in choices:
            alike = (whole.name, whole.settings, whole.tune) == (twin.name, twin.settings, twin.tune)
            if not alike or whole.without or not twin.without or twin.name == "kaplan_meier":
                continue
            is_count, caution = set(twin.without) == nodes, ""
            if is_count and treatments:
                caution = (
                    f"It still sees {listing(treatments)}. Treatment is chosen partly by the count, "
                    "so the true loss may be greater."
                )
            found.append(
                Omission(
                    whole.label,
                    NODE_COUNT if is_count else ", ".join(twin.without),
                    comparison.estimate(whole.label),
                    comparison.estimate(twin.label),
                    comparison.difference(whole.label, twin.label)[0],
                    adjusted[frozenset((whole.label, twin.label))],
                    caution,
                )
            )
    return found
