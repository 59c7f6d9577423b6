"""The reader's scale: BI-RADS for a radiologist, C1 to C5 for a cytologist."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

INCOMPLETE = "0"
_FIRST_POSITIVE = {"birads": "4", "fnac": "C3"}
_USUALLY_DOWNGRADED = ("4", "4A", "4B", "C3")
_NEVER_DOWNGRADED = (INCOMPLETE, "4C", "5", "C5")
# The chance of malignancy that BI-RADS gives each category. Its "about 0" for 1 and 2 is taken as 0.
EXPECTED = {
    "1": (0.0, 0.0),
    "2": (0.0, 0.0),
    "3": (0.0, 0.02),
    "4": (0.02, 0.95),
    "4A": (0.02, 0.1),
    "4B": (0.1, 0.5),
    "4C": (0.5, 0.95),
    "5": (0.95, 1.0),
}


@dataclass(frozen=True, eq=False)
class Assessment:
    """The reader's opinion of each lesion."""

    categories: tuple[str, ...]
    """Those that occur, from least to most suspicious."""
    codes: np.ndarray
    """Each lesion's place in `categories`, or -1 where she gave no opinion."""
    incomplete: np.ndarray
    """The lesions whose only entry is BI-RADS 0, or C1."""
    cutoff: str
    """The lowest category that she sends on."""

    def rank(self, category: str) -> float:
        """Return a category as a score. Category 0, where it counts, has that of her cut-off."""
        return category_score(self.cutoff if category == INCOMPLETE else category)

    @property
    def ranks(self) -> np.ndarray:
        return np.array([self.rank(category) for category in self.categories])

    @property
    def cutoffs(self) -> tuple[str, ...]:
        """The categories from which she could flag. Category 0, where it counts, goes with her usual one."""
        return tuple(dict.fromkeys(self.cutoff if each == INCOMPLETE else each for each in self.categories))

    @property
    def flagged(self) -> np.ndarray:
        """Whether she sends on each category."""
        return self.ranks >= self.rank(self.cutoff)

    @property
    def downgradable(self) -> tuple[str, ...]:
        sent_on = (category for category, flagged in zip(self.categories, self.flagged, strict=True) if flagged)
        return tuple(category for category in sent_on if category not in _NEVER_DOWNGRADED)

    @property
    def default_downgrade(self) -> tuple[str, ...]:
        return tuple(category for category in self.categories if category in _USUALLY_DOWNGRADED)


def read_assessment(rows: pd.DataFrame, lesions: np.ndarray, scale: str, zero_positive: bool) -> Assessment:
    """Give each lesion the highest category among its rows."""
    given, lowest = rows["assessment"].cat.remove_unused_categories(), _FIRST_POSITIVE[scale]
    ordered = sorted(given.cat.categories, key=category_score)
    cleared = [category for category in ordered if category_score(category) < category_score(lowest)]
    sent_on = ordered[len(cleared) :]
    cutoff = sent_on[0] if sent_on and int(category_score(sent_on[0])) == category_score(lowest) else lowest
    incomplete = rows["incomplete"].to_numpy(bool)
    zero = [INCOMPLETE] if zero_positive and scale == "birads" and incomplete.any() else []
    categories = (*cleared, *zero, *sent_on)
    row_codes = given.cat.set_categories(categories).cat.codes.to_numpy(int)
    codes = np.full(lesions.max() + 1, -1)
    np.maximum.at(codes, lesions, np.where(incomplete & bool(zero), len(cleared), row_codes))
    # A category may belong only to a view of a lesion whose other view has a higher one.
    used = np.unique(codes[codes >= 0])
    categories, codes = tuple(categories[code] for code in used), np.where(codes < 0, -1, used.searchsorted(codes))
    return Assessment(categories, codes.astype(np.int8), (np.bincount(lesions, incomplete) > 0) & (codes < 0), cutoff)


def category_score(category: str) -> float:
    """Return 4 for "4" or "C4", and 4.1 to 4.3 for "4A" to "4C"."""
    written = category.removeprefix("C")
    return int(written[0]) + ("", "A", "B", "C").index(written[1:]) / 10
