"""The results of a prognosis study, as a report gives them."""

import pandas as pd

from biopsybench.figures import prognosis as figures
from biopsybench.figures import prognosis_tables as tables
from biopsybench.figures.tables import pairs_table
from biopsybench.prognosis import wording
from biopsybench.prognosis.comparison import PrognosisComparison
from biopsybench.prognosis.files import curves_table, groups_table
from biopsybench.prognosis.groups import good_and_bad
from biopsybench.prognosis.survival import FEWEST_FOLLOWED, FollowUp
from biopsybench.prognosis.years import years_text
from biopsybench.prose import INTERVAL
from biopsybench.reports.document import Block, Bullets, Figure, KeyNumber, Outline, Results, Table
from biopsybench.reports.privacy import large_groups
from biopsybench.reports.reading import Reading
from biopsybench.studies.omissions import omissions
from biopsybench.studies.plan import MAX_FOLDS
from biopsybench.studies.results import StudyResult

_CENSORING = "Censoring is assumed to say nothing about the outcome."
_OTHER_DEATHS = (
    "Where a death without the event ends follow-up, the curves describe a world in which nobody dies of anything "
    "else, and so overstate the risk for older women."
)


def metrics(result: StudyResult, reading: Reading) -> pd.DataFrame:
    """Return the numbers that a rerun must give again."""
    return result.prognosis().metrics(_horizon(result, reading))[["model", "metric", "value", "lower", "upper"]]


def results(result: StudyResult, reading: Reading) -> Results:
    comparison, horizon = result.prognosis(), _horizon(result, reading)
    headline, lost, words = wording.headline(comparison, horizon), omissions(result), comparison.words
    summary: list[Block] = [" ".join([*headline.sentences, *(each.sentence for each in lost[:1])])]
    outline: Outline = {"Results": lambda: _ranking(comparison, horizon)}
    if lost:
        table = Table("Each model with and without, with 95% intervals.", tables.omissions_table(lost))
        outline[f"Without {lost[0].what}"] = lambda: [f"{lost[0].sentence} {lost[0].caution}", table]
    output = "A risk score, which is higher where the event is expected sooner."
    if horizon and comparison.main in comparison.curves:
        summary.append(_groups(comparison, horizon))
        outline["Predicted against observed"] = lambda: _curves(comparison, horizon)
        output += (
            " Also the chance of being free of the event each year. "
            f"A prognosis was called bad if the predicted risk within {years_text(horizon)} was above 50%."
        )
    notes = wording.notes(comparison)
    return Results(
        question=f"How well would a model foresee {words.endpoint}?",
        answer=headline.answer,
        numbers=[KeyNumber(label, each.text(shown, INTERVAL)) for label, (each, shown) in headline.figures.items()],
        summary=summary,
        cautions=headline.cautions,
        outline=outline | {"Sites": lambda: _sites(comparison)},
        methods=[_statistics(comparison, horizon)],
        limitations=[*notes, _CENSORING if words.endpoint == "death" else f"{_CENSORING} {_OTHER_DEATHS}"],
        checklist={
            "12e": "Concordance and, within the follow-up, time-dependent AUC, the Brier score and calibration curves.",
            "15": output,
        },
    )


def _horizon(result: StudyResult, reading: Reading) -> float | None:
    return result.prognosis().nearest_horizon(reading.horizon)


def _groups(comparison: PrognosisComparison, horizon: float) -> Figure:
    groups = good_and_bad(comparison, comparison.main, horizon)
    caption = f"What happened to the groups of {comparison.main}: Kaplan–Meier curves with 95% bands."
    caption += f" {wording.log_rank(groups)} {wording.endpoint_note(comparison.words)}"
    return Figure("good-and-bad", caption, figures.groups_figure(comparison, groups).update_layout(height=380))


def _ranking(comparison: PrognosisComparison, horizon: float | None) -> list[Block]:
    measured = comparison.metrics(horizon)
    explained = [f"{wording.metric_label(name)}: {wording.metric_help(name)}" for name in measured["metric"].unique()]
    blocks: list[Block] = [Table(" ".join(["With 95% intervals.", *explained]), tables.metrics_table(measured))]
    if len(comparison.models) > 1:
        blocks.append(Bullets(wording.verdicts(comparison, comparison.main)))
        blocks.append(Table("Paired differences in concordance, with 95% intervals.", pairs_table(comparison.pairs())))
    titles = {"auc": "Time-dependent AUC", **({"brier": "The Brier score"} if comparison.curves else {})}
    for metric, title in titles.items() if horizon else ():
        caption = f"{title} for {comparison.words.endpoint}, with the 95% band of {comparison.main}."
        blocks.append(Figure(f"{metric}-by-year", caption, figures.over_time_figure(comparison, metric)))
    return blocks


def _curves(comparison: PrognosisComparison, horizon: float) -> list[Block]:
    main, endpoint = comparison.main, wording.endpoint_note(comparison.words)
    return [
        Table(
            "Each model's good and bad prognosis, with 95% intervals.",
            tables.outcomes_table(groups_table(comparison, horizon), comparison.words),
        ),
        Figure(
            "predicted-curves",
            f"Each model's mean curve, beside the Kaplan–Meier curve of all patients and its 95% band. {endpoint}",
            figures.predicted_figure(comparison),
        ),
        Figure(
            "thirds-of-risk",
            f"What {main} predicted for each third of its scores (circles), and what happened (lines). {endpoint}",
            figures.thirds_figure(comparison, main),
        ),
        Table(
            f"The share {comparison.words.negative}, as {main} predicted it and as observed, with 95% intervals.",
            tables.predicted_table(curves_table(comparison), main, int(horizon)),
        ),
    ]


def _sites(comparison: PrognosisComparison) -> list[Block]:
    if not 1 < comparison.sites <= MAX_FOLDS:
        return []
    dataset = comparison.dataset
    shown, note = large_groups(comparison.by_site(), "site", dataset.cases["site"].loc[comparison.rows], dataset)
    return [Table(f"Concordance within each site, with 95% intervals.{note}", tables.sites_table(shown))]


def _statistics(comparison: PrognosisComparison, horizon: float | None) -> str:
    told = [
        wording.endpoint_note(comparison.words),
        _follow_up(comparison.follow_up),
        "Harrell's C was computed on the pooled held-out scores, and averaged over any repeats.",
    ]
    if horizon:
        told.append(
            f"At {years_text(horizon)}, Uno's C, the cumulative/dynamic AUC and Graf's Brier score were weighted by "
            "the inverse of the Kaplan–Meier chance of remaining uncensored. Observed curves are Kaplan–Meier's, with "
            f"log-log Greenwood intervals, and stop before fewer than {FEWEST_FOLLOWED} patients (or a tenth of them) "
            "remain. Groups were compared by the log-rank test."
        )
    told.append(
        "Standard errors are the infinitesimal jackknife's, by patient, and allow for the estimated weights. "
        "95% intervals are normal in the log odds."
    )
    if len(comparison.models) > 1:
        told.append("Paired differences were tested on the same patients, with Holm's adjustment within each metric.")
    return " ".join(filter(None, told))


def _follow_up(follow_up: FollowUp) -> str:
    followed = FollowUp(follow_up.time, ~follow_up.event)
    later = followed.times[followed.free(followed.times) <= 0.5]
    return f"The median follow-up was {years_text(later[0])}, by the reversed Kaplan–Meier curve." if len(later) else ""
