import pandas as pd

from biopsybench.figures.tree import MOST_ROWS, screens, tree_figure
from biopsybench.models.c45 import C45Classifier
from biopsybench.tables.schema import Words


def test_the_screens_of_a_large_tree_show_every_case_in_exactly_one_leaf(mammographic):
    outline = C45Classifier(min_leaf=1).fit(mammographic.inputs, mammographic.target).outline()
    divided = screens(outline)
    leaves = [node for screen in divided.values() for node in screen if not outline[node].question]
    assert len(divided) > 1
    assert len(set(leaves)) == len(leaves)
    assert sum(outline[node].cases for node in leaves) == 830
    for screen in divided.values():
        boxes = tree_figure(outline, screen, Words()).layout.annotations
        assert len({(box.x, box.y) for box in boxes}) == len(screen)
        assert max(box.y for box in boxes) < MOST_ROWS


def test_a_users_words_stay_text_and_a_tree_without_questions_is_one_box():
    inputs = pd.DataFrame({"<i>": ["<a href>"] * 4 + ["b"] * 4})
    split, stump = (C45Classifier().fit(inputs, y).outline() for y in ([0] * 4 + [1] * 4, [0, 1] * 4))
    boxes = tree_figure(split, screens(split)[0], Words()).layout.annotations
    assert boxes[1].text == "<b>&lt;i&gt; is &lt;a href&gt;</b><br>0% of 4"
    (box,) = tree_figure(stump, screens(stump)[0], Words()).layout.annotations
    assert box.text == "<b>All cases</b><br>50% of 8"
