"""The models beside the reader, on the lesions that she assessed."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation import wording
from biopsybench.evaluation.decisions import FLAGGED, POSITIVE, Cells, Decisions, by_group
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import holm
from biopsybench.evaluation.labels import READINGS
from biopsybench.evaluation.operating import decide, rates
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.rule import HEADLINE, MARGIN, Rule, check_share

_PAIRED = ["model", "measure", "model_value", "reader_value", "difference", "lower", "upper", "p_value", "n"]


def reading_of(
    panel: Panel, name: str, rule: Rule, reading: str, category: str | None, downgrade: Sequence[str] | None = None
) -> tuple[Decisions, Cells]:
    """Return the decisions behind one row of `birads`, and which of them fall in each cell."""
    if reading not in READINGS:
        raise InputError(f"There is no reading '{reading}'. Choose among: {', '.join(READINGS)}.")
    if reading == "second_look":
        downgraded = _downgraded(panel, downgrade)
        return decide(panel, name, rule, downgraded), Cells.of(_after_second_look(panel, downgraded))
    made = decide(panel, name, rule)
    if category is None:
        return made, Cells.of()
    assessment = panel.assessment
    if category not in (*assessment.categories, *assessment.cutoffs):
        raise InputError(f"No case is in category {category}. Choose among: {', '.join(assessment.categories)}.")
    at_least = by_group(assessment.ranks >= assessment.rank(category))
    if reading == "cutoff":
        return made, Cells.of(at_least)
    within = by_group(np.array(assessment.categories) == category)
    return made, Cells.of(among=within if reading == "within" else at_least)


def birads(
    panel: Panel, rule: Rule = HEADLINE, downgrade: Sequence[str] | None = None, *, intervals: bool = True
) -> pd.DataFrame:
    """Return sensitivity and specificity by category, in each of `labels.READINGS`."""
    rows, downgraded = [], _downgraded(panel, downgrade)
    for name, reading, category in _readings(panel, bool(downgraded)):
        made, cells = reading_of(panel, name, rule, reading, category, downgraded)
        counts = made.counts(cells)
        last = {"n": counts.pop("n"), "downgraded": "+".join(downgraded) if reading == "second_look" else ""}
        first = {"model": name, "reading": reading, "category": category}
        rows.append(first | counts | rates(made, cells, intervals) | last)
    return pd.DataFrame(rows)


def _readings(panel: Panel, second_look: bool) -> Iterator[tuple[str, str, str]]:
    assessment = panel.assessment
    yield from ((str(panel.reader), "cutoff", category) for category in assessment.cutoffs)
    for model in panel.models:
        yield from ((model, "within", category) for category in assessment.categories)
        yield from ((model, "at_least", category) for category in assessment.cutoffs)
        if second_look:
            yield model, "second_look", assessment.cutoff


def reader_points(panel: Panel, *, intervals: bool = True) -> pd.DataFrame:
    """Return the reader at each of her cut-offs. These points are all there is of her: nothing lies between them."""
    rows, assessment = [], panel.assessment
    usual = next(
        (each for each in assessment.cutoffs if assessment.rank(each) >= assessment.rank(assessment.cutoff)), ""
    )
    for category in assessment.cutoffs:
        made, cells = reading_of(panel, str(panel.reader), HEADLINE, "cutoff", category)
        found = rates(made, cells, intervals, "sensitivity", "specificity", "ppv")
        rows.append({"category": category, "usual": category == usual, **found})
    return pd.DataFrame(rows)


def against_reader(
    panel: Panel, rule: Rule = HEADLINE, margin: float = MARGIN, *, intervals: bool = True
) -> pd.DataFrame:
    """Return each model's sensitivity and specificity less the reader's, with the verdict on non-inferiority."""
    made = {model: decide(panel, model, rule) for model in panel.models}
    return _paired(panel, made, FLAGGED, margin, intervals, second_look=False)


def second_look(
    panel: Panel,
    rule: Rule = HEADLINE,
    downgrade: Sequence[str] | None = None,
    margin: float = MARGIN,
    *,
    intervals: bool = True,
) -> pd.DataFrame:
    """Return the same for the reader with each model as her second look, less the reader alone."""
    downgraded = _downgraded(panel, downgrade)
    made = {model: decide(panel, model, rule, downgraded) for model in panel.models if downgraded}
    return _paired(panel, made, _after_second_look(panel, downgraded), margin, intervals, second_look=True)


def second_look_counts(
    panel: Panel, rule: Rule = HEADLINE, downgrade: Sequence[str] | None = None, *, intervals: bool = True
) -> tuple[Estimate, Estimate]:
    """Return how many more negatives she would spare, and positives miss, with the main model as her second look."""
    made, cells = reading_of(panel, panel.main, rule, "second_look", None, downgrade)
    return made.change(reader_cells(panel), cells, intervals)


def reader_cells(panel: Panel) -> Cells:
    return Cells.of(by_group(panel.assessment.flagged))


def _paired(
    panel: Panel, made: dict[str, Decisions], flagged: np.ndarray, margin: float, intervals: bool, second_look: bool
) -> pd.DataFrame:
    check_share(margin, "The margin")
    rows, cells, hers = [], Cells.of(flagged), reader_cells(panel)
    for model, decisions in made.items():
        for measure in ("sensitivity", "specificity"):
            (right, among), (she_is_right, _) = cells.fraction(measure), hers.fraction(measure)
            found, p_value = decisions.difference(right - she_is_right, among, intervals)
            values = (decisions.rate(measure, each, False).value for each in (cells, hers))
            rows.append((model, measure, *values, found.value, found.lower, found.upper, p_value, found.n))
    table = pd.DataFrame(rows, columns=_PAIRED)
    table.insert(8, "p_adjusted", table.groupby("measure")["p_value"].transform(holm))
    table["non_inferior"] = table["lower"] > -margin
    table["sentence"] = [wording.against_reader(panel, row, margin, second_look) for row in table.itertuples()]
    return table


def reclassification(
    panel: Panel, rule: Rule = HEADLINE, model: str | None = None, *, intervals: bool = True
) -> pd.DataFrame:
    """Return who flags each outcome's lesions, and the net share that the model moves the right way."""
    made, hers, rows = decide(panel, model or panel.main, rule), by_group(panel.assessment.flagged), []
    both, neither = FLAGGED * hers, (1 - FLAGGED) * (1 - hers)
    ways = {"both": both, "model_only": FLAGGED - both, "reader_only": hers - both, "neither": neither}
    for truth, word, among in ((1, panel.words.positive, POSITIVE), (0, panel.words.negative, 1 - POSITIVE)):
        net, _ = made.difference((FLAGGED - hers) * among * (2 * truth - 1), among, intervals)
        counts = {way: made.count(cell * among) for way, cell in ways.items()}
        rows.append({"outcome": word, "truth": truth, **counts, "n": net.n, **net.times(1, "net").columns()})
    return pd.DataFrame(rows)


def _downgraded(panel: Panel, downgrade: Sequence[str] | None) -> tuple[str, ...]:
    allowed = panel.assessment.downgradable
    if downgrade is None:
        return panel.default_downgrade
    if refused := [category for category in downgrade if category not in allowed]:
        remedy = f"Choose among: {', '.join(allowed)}." if allowed else "These cases have no category that it may."
        raise InputError(f"A model may not downgrade category {refused[0]}. {remedy}")
    return tuple(category for category in allowed if category in downgrade)


def _after_second_look(panel: Panel, downgraded: tuple[str, ...]) -> np.ndarray:
    hers, open_to_model = by_group(panel.assessment.flagged), by_group(np.isin(panel.categories, downgraded))
    return hers * np.where(open_to_model, FLAGGED, 1)
