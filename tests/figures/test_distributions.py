from biopsybench.figures.distributions import distribution_data, distribution_figure
from tests.tables.made_up import column, dataset_with


def test_ages_are_counted_in_five_year_bins(mammographic):
    bars = distribution_data(mammographic, column(mammographic, "age")).set_index("label")
    late_sixties = mammographic.target[mammographic.inputs["age"].between(65, 69)]
    assert bars.loc["65 to 69", ["negative", "positive"]].tolist() == [(late_sixties == 0).sum(), late_sixties.sum()]
    assert bars[["negative", "positive"]].sum().tolist() == [427, 403]


def test_rare_categories_are_pooled_and_labels_stay_text():
    dataset = dataset_with({"tissue": [f"<b>{place}" for place in range(25)]}, 150)
    bars = distribution_data(dataset, column(dataset, "tissue"))
    assert (bars["label"].iloc[-1], bars[["negative", "positive"]].sum(axis=None)) == ("6 others", 150)
    assert "<b>" not in str(distribution_figure(dataset, column(dataset, "tissue")).to_dict())
