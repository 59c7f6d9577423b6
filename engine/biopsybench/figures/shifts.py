"""How far each input has moved from the training cases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import style
from biopsybench.figures.explanations import add_estimates
from biopsybench.frozen.shift import NOTABLE, Shift

MOST_DRAWN = 15


def shifts_figure(shifts: Sequence[Shift], model: str) -> go.Figure:
    shown = [each for each in shifts if each.difference is not None][:MOST_DRAWN]
    estimates = np.array([(each.difference, each.lower, each.upper) for each in shown], float).reshape(-1, 3)
    drawn = style.figure("New minus training, in standard deviations")
    add_estimates(drawn, [each.title for each in shown], estimates, style.colour(model), 0, ".2f")
    return drawn.add_vrect(-NOTABLE, NOTABLE, fillcolor=style.faint(style.NEUTRAL, 0.12), line_width=0, layer="below")


def shifts_table(shifts: Sequence[Shift]) -> pd.DataFrame:
    rows = [
        (
            each.title,
            each.before,
            each.after,
            "" if each.difference is None else f"{each.difference:+z.2f} ({each.lower:+.2f} to {each.upper:+.2f})",
            f"{each.missing_before:.0%}, now {each.missing_after:.0%}",
            f"{each.outside:,}",
        )
        for each in shifts
    ]
    return pd.DataFrame(rows, columns=["Input", "Training", "New cases", "Shift", "Missing", "Rows beyond training"])
