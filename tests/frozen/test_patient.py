import numpy as np
import pytest
from scipy.special import expit

from biopsybench.figures.patient import hundred_figure
from biopsybench.frozen.held_out import HeldOut
from biopsybench.frozen.patient import birads_band, drivers, grey_zone, unlike_training, what_if
from biopsybench.frozen.profile import case_table
from biopsybench.tables.examples import load_example
from tests.frozen.models import example_model

WORRYING = {"age": 67.0, "shape": "irregular", "margin": "spiculated", "density": "low"}


def case(model, **changes):
    return case_table(model.card.profiles, WORRYING | changes)


@pytest.mark.parametrize(
    ("risk", "band"), [(0, "3"), (0.02, "3"), (0.021, "4A"), (0.1, "4A"), (0.5, "4B"), (0.949, "4C"), (0.95, "5")]
)
def test_bands_have_the_edges_of_the_atlas(risk, band):
    assert birads_band(risk) == band


def test_drivers_are_the_shapley_values_of_a_sum():
    model = example_model()

    class Additive:
        card = model.card

        def risks(self, inputs):
            return (inputs["age"] / 200 + 0.3 * (inputs["shape"] == "irregular")).to_numpy()

    inputs = load_example("mammographic").inputs
    start, added = drivers(Additive(), case(model, density=None))
    assert list(added.index) == ["shape", "age", "margin"]
    expected = [0.3 * (inputs["shape"] != "irregular").mean(), (67 - inputs["age"].mean()) / 200, 0]
    assert added.tolist() == pytest.approx(expected, abs=0.003)
    assert start + added.sum() == pytest.approx(67 / 200 + 0.3)


def test_what_if_is_the_model_on_the_changed_case():
    model = example_model()
    age, shape, *_ = model.card.profiles
    assert what_if(model, case(model), shape)["round"] == pytest.approx(model.scores(case(model, shape="round"))[0])
    assert what_if(model, case(model), age)[67.0] == pytest.approx(model.scores(case(model))[0])


def test_she_is_unlike_the_training_cases_by_one_finding_or_by_their_combination():
    model = example_model()
    assert unlike_training(model, case(model)) == []
    assert unlike_training(model, case(model, age=7.0)) == ["Age is 7, and theirs ran from 18 to 96."]

    model = example_model("wdbc")
    typical = {each.name: each.typical[0] for each in model.card.profiles}
    assert unlike_training(model, case_table(model.card.profiles, typical)) == []
    assert unlike_training(model, case_table(model.card.profiles, {"mean radius": 25.0})) == []
    impossible = typical | {"mean radius": 27.0, "worst radius": 8.0}
    assert "Together" in unlike_training(model, case_table(model.card.profiles, impossible))[0]


def test_the_grey_zone_of_two_normal_curves():
    grid = np.linspace(-6, 6, 2001)
    curves = grid, -((grid + 0.5) ** 2) / 2, -((grid - 0.5) ** 2) / 2
    zone = grey_zone(HeldOut(groups=(), categories={}, curves=[each.tolist() for each in curves]))
    assert expit(zone) == pytest.approx([0.3, 0.7], abs=0.002)


@pytest.mark.parametrize("count", [0, 37, 100])
def test_a_hundred_figures_are_drawn(count):
    outlines = [np.isnan(trace.x).sum() / 2 for trace in hundred_figure(count, "ill", "well").data]
    assert outlines == [count, 100 - count]
