"""Street's survival network and the recurrence surface: on their own Wisconsin data, and on Rotterdam's larger set."""

from dataclasses import replace

import numpy as np

from biopsybench.evaluation.bootstrap import Draws
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import percentile
from biopsybench.evaluation.wording import LEVEL
from biopsybench.papers.experiment import (
    NOT_GIVEN,
    Claim,
    Experiment,
    Measured,
    Published,
    Reproduction,
    Results,
    describe_runs,
    placing,
)
from biopsybench.prognosis import wording
from biopsybench.prognosis.comparison import PrognosisComparison
from biopsybench.prognosis.groups import BAD, GOOD, good_and_bad
from biopsybench.prognosis.nodes import node_inputs
from biopsybench.prognosis.years import USUAL_HORIZON
from biopsybench.prose import INTERVAL
from biopsybench.studies.omissions import omissions
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.studies.results import StudyResult
from biopsybench.tables.dataset import Dataset

PAPER, NETWORK, SURFACE = "survival_network, paper", "survival_network", "recurrence_surface"
PAPER_WITHOUT, NETWORK_WITHOUT = (f"{label} without nodes" for label in (PAPER, NETWORK))
APPROACHES = {
    PAPER: "Street's network",
    PAPER_WITHOUT: "Street's network, without nodes",
    NETWORK: "With weight decay",
    NETWORK_WITHOUT: "With weight decay, without nodes",
    SURFACE: "Recurrence surface",
    "cox": "Cox regression",
}
MEAN_ERROR = Published("13.9", 13.9)
# The survey puts no number on "almost as well". This loss of concordance is ours.
ALMOST = 0.02
OURS = "Ours"
_FAILED = ("Not tested", "The model failed.")


def _studies(dataset: Dataset, plan: SplitPlan, seed: int) -> dict[str, Study]:
    paper, ours = ModelChoice(name=NETWORK, label=PAPER, settings={"preset": "paper"}), ModelChoice(name=NETWORK)
    twins = [
        choice.model_copy(update={"label": label, "without": tuple(node_inputs(dataset))})
        for choice, label in ((paper, PAPER_WITHOUT), (ours, NETWORK_WITHOUT))
    ]
    models = (paper, ours, *twins, ModelChoice(name=SURFACE), ModelChoice(name="cox"))
    return {OURS: Study(models=models, split=plan, seed=seed)}


def _curves(comparison: PrognosisComparison) -> tuple[str, str]:
    seen = comparison.follow_up.curve(comparison.horizons)
    predicted = comparison.curves[PAPER][:, :, : len(seen)].mean(axis=(0, 1))
    inside = int(((seen["free_lower"] <= predicted) & (predicted <= seen["free_upper"])).sum())
    return (
        "Confirmed on average" if inside == len(seen) else "Not confirmed",
        f"The mean predicted curve is inside the observed 95% band in {inside} of {len(seen)} years, and at most "
        f"{100 * np.abs(predicted - seen['free']).max():.1f} points from the curve. "
        "A model that ignores its inputs would pass this test too.",
    )


def _groups(comparison: PrognosisComparison) -> tuple[str, str]:
    groups = good_and_bad(comparison, PAPER, USUAL_HORIZON)
    apart = groups.p_value < LEVEL and groups.free(GOOD).value > groups.free(BAD).value
    evidence = wording.good_against_bad(replace(groups, model="the network"), comparison.words)
    return "Confirmed" if apart else "Not confirmed", f"{evidence} {wording.log_rank(groups)} This is the first run."


def _nodes(result: StudyResult) -> tuple[str, str]:
    lost = next((each for each in omissions(result) if each.model == PAPER), None)
    if lost is None:
        return _FAILED
    verdict = "Confirmed" if lost.loss.upper < ALMOST else "Contradicted" if lost.loss.lower > ALMOST else "Not settled"
    return verdict, (
        f"Without the count, concordance goes from {lost.whole.value:.3f} to {lost.without.value:.3f}, "
        f"a loss of {lost.loss.text('.3f', INTERVAL)}. We take a loss under {ALMOST} as almost as well."
    )


def months_wrong(comparison: PrognosisComparison, years: np.ndarray) -> np.ndarray:
    """Return the errors that are known: a prediction after the recurrence, or before the last check-up."""
    late = 12 * (years - comparison.follow_up.time)
    return np.where(comparison.follow_up.event, late, -late).clip(min=0)


def _mean_error(comparison: PrognosisComparison) -> Estimate:
    if SURFACE not in comparison.models:
        return Estimate.undefined("mean error", _FAILED[1])
    errors, draws = months_wrong(comparison, -comparison.scores[SURFACE]).mean(axis=0), Draws(comparison.patients)
    total, count = draws.totals(np.array([errors, np.ones(len(errors))]), draws.owner).T
    lower, upper = percentile(total / count)
    return Estimate("mean error", errors.mean(), float(lower), float(upper), len(errors))


def _judge_network(results: Results) -> Reproduction:
    result = results[OURS]
    comparison, failed = result.prognosis(), Estimate.undefined("c_index", _FAILED[1])
    figures = [
        Measured(
            OURS,
            label,
            approach,
            "Concordance",
            NOT_GIVEN,
            comparison.estimate(label) if label in result.labels else failed,
        )
        for label, approach in APPROACHES.items()
    ]
    finished, (verdict, evidence) = PAPER in result.labels, _nodes(result)
    claims = [
        Claim("The network does almost as well without the lymph-node count.", verdict, evidence),
        Claim("It separates good from bad prognosis at five years.", *(_groups(comparison) if finished else _FAILED)),
        Claim("Its predicted curve is close to the true one.", *(_curves(comparison) if finished else _FAILED)),
    ]
    answer = f"The claim that prognosis does not need the lymph-node count is {verdict.lower()} here. {evidence}"
    method = (
        f"{describe_runs(result.study.split)} on {len(comparison.rows):,} patients, with "
        f"{comparison.follow_up.event.sum():,} recurrences. {wording.endpoint_note(comparison.words)}"
    )
    differences = [
        "The survey gives graphs and words for the network, and no concordance to lay ours beside.",
        "Street's network has no weight decay, and so can overfit a small table. Our default has some.",
    ]
    return Reproduction(answer, method, figures, claims, differences)


def _judge_wisconsin(results: Results) -> Reproduction:
    found, comparison = _judge_network(results), results[OURS].prognosis()
    error = _mean_error(comparison)
    constant = months_wrong(comparison, comparison.follow_up.times[:, None]).mean(axis=1).min()
    evidence = (
        f"Ours is {error.text('.1f', INTERVAL)}. Giving everyone the best single time, chosen in hindsight, "
        f"scores {constant:.1f}, so this measure says little about a model."
    )
    claims = [
        Claim("The recurrence surface's mean error is 13.9 months.", placing(error, MEAN_ERROR.value), evidence),
        Claim("On 38,000 SEER cases, the predicted curve is far off.", "Not tested", "Those cases are not bundled."),
    ]
    differences = [
        "Street had 227 patients with 61 recurrences. The public file has 198 with 47.",
        "The mean error counts a prediction after a recurrence, or before a last check-up. Our surface drops inputs "
        "by a penalty on their weights.",
    ]
    return replace(
        found,
        figures=[*found.figures, Measured(OURS, SURFACE, APPROACHES[SURFACE], "Mean error, months", MEAN_ERROR, error)],
        claims=found.claims + claims,
        differences=found.differences + differences,
    )


def _judge_rotterdam(results: Results) -> Reproduction:
    found = _judge_network(results)
    differences = [
        "Rotterdam has no measurements of the nuclei, on which Street relied in place of the count. "
        "So this tries his method with ordinary clinical inputs, and does not repeat his experiment.",
        "Without the count, the network still sees the treatments, which were partly chosen by it.",
    ]
    return replace(found, differences=differences + found.differences)


WISCONSIN = Experiment(
    name="prognosis",
    title="Prognosis",
    question="Can a needle aspirate foretell recurrence without the lymph-node count?",
    source="Street 1998, and Street, Mangasarian and Wolberg 1995, as described in Pantel's survey",
    example="wpbc",
    studies=_studies,
    judge=_judge_wisconsin,
)
ROTTERDAM = replace(
    WISCONSIN,
    name="prognosis-rotterdam",
    title="Prognosis in Rotterdam",
    question="Do Street's claims hold in a cohort fifteen times the size?",
    example="rotterdam",
    judge=_judge_rotterdam,
)
