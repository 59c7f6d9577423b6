"""The results of a study with a binary outcome, as a report gives them."""

import pandas as pd

from biopsybench.evaluation.comparison import Comparison
from biopsybench.evaluation.labels import area_name, metric_help, metric_label, specificity_name
from biopsybench.evaluation.rule import Rule
from biopsybench.evaluation.subgroups import MOST_GROUPS, lesion_groups
from biopsybench.figures import tables
from biopsybench.figures.categories import category_rates_figure, grouped_figure
from biopsybench.figures.registry import draw_charts
from biopsybench.figures.roc import roc_figure
from biopsybench.figures.usefulness import outcomes_figure
from biopsybench.prose import COUNT, INTERVAL, SHARE
from biopsybench.reports import binary_methods
from biopsybench.reports.document import Block, Bullets, Figure, KeyNumber, Results, Table
from biopsybench.reports.privacy import large_groups
from biopsybench.reports.reading import Reading
from biopsybench.studies.results import StudyResult

ON_FIRST_PAGE = 6
WITH_BANDS = 3


def metrics(result: StudyResult, reading: Reading) -> pd.DataFrame:
    """Return `model`, `metric`, `value`, `lower` and `upper`: the numbers that a rerun must give again."""
    comparison, limits = result.comparison(reading.zero_positive), ["value", "lower", "upper"]
    decisions = comparison.decisions(reading.rule or result.rule)
    counts = [
        decisions[["model", name, f"{name}_lower", f"{name}_upper"]]
        .set_axis(["model", *limits], axis=1)
        .assign(metric=name)
        for name in ("spared", "missed")
    ]
    table = pd.concat([comparison.metrics(reading.sensitivities, reading.target), *counts], ignore_index=True)
    return table[["model", "metric", *limits]]


def results(result: StudyResult, reading: Reading) -> Results:
    comparison, rule = result.comparison(reading.zero_positive), reading.rule or result.rule
    words, headline, decisions = comparison.words, comparison.headline(rule), comparison.decisions(rule)
    leading = decisions[decisions["model"].isin([*comparison.models[:ON_FIRST_PAGE], comparison.reader])]
    overview = Figure(
        "spared-and-missed", "What each would spare and miss, with 95% intervals.", outcomes_figure(leading, words)
    )
    figures = (headline.spared, COUNT), (headline.missed, COUNT), (headline.risk, SHARE)
    numbers = [
        KeyNumber(label, estimate.text(shown, INTERVAL))
        for label, (estimate, shown) in zip(headline.labels, figures, strict=True)
    ]
    thresholds = binary_methods.thresholds(comparison, rule)
    downgrade = comparison.default_downgrade if reading.downgrade is None else reading.downgrade
    return Results(
        question=f"Would a model spare {words.procedures} without missing {words.positive_plural}?",
        answer=headline.answer,
        in_short=headline.in_short,
        numbers=numbers,
        summary=[" ".join(headline.sentences[1:]), overview],
        cautions=headline.cautions,
        outline={
            "Results": lambda: _ranking(comparison, rule, reading),
            f"Beside the {words.reader}": lambda: _beside_reader(comparison, rule, downgrade, reading.margin),
            "Calibration and usefulness": lambda: _usefulness(comparison),
            "Subgroups": lambda: _subgroups(result, comparison, rule),
        },
        methods=[thresholds, binary_methods.statistics(comparison, reading, downgrade)],
        limitations=comparison.notes(),
        checklist={
            "12e": "Discrimination, counts at a threshold and, for probabilities, calibration and net benefit.",
            "15": thresholds,
        },
    )


def _ranking(comparison: Comparison, rule: Rule, reading: Reading) -> list[Block]:
    words, (low, high) = comparison.words, reading.sensitivities
    points = comparison.reader_points() if comparison.reader else None
    band, marks = comparison.roc_band((comparison.main,)), comparison.decisions(rule)
    reader = f" Diamonds are the {words.reader}'s cut-offs, with 95% intervals." if comparison.reader else ""
    measured = comparison.metrics(reading.sensitivities, reading.target, assessed=True)
    names = ["auc", area_name(reading.sensitivities), specificity_name(reading.target)]
    explained = " ".join(f"{metric_label(name)}: {metric_help(name)}" for name in names)
    blocks: list[Block] = [
        Table("Each at its threshold, with 95% intervals.", tables.decisions_table(marks, words)),
        Figure(
            "roc",
            f"ROC curves, with the 95% band of {comparison.main}. Dots mark the thresholds, and the grey strip is "
            f"sensitivity from {low:.0%} to {high:.0%}.{reader}",
            roc_figure(comparison.roc(), words, points, band, marks, reading.sensitivities),
        ),
        Table(f"Discrimination, with 95% intervals. {explained}", tables.metrics_table(measured, names)),
    ]
    pairs = comparison.pairs(reading.sensitivities, reading.target)
    if len(pairs := pairs[pairs["metric"] == "auc"]):
        blocks.append(Bullets(comparison.verdicts("auc", reading.sensitivities, reading.target, comparison.main)))
        blocks.append(Table("Paired differences in AUC, with 95% intervals.", tables.pairs_table(pairs)))
    return blocks


def _beside_reader(comparison: Comparison, rule: Rule, downgrade: tuple[str, ...], margin: float) -> list[Block]:
    if not comparison.reader:
        return []
    words, main = comparison.words, comparison.main
    paired, rates = comparison.against_reader(rule, margin), comparison.category_rates()
    blocks: list[Block] = [
        " ".join(paired["sentence"][paired["model"] == main]),
        Table(f"Each model against the {words.reader}.", tables.against_reader_table(paired, words)),
    ]
    if downgrade:
        second = comparison.second_look(rule, downgrade, margin)
        blocks += [
            " ".join(second["sentence"][second["model"] == main]),
            Table(
                f"A second look: her decision stands, except that the model may downgrade category "
                f"{' or '.join(downgrade)}.",
                tables.against_reader_table(second, words, "With a second look"),
            ),
        ]
    by_category = comparison.birads(rule, ())
    within = by_category[by_category["reading"] == "within"].sort_values("category", kind="stable")
    headings = tables.count_headings(words)
    for measure, title in {"sensitivity": headings["tp"], "specificity": headings["tn"]}.items():
        drawn = grouped_figure(within, "category", measure, ("Category", f"{title} ({measure})"))
        blocks.append(Figure(f"{measure}-by-category", f"{title} within each category, with 95% intervals.", drawn))
    counts = tables.category_summary_table(within, main, comparison.assessment, words)
    observed = f"How often each category was {words.positive}, with 95% intervals."
    blocks += [
        Table(f"What {main} would spare and miss in each category, with 95% intervals.", counts),
        Figure("category-rates", observed, category_rates_figure(rates, words)),
        Table(f"{observed} {comparison.category_note()}", tables.category_rates_table(rates, words)),
    ]
    if comparison.schema.scale == "fnac":
        blocks.append(Table("Cytology audit.", tables.audit_table(comparison.cytology_audit())))
    return blocks


def _usefulness(comparison: Comparison) -> list[Block]:
    drawn = draw_charts(comparison, tuple(comparison.models[:WITH_BANDS]))
    figures = [Figure(each.name, f"{each.title}. {each.caption}", each.figure) for each in drawn]
    if not comparison.probabilities:
        return ["No score here is a probability, so there is no calibration or decision curve.", *figures]
    names = ["brier", "calibration_slope", "calibration_intercept", "net_benefit_at_0.1"]
    caption = "Calibration and net benefit, with 95% intervals. The ideal slope is 1, and the ideal intercept 0."
    return [Table(caption, tables.metrics_table(comparison.metrics(assessed=True), names)), *figures]


def _subgroups(result: StudyResult, comparison: Comparison, rule: Rule) -> list[Block]:
    """Report by site and by age, which need no choosing after the results are known."""
    dataset, main = result.dataset, comparison.main
    blocks: list[Block] = []
    for column in dataset.schema.columns:
        is_age = column.role == "input" and column.name.lower() == "age" and column.name != main
        if column.role == "site" or is_age:
            values = dataset.values(column)
            if column.kind == "number" or 1 < values.nunique() <= MOST_GROUPS:
                found = comparison.subgroups(values, rule)
                names, codes = lesion_groups(comparison, values)
                groups = pd.Series(names).take(codes[comparison.lesion_of_row]).set_axis(comparison.rows.index)
                shown, note = large_groups(found[found["model"] == main], "group", groups, dataset)
                cells = tables.counts_table(shown, comparison.words, "group", "Group").drop(columns="Model")
                caption = f"{main} by {column.name}, at its overall threshold, with 95% intervals.{note}"
                blocks += [Table(caption, cells)] * bool(len(cells))
    return blocks
