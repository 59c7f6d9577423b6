"""Our figures with their intervals, beside the published ones."""

import pandas as pd
import plotly.graph_objects as go

from biopsybench.figures import marks, style

VARIANT_LOOKS = [(style.ACCENT, "circle"), ("#009E73", "square")]
VARIANT_GAP = 0.3


def reproduction_figure(table: pd.DataFrame, digits: str) -> go.Figure:
    """Draw one measure's rows of `Reproduction.table`: an approach to a line, and a mark for each variant."""
    approaches, variants = list(table["approach"].unique()), list(table["variant"].unique())
    table = table.assign(
        line=table["approach"].map(approaches.index), value_lower=table["lower"], value_upper=table["upper"]
    )
    drawn = style.figure(
        table["measure"].iloc[0], height=130 + 52 * len(approaches), showlegend=True, legend={"y": 1.05}
    )
    for place, (variant, (colour, symbol)) in enumerate(zip(variants, VARIANT_LOOKS, strict=False)):
        ours = table[table["variant"] == variant]
        drawn.add_scatter(
            x=ours["value"],
            y=ours["line"] + VARIANT_GAP * (place - (len(variants) - 1) / 2),
            name=variant,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            error_x=marks.whiskers(ours, "value", colour),
            hovertemplate=f"%{{x:{digits}}}",
        )
    published = table.dropna(subset="published").drop_duplicates("approach")
    drawn.add_scatter(
        x=published["published"],
        y=published["line"],
        name="Published",
        mode="markers",
        marker={"color": style.NEUTRAL, "symbol": "line-ns-open", "size": 26, "line": {"width": 3}},
        hovertemplate=f"%{{x:{digits}}}",
    )
    drawn.update_xaxes(tickformat=".0%" if digits.endswith("%") else ".2f")
    return drawn.update_yaxes(
        tickvals=list(range(len(approaches))), ticktext=approaches, range=[len(approaches) - 0.5, -0.5], showgrid=False
    )
