"""A comparison's tables as people read them: plain headings, and estimates with intervals. Cells are raw text."""

from math import isnan

import pandas as pd

from biopsybench.evaluation.categories import Assessment
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.labels import metric_label
from biopsybench.evaluation.phrases import Headings, Phrases
from biopsybench.prose import COUNT, DECIMAL, SHARE, capital, p_number
from biopsybench.tables.schema import Words


def estimates(table: pd.DataFrame, name: str, shown: str) -> list[str]:
    """Format the column `name` with its limits, which are `name_lower` and `name_upper`, or `lower` and `upper`."""
    limits = [f"{name}_lower", f"{name}_upper"] if f"{name}_lower" in table else ["lower", "upper"]
    columns = (table[each].to_numpy(float) for each in (name, *limits))
    return [Estimate(name, *values).text(shown) for values in zip(*columns, strict=True)]


def p_values(values: pd.Series) -> list[str]:
    return ["" if isnan(value) else p_number(value) for value in values]


def count_headings(words: Words) -> dict[str, str]:
    positives, negative = capital(words.positive_plural), capital(words.negative)
    return {
        "tp": f"{positives} found",
        "fn": f"{positives} missed",
        "tn": f"{negative} {Phrases.of(words).spared}",
        "fp": f"{negative} flagged",
    }


def decisions_table(decisions: pd.DataFrame, words: Words) -> pd.DataFrame:
    """Where some have no score for some cases, the counts cannot be read without each one's total."""
    totals, headings = [f"{n:,.0f}" for n in decisions.get("n", ())], Headings.of(words)
    return pd.DataFrame(
        {
            "Model": decisions["model"].tolist(),
            **({f"{capital(words.units)} scored": totals} if len(set(totals)) > 1 else {}),
            headings.spared: estimates(decisions, "spared", COUNT),
            headings.missed: estimates(decisions, "missed", COUNT),
            headings.risk: estimates(decisions, "risk", SHARE),
            "Sensitivity": estimates(decisions, "sensitivity", SHARE),
            "Specificity": estimates(decisions, "specificity", SHARE),
        }
    )


def metrics_table(metrics: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Return a row per model and a column per named metric. With repeats, their range follows the interval."""
    cells = {}
    for row, text in zip(metrics.itertuples(), estimates(metrics, "value", DECIMAL), strict=True):
        spread = f"; repeats {row.repeat_min:.3f} to {row.repeat_max:.3f}" if row.repeat_max > row.repeat_min else ""
        # Nothing between the reader's categories is a reading of hers.
        cells[row.model, row.metric] = "not one of her readings" if row.interpolated else text + spread
    models = [model for model in metrics["model"].unique() if any((model, name) in cells for name in names)]
    columns = {metric_label(name): [cells.get((model, name), "") for model in models] for name in names}
    return pd.DataFrame({"Model": models, **columns})


def pairs_table(pairs: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Pair": (pairs["model_a"] + " − " + pairs["model_b"]).tolist(),
            "Difference": estimates(pairs, "difference", "+.3f"),
            "p": p_values(pairs["p_value"]),
            "p, Holm-adjusted": p_values(pairs["p_adjusted"]),
            "Cases": [f"{n:,.0f}" for n in pairs["n"]],
        }
    )


def counts_table(table: pd.DataFrame, words: Words, group: str, heading: str) -> pd.DataFrame:
    """Lay out `Comparison.birads` or `.subgroups`, row for row."""
    shown = {heading: table[group].astype(str).tolist(), "Model": table["model"].tolist()}
    shown |= {title: [_count(each) for each in table[cell]] for cell, title in count_headings(words).items()}
    shown |= {
        "Sensitivity": estimates(table, "sensitivity", SHARE),
        "Specificity": estimates(table, "specificity", SHARE),
    }
    return pd.DataFrame(shown | ({"AUC": estimates(table, "auc", DECIMAL)} if "auc" in table else {}))


def category_summary_table(birads: pd.DataFrame, model: str, assessment: Assessment, words: Words) -> pd.DataFrame:
    """Lay out one model's "within" rows of `Comparison.birads` as counts, beside what the reader does with each."""
    within = birads[(birads["model"] == model) & (birads["reading"] == "within")]
    flagged = dict(zip(assessment.categories, assessment.flagged, strict=True))

    def out_of(count: float, total: float, lower: float, upper: float) -> str:
        limits = Estimate("", count, lower * total, upper * total).brackets(COUNT)
        return f"{_count(count)} of {total:,.0f}{limits}" if total else "none in it"

    rows, headings, procedure = list(within.itertuples()), Headings.of(words), Phrases.of(words).procedure
    return pd.DataFrame(
        {
            "Category": [row.category for row in rows],
            f"The {words.reader}": [procedure if flagged[row.category] else f"no {procedure}" for row in rows],
            headings.spared: [
                out_of(row.tn, row.tn + row.fp, row.specificity_lower, row.specificity_upper) for row in rows
            ],
            headings.missed: [
                out_of(row.fn, row.tp + row.fn, 1 - row.sensitivity_upper, 1 - row.sensitivity_lower) for row in rows
            ],
        }
    )


def against_reader_table(table: pd.DataFrame, words: Words, heading: str = "Model's") -> pd.DataFrame:
    """Lay out `Comparison.against_reader` or `.second_look`."""
    return pd.DataFrame(
        {
            "Model": table["model"].tolist(),
            "Measure": table["measure"].tolist(),
            heading: [f"{value:.1%}" for value in table["model_value"]],
            f"{capital(words.reader)}'s": [f"{value:.1%}" for value in table["reader_value"]],
            "Difference, in points": estimates(100 * table[["difference", "lower", "upper"]], "difference", "+.1f"),
            "p, Holm-adjusted": p_values(table["p_adjusted"]),
            "Non-inferior": [
                "" if isnan(lower) else "yes" if shown else "not proven"
                for lower, shown in zip(table["lower"], table["non_inferior"], strict=True)
            ],
        }
    )


def reclassification_headings(words: Words) -> dict[str, str]:
    return {
        "both": "Both flag",
        "model_only": "Model alone",
        "reader_only": f"{capital(words.reader)} alone",
        "neither": "Neither",
    }


def reclassification_table(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    counts = {title: [_count(each) for each in table[name]] for name, title in reclassification_headings(words).items()}
    net = estimates(table, "net", "+.1%")
    return pd.DataFrame({"Outcome": table["outcome"].tolist(), **counts, "Net moved the right way": net})


def category_rates_table(rates: pd.DataFrame, words: Words) -> pd.DataFrame:
    shown = {
        "Category": rates["category"].astype(str).tolist(),
        capital(words.units): [_count(each) for each in rates["n"]],
        capital(words.positive_plural): [_count(each) for each in rates["positives"]],
        "Observed": estimates(rates, "rate", SHARE),
    }
    if rates["expected_upper"].notna().any():
        ranges = zip(rates["expected_lower"], rates["expected_upper"], strict=True)
        shown["Expected by BI-RADS"] = [
            f"{low:.0%} to {high:.0%}" if high >= 0.01 else "about 0%" for low, high in ranges
        ]
        shown["Against that"] = rates["verdict"].tolist()
    return pd.DataFrame(shown)


def audit_table(audit: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Measure": audit["measure"].tolist(),
            "What it counts": audit["definition"].tolist(),
            "Cases": [f"{count:,.0f} of {n:,.0f}" for count, n in zip(audit["count"], audit["n"], strict=True)],
            "Rate": estimates(audit, "value", SHARE),
        }
    )


def prevalence_table(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    headings = Headings.of(words)
    return pd.DataFrame(
        {
            "Model": table["model"].tolist(),
            f"{headings.spared}, per 1,000": estimates(table, "spared", COUNT),
            f"{headings.missed}, per 1,000": estimates(table, "missed", ",.1f"),
            "PPV": estimates(table, "ppv", SHARE),
            "NPV": estimates(table, "npv", ".2%"),
        }
    )


def _count(value: float) -> str:
    # A mean over repeats need not be whole.
    return f"{value:,.1f}".removesuffix(".0")
