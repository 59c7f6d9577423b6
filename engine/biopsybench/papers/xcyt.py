"""Xcyt (Mangasarian, Street and Wolberg 1995): one separating plane on three measurements of a cell's nucleus."""

from biopsybench.papers.experiment import (
    NOT_GIVEN,
    Claim,
    Experiment,
    Measured,
    Published,
    Reproduction,
    Results,
    at_threshold,
    describe_runs,
    placing,
)
from biopsybench.prose import INTERVAL
from biopsybench.studies.explanations import chosen_inputs
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.tables.dataset import Dataset

PUBLISHED_INPUTS = ("mean texture", "worst area", "worst smoothness")
ACCURACY = Published("97.5%", 0.975)
GIVEN, SEARCHED = "msmt, published inputs", "msmt"
APPROACHES = {GIVEN: "The three published inputs", SEARCHED: "Inputs chosen in each fold"}
OURS = "Ours"


def _studies(dataset: Dataset, plan: SplitPlan, seed: int) -> dict[str, Study]:
    others = tuple(name for name in dataset.inputs if name not in PUBLISHED_INPUTS)
    given = ModelChoice(name="msmt", label=GIVEN, settings={"search": "none"}, without=others)
    return {OURS: Study(models=(ModelChoice(name=SEARCHED), given), split=plan, seed=seed)}


def _judge(results: Results) -> Reproduction:
    result = results[OURS]
    measured = {label: at_threshold(result, label, 0.5) for label in APPROACHES}
    figures = [
        Measured(
            OURS, label, approach, measure, ACCURACY if (label, measure) == (GIVEN, "Accuracy") else NOT_GIVEN, *found
        )
        for label, approach in APPROACHES.items()
        for measure, found in measured[label].items()
    ]
    given, searched = (measured[label]["Accuracy"][0] for label in APPROACHES)
    chosen = chosen_inputs(result, SEARCHED)
    same = sum(count for names, count in chosen.items() if set(PUBLISHED_INPUTS) <= set(names.split(", ")))
    claims = [
        Claim("Cross-validated accuracy is 97.5%.", placing(given, ACCURACY.value), f"Ours is {given.text('.1%')}."),
        Claim(
            "The best inputs are mean texture, worst area and worst smoothness.",
            "Found in most folds" if same > chosen.sum() / 2 else "Not found in most folds",
            f"The forward search included all three in {same} of {chosen.sum()} folds, "
            f"and chose {len(chosen)} different sets.",
        ),
        Claim("It made no error in 131 later patients.", "Not tested", "Those cases are not public."),
    ]
    answer = (
        f"Xcyt's published accuracy is 97.5%. Ours is {given.text('.1%', INTERVAL)} with its three inputs, "
        f"and {searched.text('.1%')} when the inputs are chosen without seeing the test cases."
    )
    method = (
        f"{describe_runs(result.study.split)} on the same {len(result.dataset.cells)} cases. "
        "A case is called malignant if its probability is a half or more."
    )
    differences = [
        "The three inputs were chosen from 31,930 subsets on these same cases, so any figure for them is a little "
        "optimistic, ours too. The search inside each training fold is the fair estimate for new cases.",
        "Our search adds one input at a time, up to four, where the authors tried every subset. "
        "Set msmt.search to exhaustive for theirs.",
        f"The folds are not the authors' own, and one case is {1 / len(result.dataset.cells):.2%} of the accuracy.",
    ]
    return Reproduction(answer, method, figures, claims, differences)


EXPERIMENT = Experiment(
    name="xcyt",
    title="Xcyt",
    question="Does one plane on three measurements of a needle aspirate reach 97.5% accuracy?",
    source="Mangasarian, Street and Wolberg 1995, as described in Pantel's survey",
    example="wdbc",
    studies=_studies,
    judge=_judge,
)
