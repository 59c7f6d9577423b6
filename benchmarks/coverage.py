"""How often each 95% interval covers the truth, in samples from a population whose truth is known.

The truth comes from two million lesions, through NumPy and scikit-learn and never through the code under test.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from biopsybench.evaluation.comparison import Comparison
from biopsybench.evaluation.rule import Rule
from biopsybench.fitting.folds import patient_folds
from biopsybench.tables.schema import Schema

SCHEMA = Schema(name="simulated", columns=(), positive=("1",))
POPULATION = 2_000_000
STATED = 0.1
CLINIC = 0.05
INPUTS = 5


class Scenario(NamedTuple):
    patients: int
    most_lesions: int = 1
    cross_validated: bool = False


SCENARIOS = {
    "900 lesions": Scenario(900),
    "300 lesions": Scenario(300),
    "400 patients, 1 to 4 lesions each": Scenario(400, 4),
    "900 lesions, cross-validated": Scenario(900, cross_validated=True),
}
# An interval's name, its limits, and the truth that it should cover.
Check = tuple[str, float, float, float]


def sample(rng: np.random.Generator, patients: int, most_lesions: int) -> pd.DataFrame:
    """Return lesions like those of the mammographic series. One patient's lesions share much of their noise."""
    owner = np.arange(patients).repeat(rng.integers(1, most_lesions + 1, patients))

    def noise() -> np.ndarray:
        return np.sqrt(0.6) * rng.normal(size=patients)[owner] + np.sqrt(0.4) * rng.normal(size=len(owner))

    truth, shared = noise() > 0.1, noise()
    signal = 1.6 * (truth - 0.5) + shared
    opinion = 1.0 * truth + 0.4 * shared + np.sqrt(0.84) * noise()
    inputs = np.array([noise() for _ in range(INPUTS)])
    return pd.DataFrame(
        {
            "truth": truth,
            "patient": owner,
            "lesion": np.arange(len(owner)),
            "assessment": pd.Categorical.from_codes(np.digitize(opinion, [-2, -1.15, 0.9]), list("2345"), ordered=True),
            "incomplete": False,
            "a": expit(1.6 * signal - 0.16),
            "b": expit(1.3 * (signal + 0.5 * noise())),
            # Together these carry the signal, and so give a model something to learn.
            **{f"x{at}": each for at, each in enumerate(inputs - inputs.mean(axis=0) + signal / np.sqrt(INPUTS))},
        }
    )


class Population:
    def __init__(self, lesions: pd.DataFrame, model: str = "a"):
        self.truth, self.scores = lesions["truth"].to_numpy(), lesions[model].to_numpy()
        self.ill, self.well = np.sort(self.scores[self.truth]), np.sort(self.scores[~self.truth])
        self.category = lesions["assessment"].cat.codes.to_numpy() + 2
        self.prevalence = self.truth.mean()
        self.her_misses, self.her_specificity = ((self.category[each] < 4).mean() for each in (self.truth, ~self.truth))

    def threshold(self, misses: float) -> float:
        return self.ill[int(misses * len(self.ill))]

    def at(self, threshold: float, prevalence: float | None = None) -> dict[str, float]:
        missed, cleared = (each.searchsorted(threshold) / len(each) for each in (self.ill, self.well))
        ill = prevalence or self.prevalence
        tp, fn, tn, fp = ill * (1 - missed), ill * missed, (1 - ill) * cleared, (1 - ill) * (1 - cleared)
        benefit = tp - fp * threshold / (1 - threshold)
        rates = {"sensitivity": 1 - missed, "specificity": cleared, "ppv": tp / (tp + fp)}
        return {**rates, "risk": fn / (fn + tn) if fn + tn else np.nan, "net_benefit": benefit}

    def ranking_metrics(self) -> dict[str, float]:
        cleared = self.well.searchsorted(self.ill) / len(self.well)
        specificity = self.at(self.threshold(0.05))["specificity"]
        return {
            "auc": cleared.mean(),
            "partial_auc_90": cleared[: len(cleared) // 10].mean(),
            "specificity_at_95": specificity,
            "specificity_at_95_achievable": specificity,
        }

    def metrics(self) -> dict[str, float]:
        odds = logit(self.scores)
        return self.ranking_metrics() | {
            "partial_auc_90_mcclish": roc_auc_score(~self.truth, -self.scores, max_fpr=0.1),
            "average_precision": average_precision_score(self.truth, self.scores),
            "brier": np.square(self.scores - self.truth).mean(),
            "calibration_slope": LogisticRegression(C=np.inf, tol=1e-8).fit(odds[:, None], self.truth).coef_[0, 0],
            "calibration_intercept": brentq(lambda shift: expit(odds + shift).mean() - self.prevalence, -5, 5),
            "net_benefit_at_0.1": self.at(0.1)["net_benefit"],
        }

    def second_look(self) -> dict[str, float]:
        fours = self.category == 4
        downgraded = fours & (self.scores < np.quantile(self.scores[fours & self.truth], self.her_misses))
        return {"sensitivity": -downgraded[self.truth].mean(), "specificity": downgraded[~self.truth].mean()}


class Truths:
    """What stays the same from sample to sample."""

    def __init__(self, lesions: pd.DataFrame):
        self.a = Population(lesions)
        self.metrics, self.other_metrics = self.a.metrics(), Population(lesions, "b").metrics()
        self.second_look = self.a.second_look()
        self.rate_in_4 = self.a.truth[self.a.category == 4].mean()
        self.in_4 = Population(lesions[lesions["assessment"] == "4"])
        self.auc_in_4 = self.in_4.ranking_metrics()["auc"]


def compare(lesions: pd.DataFrame, models: list[str], seed: int, folds: np.ndarray | int = 1) -> Comparison:
    lines = [
        pd.DataFrame({"row": lesions.index, "model": each, "fold": folds, "score": lesions[each]}) for each in models
    ]
    return Comparison(pd.concat(lines).assign(repeat=1), lesions, SCHEMA, seed=seed)


def headline_checks(made: Comparison, population: Population) -> Iterator[Check]:
    for label, rule, misses in (
        ("Headline", Rule(), population.her_misses),
        ("At 98%", Rule(sensitivity=0.98), 0.02),
        ("At 95%", Rule(sensitivity=0.95), 0.05),
    ):
        answer = made.headline(rule)
        spared, missed = answer.spared.times(1 / answer.negatives), answer.missed.times(1 / answer.positives)
        thresholds = {label: population.threshold(misses)}
        if label == "Headline":
            thresholds["Headline's threshold in new cases"] = made.threshold(rule)
        for name, threshold in thresholds.items():
            true = population.at(threshold)
            yield f"{name}: spared", spared.lower, spared.upper, true["specificity"]
            yield f"{name}: missed", missed.lower, missed.upper, 1 - true["sensitivity"]
            yield f"{name}: cancers among the spared", answer.risk.lower, answer.risk.upper, true["risk"]


def metric_checks(made: Comparison, truths: Truths) -> Iterator[Check]:
    for row in made.metrics().query("model == 'a'").itertuples():
        yield row.metric, row.lower, row.upper, truths.metrics[row.metric]
    for row in made.pairs().query("model_b == 'b'").itertuples():
        true = truths.metrics[row.metric] - truths.other_metrics[row.metric]
        yield f"Difference in {row.metric}", row.lower, row.upper, true


def decision_and_curve_checks(made: Comparison, truths: Truths) -> Iterator[Check]:
    def check(label: str, row: pd.Series, column: str, true: float) -> Check:
        return label, row[f"{column}_lower"], row[f"{column}_upper"], true

    population = truths.a
    yield from headline_checks(made, population)

    hers = {"sensitivity": 1 - population.her_misses, "specificity": population.her_specificity}
    threshold, stated = population.threshold(population.her_misses), made.decisions(Rule(threshold=STATED))
    for name in ("sensitivity", "specificity", "ppv", "risk"):
        yield check(f"Stated threshold: {name}", stated.iloc[0], name, population.at(STATED)[name])
    for label, rule, at in (("stated", Rule(threshold=STATED), STATED), ("chosen", Rule(), threshold)):
        for row in made.against_reader(rule).iloc[:2].itertuples():
            true = population.at(at)[row.measure] - hers[row.measure]
            yield f"Against the reader, {label} threshold: {row.measure}", row.lower, row.upper, true
        elsewhere = made.at_prevalence(CLINIC, rule).iloc[0]
        for name in ("ppv", "risk"):
            yield check(
                f"At 5% prevalence, {label} threshold: {name}", elsewhere, name, population.at(at, CLINIC)[name]
            )
    for row in made.second_look().iloc[:2].itertuples():
        yield f"Second look: {row.measure}", row.lower, row.upper, truths.second_look[row.measure]
    within = made.subgroups(made.rows["assessment"]).query("group == '4'").iloc[0]
    for name in hers:
        yield check(f"The reader: {name}", stated.iloc[-1], name, hers[name])
        yield check(f"Within category 4: {name}", within, name, truths.in_4.at(threshold)[name])
    yield check("Within category 4: auc", within, "auc", truths.auc_in_4)
    yield check("Rate in category 4", made.category_rates().query("category == '4'").iloc[0], "rate", truths.rate_in_4)

    band, precision = made.roc_band(["a"]), made.precision_recall(["a"])
    for sensitivity in (0.98, 0.5):
        place, true = (
            (band["sensitivity"] - sensitivity).abs().argmin(),
            population.at(population.threshold(1 - sensitivity)),
        )
        yield check(f"ROC band at {sensitivity:.0%}", band.iloc[place], "specificity", true["specificity"])
        yield check(f"Precision at {sensitivity:.0%}", precision.iloc[place], "ppv", true["ppv"])
    benefit = made.decision_curve(["a"]).query("threshold == 0.3").iloc[0]
    yield check("Decision curve at 30%", benefit, "net_benefit", population.at(0.3)["net_benefit"])
    third = made.calibration(["a"]).iloc[2]
    ill, well = (np.ptp(each.searchsorted([third.lowest, third.highest])) for each in (population.ill, population.well))
    yield check("Calibration, third bin", third, "observed", ill / (ill + well))


def cross_validated_checks(lesions: pd.DataFrame, new_cases: pd.DataFrame, seed: int) -> Iterator[Check]:
    """The truth is how the model that is fitted on the whole sample does on new cases."""
    inputs, truth = lesions.filter(like="x").to_numpy(), lesions["truth"].to_numpy()
    folds, scores = patient_folds(truth, lesions["patient"].to_numpy(), 10, seed), np.empty(len(truth))
    for fold in range(1, 11):
        fit = LogisticRegression().fit(inputs[folds != fold], truth[folds != fold])
        scores[folds == fold] = fit.predict_proba(inputs[folds == fold])[:, 1]
    final = LogisticRegression().fit(inputs, truth).predict_proba(new_cases.filter(like="x").to_numpy())[:, 1]
    made, population = compare(lesions.assign(a=scores), ["a"], seed, folds), Population(new_cases.assign(a=final))
    true = population.ranking_metrics()
    for row in made.metrics().query("model == 'a' and metric in @true").itertuples():
        yield row.metric, row.lower, row.upper, true[row.metric]
    yield from headline_checks(made, population)


def coverage(scenario: Scenario, samples: int, seed: int = 0) -> pd.Series:
    """Return the share of samples in which each interval covers its truth, among those in which it is defined.

    Only the metrics of fixed scores, which are quick and lie nearest to 95%, use every sample. The rest use half.
    """
    rng = np.random.default_rng(seed)
    everyone = sample(rng, POPULATION // 20 if scenario.cross_validated else POPULATION, 1)
    truths, covered = Truths(everyone), defaultdict(list)
    for trial in range(samples):
        lesions = sample(rng, scenario.patients, scenario.most_lesions)
        if scenario.cross_validated:
            checks = list(cross_validated_checks(lesions, everyone, trial)) if trial % 2 else []
        else:
            checks = list(metric_checks(compare(lesions.drop(columns="assessment"), ["a", "b"], trial), truths))
            checks += decision_and_curve_checks(compare(lesions, ["a"], trial), truths) if trial % 2 else []
        for name, lower, upper, true in checks:
            if not np.isnan(lower + true):
                covered[name].append(lower <= true <= upper)
    return pd.Series({name: np.mean(each) for name, each in covered.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--only", choices=list(SCENARIOS), action="append")
    arguments = parser.parse_args()
    found = [coverage(SCENARIOS[name], arguments.samples).rename(name) for name in arguments.only or SCENARIOS]
    table = pd.concat(found, axis=1)
    print("| Interval |", " | ".join(table.columns), "|\n|---|" + "---|" * table.shape[1])
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join("" if np.isnan(each) else f"{each:.1%}" for each in row), "|")


if __name__ == "__main__":
    main()
