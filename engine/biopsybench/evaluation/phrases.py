"""What a decision is called, in a dataset's own words, on every page, figure and report."""

from typing import NamedTuple

from biopsybench.prose import capital
from biopsybench.tables.schema import Words


class Phrases(NamedTuple):
    """What it means to be cleared. Usually a procedure is avoided, but an outcome such as recurrence has none."""

    negative: str
    negatives: str
    avoid: str
    avoided: str
    spared: str
    were_positive: str
    procedure: str

    @classmethod
    def of(cls, words: Words) -> "Phrases":
        units = words.unit, words.units
        if words.endpoint:
            one, several = (f"{each} without {words.endpoint}" for each in units)
            return cls(one, several, "clear", "cleared", "cleared", f"went on to {words.endpoint}", "treatment")
        one, several = (f"{words.negative} {each}" for each in units)
        avoid, avoided = (f"{verb} {words.procedure} for" for verb in ("avoid", "avoided"))
        return cls(one, several, avoid, avoided, "spared", f"were {words.positive}", words.procedure)


class Headings(NamedTuple):
    """The captions of the three figures of an answer."""

    spared: str
    missed: str
    risk: str

    @classmethod
    def of(cls, words: Words) -> "Headings":
        phrases, positives = Phrases.of(words), capital(words.positive_plural)
        negatives = phrases.negatives if words.endpoint else f"{words.negative} {words.procedures}"
        spared = phrases.spared
        return cls(f"{capital(negatives)} {spared}", f"{positives} missed", f"{positives} among the {spared}")
