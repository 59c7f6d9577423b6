import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from biopsybench.figures import style
from biopsybench.figures.marks import line
from biopsybench.figures.printing import Picture
from biopsybench.figures.usefulness import outcomes_figure
from biopsybench.tables.schema import Words

NAME = "_<b>a</b> & $x^{$ %{y}"


@pytest.fixture
def curves():
    figure = style.figure("Across", "Up", height=200)
    for name, y in ((NAME, [0.1, 0.6, 0.9]), ("dgp", [0.2, 0.3, 0.4])):
        figure.add_trace(line(name, style.colour(name), pd.Series([0, 0.5, 1]), pd.Series(y), ""))
    return figure.update_yaxes(range=[0, 1], tickformat=".0%")


def test_lines_keep_their_points_colours_and_range(curves):
    (axes,) = Picture(curves).sheet.axes
    assert [list(each.get_ydata()) for each in axes.lines] == [[0.1, 0.6, 0.9], [0.2, 0.3, 0.4]]
    assert axes.lines[1].get_color() == style.colour("dgp") and axes.get_ylim() == (0, 1)


def test_the_files_suit_a_journal_and_names_stay_text(curves):
    texts = set(ElementTree.fromstring(Picture(curves).file("svg")).itertext())
    assert {NAME, "Across", "100%"} <= texts
    image = Image.open(io.BytesIO(Picture(curves).file("png")))
    assert image.info["dpi"][0] == pytest.approx(600, abs=0.1) and image.width / 600 * 25.4 == pytest.approx(
        170, abs=0.1
    )


def test_panels_keep_their_bars_in_order_with_their_intervals():
    columns = {"spared": [90, 30], "spared_lower": [50, 20], "spared_upper": [140, 45]}
    columns |= {"missed": [5, 4], "missed_lower": [1, 2], "missed_upper": [11, 9]}
    left, right = Picture(
        outcomes_figure(pd.DataFrame({"model": ["gp", "radiologist"], **columns}), Words())
    ).sheet.axes
    assert [bar.get_width() for bar in left.patches] == [90, 30] and left.yaxis_inverted()
    assert [label.get_text() for label in left.get_yticklabels()] == ["gp", "radiologist"]
    assert np.array(right.collections[0].get_segments())[:, :, 0].tolist() == [[1, 11], [2, 9]]
