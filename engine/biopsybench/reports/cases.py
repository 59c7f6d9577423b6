"""Who was in a study: the flow of cases, and their characteristics."""

from collections import Counter

import pandas as pd

from biopsybench.figures.flow import Stage
from biopsybench.prose import capital
from biopsybench.studies.results import StudyResult
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.findings import FEWEST_NAMED
from biopsybench.tables.schema import Column
from biopsybench.tables.summary import headline

MOST_INPUTS = 60
MOST_LEVELS = 12


def lesions(dataset: Dataset) -> pd.DataFrame:
    """Return each lesion's first row, with `positive` true if any of its rows is."""
    cases = dataset.cases.assign(positive=dataset.positive)
    return cases.assign(positive=cases.groupby("lesion")["positive"].transform("any")).drop_duplicates("lesion")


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
    every = lesions(dataset)
    scored = every[every["lesion"].isin(dataset.cases.loc[result.predictions["row"].unique(), "lesion"])]
    kind, unscored = result.study.split.kind, len(every) - len(scored)
    how = {"outside": "had a score made elsewhere", "validation": "were scored by the frozen model"}
    why = {
        "holdout": "served only for training",
        "date": "were earlier or undated",
        "site": "had no site",
        "validation": "were of patients that the model had learned from",
    }
    positives = f"{int(scored['positive'].sum()):,} {words.positive}"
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
    positive, words = lesions(dataset)["positive"], dataset.schema.words
    groups = {
        "All": positive.index,
        words.negative: positive.index[~positive],
        words.positive: positive.index[positive],
    }
    columns = [*dataset.with_role("input")[:MOST_INPUTS]]
    columns += [each for each in dataset.schema.columns if each.role in ("assessment", "site", "time")]
    lines = []
    for column in {each.name: each for each in columns}.values():
        lines += _lines(column, dataset.values(column).loc[positive.index], list(groups.values()))
    headings = [f"{capital(name)} (n = {len(rows):,})" for name, rows in groups.items()]
    return pd.DataFrame(lines, columns=["Characteristic", "Value", *headings])


def _lines(column: Column, values: pd.Series, groups: list[pd.Index]) -> list[list[str]]:
    def counted(label: str, chosen: pd.Series) -> list[str]:
        return [label, *(f"{chosen[rows].sum():,} ({chosen[rows].mean():.0%})" if len(rows) else "" for rows in groups)]

    if column.kind == "number":
        lines = [["median (quartiles)", *(_quartiles(values[rows].dropna()) for rows in groups)]]
    else:
        counts = values.value_counts()
        common = counts[counts > 0] if column.kind == "ordinal" else counts[counts >= FEWEST_NAMED][:MOST_LEVELS]
        lines = [counted(level, values == level) for level in values.cat.categories if level in common.index]
        if (others := values.notna() & ~values.isin(common.index)).any():
            lines.append(counted("rarer values", others))
    if values.isna().any():
        lines.append(counted("not graded" if column.role == "assessment" else "missing", values.isna()))
    name = f"{column.name} ({column.unit})" if column.unit else column.name
    return [["" if place else name, *line] for place, line in enumerate(lines)]


def _quartiles(values: pd.Series) -> str:
    if values.empty:
        return ""
    low, middle, high = (
        f"{each:,.0f}" if abs(each) >= 1000 else f"{each:.3g}" for each in values.quantile([0.25, 0.5, 0.75])
    )
    return f"{middle} ({low} to {high})"
