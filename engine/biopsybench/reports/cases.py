"""Who was in a study: the flow of cases, their characteristics and, if asked for, their rows."""

from collections import Counter

import pandas as pd

from biopsybench.errors import InputError
from biopsybench.figures.flow import Stage, flow_figure
from biopsybench.prose import capital, counted
from biopsybench.reports.document import Block, Bullets, Figure, Table
from biopsybench.reports.privacy import rare_levels
from biopsybench.studies.results import StudyResult
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.findings import FEWEST_NAMED
from biopsybench.tables.schema import Column
from biopsybench.tables.summary import headline

MOST_INPUTS = 60
MOST_LEVELS = 12
MOST_ROWS = 5000


def describe_cases(result: StudyResult, zero_positive: bool, with_rows: bool) -> list[Block]:
    dataset = result.dataset
    caption = f"Characteristics of the {dataset.schema.words.units}, each counted once."
    if (inputs := len(dataset.with_role("input"))) > MOST_INPUTS:
        caption += f" These are the first {MOST_INPUTS} of {inputs:,} inputs."
    blocks: list[Block] = [
        Figure("flow-of-cases", "The flow of cases.", flow_figure(flow(result, zero_positive))),
        Table(caption, characteristics(dataset)),
    ]
    findings = [each for each in dataset.schema.findings if not each.excluded]
    # A finding about single rows may quote their cells.
    checks = [each.message for each in findings if with_rows or not each.rows]
    if hidden := len(findings) - len(checks):
        checks.append(f"Left out for privacy: {counted(hidden, 'finding')} about single rows.")
    return [*blocks, "Found in reading the file:", Bullets(checks)] if checks else blocks


def lesion_outcomes(dataset: Dataset) -> pd.Series:
    """Tell, by each lesion's code, whether any of its rows is positive."""
    return pd.Series(dataset.positive).groupby(dataset.lesions).any()


def flow(result: StudyResult, zero_positive: bool = False) -> list[Stage]:
    dataset, words = result.dataset, result.dataset.schema.words
    exclusions: Counter[str] = Counter()
    for count, reason in filter(None, (finding.excluded for finding in dataset.schema.findings)):
        exclusions[reason] += count
    stages = [
        Stage(f"{len(dataset.cells) + exclusions.total():,} rows in the file"),
        Stage(
            headline(dataset).removesuffix("."),
            [f"{count:,} left out with {reason}" for reason, count in exclusions.items()],
        ),
    ]
    if not result.labels:
        return stages
    every = lesion_outcomes(dataset)
    scored = every[every.index.isin(dataset.cases.loc[result.predictions["row"].unique(), "lesion"])]
    kind, unscored = result.study.split.kind, len(every) - len(scored)
    how = {"outside": "had a score made elsewhere", "validation": "were scored by the frozen model"}
    why = {
        "holdout": "served only for training",
        "date": "were earlier or undated",
        "site": "had no site",
        "validation": "were of patients that the model had learned from",
    }
    positives = f"{int(scored.sum()):,} {words.positive}"
    stages.append(
        Stage(
            f"{len(scored):,} {words.units} ({positives}) {how.get(kind, 'were scored by models that never saw them')}",
            [f"{unscored:,} {why.get(kind, 'had no score')}"] * bool(unscored),
        )
    )
    if dataset.outcome_kind == "binary" and (comparison := result.comparison(zero_positive)).reader:
        compared = f"{len(comparison.scores(comparison.main, assessed=True)):,} {words.units}"
        ungraded = [f"{comparison.left_out:,} had no graded assessment"] * bool(comparison.left_out)
        stages.append(Stage(f"{compared} in the comparison with the {words.reader}", ungraded))
    return stages


def characteristics(dataset: Dataset) -> pd.DataFrame:
    """Return the usual first table of a paper, counting each lesion once."""
    positive, words = lesion_outcomes(dataset), dataset.schema.words
    groups = {
        "All": positive.index,
        words.negative: positive.index[~positive],
        words.positive: positive.index[positive],
    }
    columns = [*dataset.with_role("input")[:MOST_INPUTS]]
    columns += [each for each in dataset.schema.columns if each.role in ("assessment", "site", "time")]
    lines = []
    for column in {each.name: each for each in columns}.values():
        lines += _lines(dataset, column, list(groups.values()))
    headings = [f"{capital(name)} (n = {len(rows):,})" for name, rows in groups.items()]
    return pd.DataFrame(lines, columns=["Characteristic", "Value", *headings])


def _lines(dataset: Dataset, column: Column, groups: list[pd.Index]) -> list[list[str]]:
    def share(label: str, chosen: pd.Series) -> list[str]:
        return [label, *(f"{chosen[rows].sum():,} ({chosen[rows].mean():.1%})" if len(rows) else "" for rows in groups)]

    # As in the results, a lesion has the highest of its rows' assessments, and otherwise the first known value.
    by_lesion = dataset.values(column).groupby(dataset.lesions)
    values = by_lesion.max() if column.role == "assessment" else by_lesion.first()
    if column.kind == "number":
        lines = [["median (quartiles)", *(_quartiles(values[rows].dropna()) for rows in groups)]]
    else:
        counts = values.value_counts().drop(rare_levels(dataset, column))
        common = (
            counts[counts > 0] if column.kind == "ordinal" else counts[counts >= FEWEST_NAMED][:MOST_LEVELS]
        ).index
        lines = [share(level, values == level) for level in values.cat.categories if level in common]
        if (others := values.notna() & ~values.isin(common)).any():
            lines.append(share("rarer values", others))
    if values.isna().any():
        lines.append(share("not graded" if column.role == "assessment" else "missing", values.isna()))
    name = f"{column.name} ({column.unit})" if column.unit else column.name
    return [["" if place else name, *line] for place, line in enumerate(lines)]


def _quartiles(values: pd.Series) -> str:
    if len(values) < FEWEST_NAMED:
        # They would be single patients' values.
        return "too few" if len(values) else ""
    low, middle, high = (
        f"{each:,.0f}" if abs(each) >= 1000 else f"{each:.3g}" for each in values.quantile([0.25, 0.5, 0.75])
    )
    return f"{middle} ({low} to {high})"


def every_row(result: StudyResult) -> Table:
    dataset = result.dataset
    if len(dataset.cells) > MOST_ROWS:
        raise InputError(
            f"A report can list at most {MOST_ROWS:,} rows, and these data have {len(dataset.cells):,}. "
            "Leave the rows out, and download the predictions from Compare."
        )
    roles = ("patient", "lesion", "outcome", "time", "assessment")
    cells = dataset.cells[[column.name for column in dataset.schema.columns if column.role in roles]]
    scores = result.predictions.groupby(["row", "model"])["score"].mean().unstack()
    shown = scores.reindex(index=cells.index, columns=result.labels).map("{:.3f}".format, na_action="ignore")
    table = pd.concat([cells, shown.add_prefix("Score of ")], axis=1).fillna("")
    table = table.reset_index(names="Row", allow_duplicates=True)
    return Table("Each row of the file, with its held-out scores (means over repeats).", table.astype(str))
