"""Whether acting on a model would do more good than harm, here and in another clinic."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biopsybench.errors import InputError
from biopsybench.evaluation import kernels
from biopsybench.evaluation.curves import stacked, with_limits
from biopsybench.evaluation.decisions import FLAGGED, Cells
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.intervals import percentile, ratio
from biopsybench.evaluation.memory import remembered
from biopsybench.evaluation.operating import decide
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.phrases import Phrases
from biopsybench.evaluation.rule import HEADLINE, Rule
from biopsybench.evaluation.scores import Scores
from biopsybench.evaluation.wording import called
from biopsybench.prose import INTERVAL, capital, number, percent

RISKS = np.arange(1, 61) / 100
_ODDS = RISKS / (1 - RISKS)


def decision_curve(panel: Panel, models: Sequence[str] | None = None, *, intervals: bool = True) -> pd.DataFrame:
    """Return the net benefit (Vickers and Elkin 2006) of each model, of the reader, and of treating all or none alike.

    Curves can be set side by side only on the same cases, so these are the lesions that all of them have scored.
    """
    chosen = [model for model in (panel.models if models is None else models) if model in panel.probabilities]
    names = [*chosen, *([panel.reader] if panel.reader else [])] or [panel.main]
    everyone, procedure = panel.scores(names[0], *names), Phrases.of(panel.words).procedure
    lines = [(model, "model", _benefit(panel.scores(model, *names), None, intervals)) for model in chosen]
    if panel.reader:
        cutoff = panel.assessment.rank(panel.assessment.cutoff)
        lines.append((panel.reader, "reader", _benefit(panel.scores(panel.reader, *names), cutoff, intervals)))
    all_flagged = _benefit(everyone, -np.inf, intervals)
    lines += [
        (f"{procedure} for all", "all", all_flagged),
        (f"{procedure} for none", "none", np.zeros_like(all_flagged)),
    ]
    parts = [
        pd.DataFrame(dict(zip(with_limits("net_benefit"), benefit, strict=True))).assign(
            model=name, kind=kind, threshold=RISKS, avoided=100 * (benefit[0] - all_flagged[0]) / _ODDS
        )
        for name, kind, benefit in lines
    ]
    return stacked(parts, ["model", "kind", "threshold", *with_limits("net_benefit"), "avoided"])


@remembered()
def _benefit(scores: Scores, cutoff: float | None, intervals: bool) -> np.ndarray:
    """Return the value and its limits at each of `RISKS`, flagging from that risk up or else from a fixed cut-off."""
    reached = RISKS.searchsorted(scores.values, "right") if cutoff is None else len(RISKS) * (scores.values >= cutoff)
    cells, one_fold = (2 * reached + scores.truth).astype(np.uint32), np.zeros(len(scores), np.uint32)

    def benefit(weights: np.ndarray) -> np.ndarray:
        counts, unused = np.zeros((len(weights), 2 * len(RISKS) + 2, 2), np.int64), np.zeros((len(weights), 1))
        for values, cell in zip(scores.values, cells, strict=True):
            kernels.tally(weights, scores.patients, one_fold, values, unused, cell, counts)
        flagged = counts.sum(axis=2).reshape(len(weights), -1, 2)[:, ::-1].cumsum(axis=1)[:, ::-1]
        return ratio(flagged[:, 1:, 1] - flagged[:, 1:, 0] * _ODDS, flagged[:, :1].sum(axis=2))

    value = benefit(scores.draws.ones)
    return np.vstack([value, *percentile(scores.draws.unstratified().map(benefit) if intervals else value[:0])])


def at_prevalence(panel: Panel, prevalence: float, rule: Rule = HEADLINE, *, intervals: bool = True) -> pd.DataFrame:
    """Return the predictive values where this share of lesions is positive, and the counts among 1,000 of them.

    It assumes that sensitivity and specificity carry over, which a different mix of cases can undo.
    """
    if not 0 < prevalence < 1:
        raise InputError(f"The prevalence must lie between 0 and 1, not {prevalence:g}. Write 5% as 0.05.")
    rows = []
    for name in panel.names:
        made = decide(panel, name, rule)
        missed, cleared = (made.rate(each, Cells.of(), intervals) for each in ("missed", "specificity"))
        ppv = made.chance("ppv", FLAGGED, prevalence, intervals)
        risk = made.chance("risk", 1 - FLAGGED, prevalence, intervals)
        row = {"model": name, "prevalence": prevalence, **ppv.columns(), **risk.complement("npv").columns()}
        per_1000 = missed.times(1000 * prevalence), cleared.times(1000 * (1 - prevalence), "spared")
        row |= risk.columns() | per_1000[0].columns() | per_1000[1].columns()
        row["flagged"] = 1000 - sum(each.value for each in per_1000)
        rows.append(row | {"sentence": _sentence(panel, name, prevalence, *per_1000, ppv, risk)})
    return pd.DataFrame(rows)


def _sentence(
    panel: Panel, name: str, prevalence: float, missed: Estimate, spared: Estimate, ppv: Estimate, risk: Estimate
) -> str:
    words, phrases, who = panel.words, Phrases.of(panel.words), called(panel, name)
    if not (missed.defined and spared.defined):
        return f"Nothing can be said of {who} at another prevalence: that needs cases of both outcomes."
    sentence = (
        f"Among 1,000 {words.units} of which {percent(prevalence)} {phrases.were_positive}, {who} would "
        f"{phrases.avoid} about {number(spared.value)} {phrases.negatives}{spared.brackets(',.0f', INTERVAL)} and miss "
        f"{number(missed.value)} of {number(1000 * prevalence)} {words.positive_plural}{missed.brackets(',.1f')}."
    )
    groups = (ppv, "flagged"), (risk, phrases.spared)
    shares = [f"{each.text('.1%')} of those {group}" for each, group in groups if each.defined]
    return f"{sentence} {capital(words.positive_plural)} would make up {' and '.join(shares)}."
