"""The answer about prognosis in plain words, for the page, the command line and the report. It is all plain text."""

import re
from math import isnan
from typing import NamedTuple

from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.wording import LEVEL
from biopsybench.prognosis.comparison import C_INDEX, PrognosisComparison
from biopsybench.prognosis.groups import BAD, EVEN_ODDS, GOOD, Groups, good_and_bad, observed
from biopsybench.prognosis.years import years_text
from biopsybench.prose import INTERVAL, counted, p_text
from biopsybench.tables.schema import Words

# Collins, Ogundimu and Altman (2016) ask for this many to validate a prognostic model.
ENOUGH_EVENTS = 100
METRICS = {
    C_INDEX: (
        "Concordance",
        "Of two patients, how often the one whose event came first had the higher risk (Harrell's C). Chance is 0.5.",
    ),
    "uno_c": ("Uno's C up to {}", "The same, corrected for how long the patients happened to be followed."),
    "auc": ("AUC at {}", "How often a patient who had the event by then ranks above one who did not."),
    "brier": (
        "Brier score at {}",
        "The mean squared gap between the predicted chance and the outcome. Lower is better.",
    ),
}


class Headline(NamedTuple):
    answer: str
    sentences: list[str]
    """Those that follow the answer."""
    figures: dict[str, tuple[Estimate, str]]
    """By caption: an estimate, and its format."""
    cautions: list[str]


def metric_label(name: str) -> str:
    metric, *years = re.split(r"_([\d.]+)y$", name)
    return METRICS[metric][0].format(years_text(float(years[0])) if years else "")


def metric_help(name: str) -> str:
    return METRICS[re.sub(r"_[\d.]+y$", "", name)][1]


def endpoint_note(words: Words) -> str:
    """Name the endpoint, and say how deaths were counted. It belongs under every curve."""
    if words.censoring or words.endpoint == "death":
        return f"The endpoint is {words.endpoint}. {words.censoring}".strip()
    return (
        f"The endpoint is {words.endpoint}. A death without {words.endpoint} counts only if the event column says "
        "so; otherwise it ends follow-up."
    )


def in_100(estimate: Estimate, interval: str = "") -> str:
    return estimate.times(100).text(".0f", interval)


def headline(comparison: PrognosisComparison, horizon: float | None) -> Headline:
    model, words = comparison.main, comparison.words
    ranked = comparison.estimate(model)
    figures, sentences = {"Concordance": (ranked, ".3f")}, [_ranking(model, ranked, words)]
    if horizon is not None and model in comparison.curves:
        groups, actual = good_and_bad(comparison, model, horizon), observed(comparison.follow_up, horizon)
        if groups.free(GOOD).defined and groups.free(BAD).defined:
            sentences[:0] = [good_against_bad(groups, words), _how_many_bad(groups, words)]
            shares = {f"{name}: {words.negative}": (groups.free(name), ".0%") for name in (GOOD, BAD)}
        else:
            sentences.append(good_against_bad(groups, words))
            shares = {f"All patients: {words.negative}": (actual, ".0%")}
        figures = shares | figures
        sentences.append(
            f"In all, it expected {100 * comparison.free(model, horizon).mean():.0f} of 100 patients to be "
            f"{words.negative} after {years_text(horizon)}, and {in_100(actual)} were."
        )
    return Headline(sentences[0], sentences[1:], figures, cautions(comparison))


def _ranking(model: str, ranked: Estimate, words: Words) -> str:
    if not ranked.defined:
        return f"These patients cannot show how well {model} ranks them. {ranked.note}"
    return (
        f"In {in_100(ranked, INTERVAL)} of 100 pairs of patients, {model} gave the higher risk to the one whose "
        f"{words.positive_noun} came first. A coin would get 50."
    )


def _how_many_bad(groups: Groups, words: Words) -> str:
    """A wide gap between the groups means little if the bad one holds few of the events."""
    good, bad = groups.members[GOOD], groups.members[BAD]
    events = counted(good.event.sum() + bad.event.sum(), words.positive_noun, words.positive_plural)
    return (
        f"A bad prognosis is a risk above {EVEN_ODDS:.0%} by then. It went to {len(bad.time):,} of the "
        f"{len(good.time) + len(bad.time):,} patients, who had {bad.event.sum():,} of the {events}."
    )


def good_against_bad(groups: Groups, words: Words) -> str:
    good, bad, after = groups.free(GOOD), groups.free(BAD), years_text(groups.horizon)
    if len(groups.members) == 1:
        return f"At {after}, {groups.model} gave every patient a {next(iter(groups.members)).lower()}."
    if not (good.defined and bad.defined):
        name, short = ("bad", bad) if good.defined else ("good", good)
        patients = counted(short.n, "patient", "patients")
        return f"{groups.model} gave {patients} a {name} prognosis, and none of them was followed for {after}."
    return (
        f"Of 100 patients whom {groups.model} gave a good prognosis, {in_100(good, INTERVAL)} were {words.negative} "
        f"after {after}. Of 100 given a bad one, {in_100(bad)} were."
    )


def log_rank(groups: Groups) -> str:
    if isnan(groups.p_value):
        return "There are not two groups to compare, so there is no log-rank test."
    verdict = "differ" if groups.p_value < LEVEL else "do not clearly differ"
    sizes = f"{groups.free(GOOD).n:,} and {groups.free(BAD).n:,} patients"
    return f"The two curves, of {sizes}, {verdict}: {p_text(groups.p_value, 'log-rank')}."


def verdicts(comparison: PrognosisComparison, model: str | None = None) -> list[str]:
    """Return a sentence on the concordance of each pair, or of those with `model`. Only Holm's p earns "better"."""
    sentences = []
    for row in comparison.pairs().itertuples():
        a, b, gap = row.model_a, row.model_b, Estimate("", row.difference, row.lower, row.upper)
        if model not in (None, a, b) or isnan(row.p_adjusted):
            continue
        if row.p_adjusted < LEVEL and gap.value < 0:
            a, b, gap = b, a, gap.times(-1)
        claim = f"There is no clear difference in concordance between {a} and {b}"
        claim = f"In concordance, {a} is better than {b}" if row.p_adjusted < LEVEL else claim
        sentences.append(f"{claim}: {gap.text('+.3f', INTERVAL)}, {p_text(row.p_adjusted)}.")
    return sentences


def cautions(comparison: PrognosisComparison) -> list[str]:
    events, found = int(comparison.follow_up.event.sum()), []
    if events < ENOUGH_EVENTS:
        had = counted(events, comparison.words.positive_noun, comparison.words.positive_plural)
        found.append(f"With only {had}, these figures are rough: judging a model takes about {ENOUGH_EVENTS}.")
    if not comparison.horizons:
        found.append("The follow-up is under a year, so there are no curves. If that is wrong, check the unit of time.")
    found += [
        f"{model} ranks worse than chance. If its scores were made elsewhere, they may be reversed."
        for model in comparison.models
        if comparison.estimate(model).upper < 0.5
    ]
    return found


def notes(comparison: PrognosisComparison) -> list[str]:
    found = ["The intervals reflect which patients were tested, and not how training would vary."]
    if comparison.left_out:
        found.append(f"Left out {counted(comparison.left_out, 'case', 'cases')} that not every model scored.")
    if max(map(len, comparison.scores.values())) > 1:
        found.append("Metrics are means over the repeats. Groups and curves are those of the first.")
    if comparison.patients.max() + 1 < len(comparison.patients):
        found.append(
            "Some patients have several rows. The metrics' intervals allow for that; "
            "the curves' bands and the log-rank test do not, and are too confident."
        )
    return found
