"""The years at which every model gives its curve, and their columns in the predictions table."""

import numpy as np

YEARS = np.arange(1, 11)
COLUMNS = [f"event_free_{year}y" for year in YEARS]
USUAL_HORIZON = 5


def years_text(years: float) -> str:
    return "1 year" if years == 1 else f"{years:.3g} years"
