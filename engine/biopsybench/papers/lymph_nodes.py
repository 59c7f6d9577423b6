"""Choong and de Silva's entropy maximisation network. Their data are private, so it is tried on Rotterdam's."""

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
    metric,
    placing,
)
from biopsybench.prose import INTERVAL
from biopsybench.studies.explanations import chosen_inputs
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.tables.dataset import Dataset

PUBLISHED = {
    "Sensitivity": Published("83.3%", 0.833),
    "Specificity": Published("80.0%", 0.8),
    "Accuracy": Published("81.5%", 0.815),
}
NETWORK, SINGLE = "entropy_network", "entropy_network, one factor"
APPROACHES = {NETWORK: "Best combination of factors", SINGLE: "Best single factor", "logistic": "Logistic regression"}
OURS = "Ours, on Rotterdam"


def _studies(dataset: Dataset, plan: SplitPlan, seed: int) -> dict[str, Study]:
    single = ModelChoice(name=NETWORK, label=SINGLE, settings={"max_factors": 1})
    return {
        OURS: Study(models=(ModelChoice(name=NETWORK), single, ModelChoice(name="logistic")), split=plan, seed=seed)
    }


def _judge(results: Results) -> Reproduction:
    result = results[OURS]
    overall, metrics = result.dataset.target.mean(), result.comparison().metrics()
    measured = {
        label: at_threshold(result, label, overall) | {"AUC": metric(metrics, label, "auc")} for label in APPROACHES
    }
    published = {(NETWORK, measure): figure for measure, figure in PUBLISHED.items()}
    published[SINGLE, "Accuracy"] = Published("71.7%", 0.717)
    figures = [
        Measured(OURS, label, approach, measure, published.get((label, measure), NOT_GIVEN), *found)
        for label, approach in APPROACHES.items()
        for measure, found in measured[label].items()
    ]
    ours = {measure: found[0] for measure, found in measured[NETWORK].items()}
    claims = [
        Claim(
            f"{measure} is {figure.text}.",
            placing(ours[measure], figure.value),
            f"Ours is {ours[measure].text('.1%')}.",
        )
        for measure, figure in PUBLISHED.items()
    ]
    chosen = chosen_inputs(result, NETWORK)
    sized = sum(count for names, count in chosen.items() if "tumour size" in names)
    claims.append(
        Claim(
            "Tumour size is in the best combinations.",
            "Found in most folds" if sized > chosen.sum() / 2 else "Not found in most folds",
            f"The search chose it in {sized} of {chosen.sum()} folds.",
        )
    )
    answer = (
        "The published sensitivity and specificity are 83.3% and 80.0%. On other patients, with fewer risk factors, "
        f"ours are {ours['Sensitivity'].text('.1%', INTERVAL)} and {ours['Specificity'].text('.1%')}."
    )
    method = (
        f"{describe_runs(result.study.split)} on {len(result.dataset.cells):,} patients of the Rotterdam tumour bank. "
        f"A patient is called node-positive if her risk is at least the overall {overall:.0%}."
    )
    calls = result.predictions.pivot(index=["repeat", "row"], columns="model", values="score") >= overall
    differences = [
        f"Our approaches make the same call for {(calls.all(axis=1) | ~calls.any(axis=1)).mean():.0%} of patients, "
        "so it is the AUC that tells them apart.",
        "The paper's 176 patients are private, so this tries its method and does not repeat its experiment.",
        "Rotterdam lacks vascular invasion, the paper's most accurate single factor, and nuclear pleomorphism. "
        "Logistic regression on every factor shows how much these data can tell.",
        "The paper reports the best of its combinations on its 92 test patients, which flatters it. "
        "Here the search sees only the training fold.",
    ]
    return Reproduction(answer, method, figures, claims, differences)


EXPERIMENT = Experiment(
    name="lymph-nodes",
    title="Lymph nodes",
    question="Can a few risk factors tell which patients have cancer in their lymph nodes?",
    source="Choong and de Silva's entropy maximisation network, as described in Pantel's survey",
    example="rotterdam_nodes",
    studies=_studies,
    judge=_judge,
)
