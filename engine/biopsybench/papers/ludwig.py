"""Ludwig (2010): GP and distributed GP against a tree, a network and case-based reasoning, on mammographic masses."""

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation.wording import LEVEL
from biopsybench.papers.experiment import (
    Claim,
    Experiment,
    Measured,
    Published,
    Reproduction,
    Results,
    describe_runs,
    metric,
)
from biopsybench.prose import p_text
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.studies.results import StudyResult
from biopsybench.studies.units import FINAL
from biopsybench.tables.dataset import Dataset

APPROACHES = {
    "gp": "GP",
    "dgp": "Distributed GP",
    "c45": "Decision tree",
    "ann": "Neural network",
    "cbr": "Case-based reasoning",
}
EVOLVED, EARLIER = ("gp", "dgp"), ("c45", "ann", "cbr")
WITHOUT, WITH = "Without the assessment", "With the assessment"
MEASURES = {
    "auc": "AUC",
    "partial_auc_90": "Partial AUC above 90% sensitivity",
    "specificity_at_95": "Specificity at 95%",
}
PUBLISHED_AUC = {
    "gp": Published("0.859", 0.859),
    "dgp": Published("slightly above GP"),
    "c45": Published("0.838", 0.838),
    "cbr": Published("0.857 ± 0.016", 0.857),
}
# The paper's tables did not survive in the text that we have.
LOST = Published("not available")
CASES, MALIGNANT, INPUTS = 961, 445, 4


def is_the_papers_file(dataset: Dataset) -> bool:
    return (
        dataset.outcome_kind == "binary"
        and (len(dataset.cells), dataset.target.sum(), dataset.inputs.shape[1]) == (CASES, MALIGNANT, INPUTS)
        and bool(dataset.with_role("assessment"))
    )


def require_the_papers_file(dataset: Dataset) -> Dataset:
    if not is_the_papers_file(dataset):
        raise InputError(
            f"This is not the paper's file, which has {CASES} cases, {MALIGNANT} of them malignant, with an assessment "
            f"and {INPUTS} inputs. Give mammographic_masses.data from the UCI repository, or use the bundled cases."
        )
    return dataset


def _studies(dataset: Dataset, plan: SplitPlan, seed: int) -> dict[str, Study]:
    models = tuple(
        ModelChoice(name=name, settings={"preset": "paper"} if name in EVOLVED else {}) for name in APPROACHES
    )
    return {
        variant: Study(models=models, split=plan, seed=seed, assessment_as_input=variant == WITH)
        for variant in (WITHOUT, WITH)
    }


def _judge(results: Results) -> Reproduction:
    comparisons = {variant: result.comparison() for variant, result in results.items()}
    metrics = {variant: comparison.metrics() for variant, comparison in comparisons.items()}
    figures = [
        Measured(
            variant,
            model,
            approach,
            measure,
            PUBLISHED_AUC.get(model, LOST) if name == "auc" else LOST,
            *metric(metrics[variant], model, name),
        )
        for name, measure in MEASURES.items()
        for variant in results
        for model, approach in APPROACHES.items()
    ]
    gaps = {variant: _gap(figures, variant) for variant in results}
    nearer = min(gaps, key=gaps.__getitem__)
    pairs, result = comparisons[nearer].pairs(), results[nearer]
    lead = _claim(
        "GP and distributed GP have a higher AUC than the three earlier approaches.", pairs, "auc", EVOLVED, EARLIER
    )
    claims = [
        lead,
        _claim("Distributed GP has a slightly higher AUC than GP.", pairs, "auc", ("dgp",), ("gp",)),
        _claim("They also lead in the partial AUC.", pairs, "partial_auc_90", EVOLVED, EARLIER),
        _claim(
            "The earlier approaches are more specific at 95% sensitivity.", pairs, "specificity_at_95", EARLIER, EVOLVED
        ),
        _training_time(result),
        _category_five(result.dataset),
    ]
    answer = (
        f"The paper's main claim, that GP leads the earlier approaches, is {lead.verdict.lower()} here. "
        f"Our AUCs are {gaps[nearer]:.3f} from the published ones on average, {nearer.lower()} as an input."
    )
    method = (
        f"{describe_runs(result.study.split)} on {len(result.dataset.cells)} cases, with the paper's settings. "
        f"The claims are tested {nearer.lower()}."
    )
    return Reproduction(answer, method, figures, claims, _differences(result, gaps))


def _gap(figures: list[Measured], variant: str) -> float:
    """Return the mean distance of our figures from the published ones."""
    gaps = [abs(each.ours.value - each.published.value) for each in figures if each.variant == variant]
    return float(pd.Series(gaps).mean())


def _claim(published: str, pairs: pd.DataFrame, name: str, higher: tuple[str, ...], lower: tuple[str, ...]) -> Claim:
    """Test that each model of one group is above each of another, by the paired, Holm-adjusted p-values."""
    pairs = pairs[pairs["metric"] == name]
    turned = pairs.assign(
        model_a=pairs["model_b"],
        model_b=pairs["model_a"],
        difference=-pairs["difference"],
        lower=-pairs["upper"],
        upper=-pairs["lower"],
    )
    both = pd.concat([pairs, turned])
    tested = both[both["model_a"].isin(higher) & both["model_b"].isin(lower)].sort_values("difference")
    if len(tested) < len(higher) * len(lower):
        return Claim(published, "Not tested", "A model failed.")
    clear = tested["p_adjusted"] < LEVEL
    above, below = (clear & (tested["difference"] > 0)).sum(), (clear & (tested["difference"] < 0)).sum()
    least = tested.iloc[0]
    difference = (
        f"{APPROACHES[least['model_a']]} − {APPROACHES[least['model_b']]}: {least['difference']:+.3f} "
        f"({least['lower']:+.3f} to {least['upper']:+.3f}), {p_text(least['p_adjusted'])}."
    )
    counts = f"Clearly so in {above} of {len(tested)} pairs, and clearly not in {below}. The least favourable is "
    verdict = "Confirmed" if above == len(tested) else "Contradicted" if below else "Not confirmed"
    return Claim(published, verdict, counts * (len(tested) > 1) + difference)


def _training_time(result: StudyResult) -> Claim:
    published = "Training takes about 40 minutes."
    if "gp" in result.failures:
        return Claim(published, "Not tested", "GP failed.")
    seconds = np.median([each.seconds for each in result.units if each.unit.model == "gp" and each.unit.fold != FINAL])
    return Claim(published, "Other software", f"The median GP fit took {seconds:.1f} seconds here.")


def _category_five(dataset: Dataset) -> Claim:
    benign = ((dataset.cases["assessment"] == "5") & (dataset.target == 0)).sum()
    verdict = "Contradicted" if benign else "Confirmed"
    return Claim("No benign case is in BI-RADS category 5.", verdict, f"These data have {benign}.")


def _differences(result: StudyResult, gaps: dict[str, float]) -> list[str]:
    cases = (
        f"The paper counts 446 malignant cases, and the UCI file has {MALIGNANT}."
        if is_the_papers_file(result.dataset)
        else f"The paper had {CASES} cases. These are the {len(result.dataset.cells)} without a missing value, which "
        "are a little more often malignant. Give the UCI file to run on all of them."
    )
    return [
        cases,
        "The paper does not say whether the radiologist's assessment was an input, so both ways are run. Our AUCs are "
        f"on average {gaps[WITHOUT]:.3f} from the published ones without it, and {gaps[WITH]:.3f} with it.",
        "It does not say how cases were held out. Here each run is a whole cross-validation, so no model is scored "
        "on a case that it was trained on.",
        "It leaves GP's generations, fitness, constants and migration route unstated. Ours are the preset 'paper'.",
        "Its tree is C4.5 with unstated options. Ours is unpruned with Laplace leaves: pruning lowers the AUC.",
        "It gives no paired test. Ours compare the models on the same cases, adjusted for the number of pairs. "
        "More runs steady a figure, but add no cases, so they hardly narrow its interval.",
        "Its tables are lost from the text that we have, so only the figures that it quotes in prose are shown.",
    ]


EXPERIMENT = Experiment(
    name="ludwig",
    title="Ludwig 2010",
    question="Does genetic programming beat three earlier approaches on mammographic masses?",
    source="Ludwig, Prediction of breast cancer biopsy outcomes using a distributed genetic programming approach, 2010",
    example="mammographic",
    studies=_studies,
    judge=_judge,
)
