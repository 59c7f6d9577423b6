"""The answer: what a model would have spared and missed, in plain words."""

from dataclasses import dataclass
from math import ceil, isnan

from biopsybench.evaluation import notes
from biopsybench.evaluation.decisions import Cells, Decisions
from biopsybench.evaluation.estimate import Estimate
from biopsybench.evaluation.kernels import SLACK
from biopsybench.evaluation.operating import consequences, decide
from biopsybench.evaluation.panel import Panel
from biopsybench.evaluation.phrases import Headings, Phrases
from biopsybench.evaluation.reader import reader_cells
from biopsybench.evaluation.rule import HEADLINE, Rule
from biopsybench.evaluation.thresholds import Target
from biopsybench.evaluation.wording import called, opening
from biopsybench.prose import INTERVAL, capital, counted, number, percent

FOLLOW_UP_LIMIT = 0.02
FEWEST_CANCERS = 20
FEW_MISSES = 10


@dataclass(frozen=True)
class Headline:
    model: str
    in_short: str
    """The answer without its figures. It is empty for an outcome that has no accepted limit to be held to."""
    sentences: tuple[str, ...]
    cautions: tuple[str, ...]
    spared: Estimate
    missed: Estimate
    risk: Estimate
    """The share of cancers among all who were spared."""
    labels: Headings
    negatives: int
    positives: int
    target: float | None
    """The sensitivity aimed at, unless the threshold was stated."""

    @property
    def answer(self) -> str:
        return self.sentences[0]


def headline(panel: Panel, rule: Rule = HEADLINE, model: str | None = None, *, intervals: bool = True) -> Headline:
    model, words = model or panel.main, panel.words
    made = decide(panel, model, rule)
    spared, missed, risk = consequences(made, Cells.of(), intervals)
    target = 1 - made.threshold.misses if isinstance(made.threshold, Target) else None
    in_short = ""
    if not made.scores.has_both_classes:
        absent = words.negative if made.scores.positives else words.positive
        sentences = [
            f"There is no answer for {called(panel, model)}: it has no {absent} {words.units} to be judged on."
        ]
    else:
        sentences, gain = [_answer(panel, made, rule, spared, missed), _risk(panel, risk)], None
        if panel.reader and model != panel.reader:
            gain, loss = made.change(reader_cells(panel), Cells.of(), intervals)
            sentences += [_reader_alone(panel, model, intervals), _against_reader(panel, model, gain, loss)]
        if _has_limit(panel):
            in_short = _in_short(panel, rule, spared, missed, risk, gain)
    cautions = [*_threshold_cautions(panel, made, rule), *notes.reversed_score(panel, model)]
    cautions += [*notes.unscored(panel, model), *notes.left_out(panel), *notes.selection(panel)]
    figures, counts = (spared, missed, risk, Headings.of(words)), (made.scores.negatives, made.scores.positives)
    return Headline(model, in_short, tuple(sentences), tuple(cautions), *figures, *counts, target)


def _in_short(
    panel: Panel, rule: Rule, spared: Estimate, missed: Estimate, risk: Estimate, gain: Estimate | None
) -> str:
    """Claim only what a whole interval supports."""
    words, start = panel.words, "The short answer:"
    some = f"it {'would' if spared.lower >= 1 else 'may'} spare some {words.procedures}"
    if not spared.value:
        return f"{start} no. It would spare no {words.negative} {words.unit} a {words.procedure}."
    if isnan(risk.upper):
        return f"{start} it rests on the intervals, which are pending."
    if risk.lower > FOLLOW_UP_LIMIT:
        return f"{start} no. {capital(some)}, but too many of the spared were {words.positive}."
    no_gain = gain is not None and not gain.lower > 0
    if risk.upper > FOLLOW_UP_LIMIT or rule.exploratory:
        nor_more = f", or to spare more than the {words.reader}" * no_gain
        return f"{start} {some}, but it is not shown to be safe{nor_more}."
    # Where cancers are rare, few of the spared are malignant even when many are missed.
    cost = f"{number(missed.value)} of {counted(missed.n, words.positive_noun, words.positive_plural)}"
    said = f"{start} {some} within the limit for follow-up. It missed {cost}."
    return said + f" It is not shown to spare more than the {words.reader}." * no_gain


def _answer(panel: Panel, made: Decisions, rule: Rule, spared: Estimate, missed: Estimate) -> str:
    words, phrases, scores = panel.words, Phrases.of(panel.words), made.scores
    negatives = counted(scores.negatives, phrases.negative, phrases.negatives)
    positives = counted(scores.positives, words.positive_noun, words.positive_plural)
    return opening(
        panel,
        f"{_setting(panel, made, rule)}, {called(panel, scores.name)} would have {phrases.avoided} "
        f"{number(spared.value)} of {negatives}{spared.brackets(',.0f', INTERVAL)} and missed "
        f"{number(missed.value)} of {positives}{missed.brackets(',.0f')}.",
    )


def _setting(panel: Panel, made: Decisions, rule: Rule) -> str:
    if made.scores.name == panel.reader:
        return f"flagging category {panel.assessment.cutoff} and above"
    if not isinstance(made.threshold, Target):
        value = made.threshold.value
        shown = f"{100 * value:.3g}%" if made.scores.name in panel.probabilities else f"{value:.4g}"
        return f"at {'an exploratory' if rule.exploratory else 'the stated'} threshold of {shown}"
    sensitivity = percent(1 - made.threshold.misses)
    if made.threshold.reader_missed is not None:
        return f"at the {panel.words.reader}'s own sensitivity of {sensitivity}"
    return f"at a target sensitivity of {sensitivity}"


def _risk(panel: Panel, risk: Estimate) -> str:
    words, phrases = panel.words, Phrases.of(panel.words)
    if not risk.defined:
        return f"It would have {phrases.spared} no {words.unit} at all."
    sentence = f"Of every 100 {words.units} {phrases.spared}, {_in_100(risk, phrases)}."
    if not _has_limit(panel):
        return sentence
    limit = "the 2 in 100 that BI-RADS allows for follow-up"
    if words.reader != "radiologist":
        limit = "the 2 in 100 that is accepted for follow-up in breast imaging"
    if risk.value > FOLLOW_UP_LIMIT:
        return f"{sentence} That is over {limit}."
    if risk.upper > FOLLOW_UP_LIMIT:
        return f"{sentence} That is within {limit}, but the interval reaches over it."
    return f"{sentence} That is within {limit}."


def _in_100(risk: Estimate, phrases: Phrases) -> str:
    # Near the limit, whole numbers would make 2.3 read as 2 and yet be over 2.
    per_100 = risk.times(100)
    style = ".1f" if 0 < per_100.value < 3 else ".0f"
    amount = f"about {per_100.value:{style}}" if risk.value else "none"
    return f"{amount} {phrases.were_positive}{per_100.brackets(style)}"


def _has_limit(panel: Panel) -> bool:
    """The limit is about leaving a breast lesion unbiopsied. It says nothing of other outcomes, such as node status."""
    return panel.words.positive_noun == "cancer"


def _reader_alone(panel: Panel, model: str, intervals: bool) -> str:
    words, phrases = panel.words, Phrases.of(panel.words)
    # Her cut-off was fixed beforehand, and the model's threshold plays no part in her figures.
    spared, missed, risk = consequences(decide(panel, model, Rule(threshold=0)), reader_cells(panel), intervals)
    alone = (
        f"On the same {words.units}, the {words.reader}'s cut-off at category {panel.assessment.cutoff} would have "
        f"{phrases.spared} {number(spared.value)}{spared.brackets(',.0f')} and missed {number(missed.value)}"
        f"{missed.brackets(',.0f')}."
    )
    return f"{alone} Of every 100 {phrases.spared} that way, {_in_100(risk, phrases)}." if risk.defined else alone


def _against_reader(panel: Panel, model: str, gain: Estimate, loss: Estimate) -> str:
    return f"Against that cut-off, {model} {Phrases.of(panel.words).spared} {_change(gain)} and missed {_change(loss)}."


def _change(count: Estimate) -> str:
    def more(count: float) -> str:
        return f"{abs(count):,.0f} {'fewer' if round(count) < 0 else 'more'}"

    middle = more(count.value) if round(count.value) else "the same number"
    return middle + ("" if isnan(count.lower) else f" ({more(count.lower)} to {more(count.upper)})")


def _threshold_cautions(panel: Panel, made: Decisions, rule: Rule) -> list[str]:
    words, target = panel.words, made.threshold
    if not isinstance(target, Target):
        exploratory = rule.exploratory and made.scores.name != panel.reader
        return [
            "This threshold is exploratory: it was picked while looking at these results, so the figures flatter it. "
            "Test it on new cases."
        ] * exploratory
    have = counted(made.scores.positives, words.positive_noun, words.positive_plural)
    if not target.misses:
        return [
            f"There are too few {words.positive_plural} to place a threshold for 100% sensitivity with confidence: "
            f"it rests on the single lowest score among {have}."
        ]
    needed = max(FEWEST_CANCERS, ceil(round(1 / target.misses, 6)))
    if made.scores.positives >= needed:
        lowest = int(target.misses * made.scores.positives + SLACK) + 1
        return [
            f"At so high a sensitivity, the threshold rests on the {lowest} lowest-scoring {words.positive_plural}. "
            "The intervals allow for another series placing it elsewhere, which is why they are wide."
        ] * (lowest <= FEW_MISSES)
    return [
        f"There are too few {words.positive_plural} to place a threshold for {percent(1 - target.misses)} sensitivity: "
        f"{made.scores.positives:,}, where at least {needed:,} are needed. Take these figures as rough."
    ]
