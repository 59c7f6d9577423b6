import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from biopsybench.belief import sources, wording
from biopsybench.belief.agreement import agreements, kappa
from biopsybench.belief.files import shipped_network
from biopsybench.belief.learning import learn_matrices
from biopsybench.belief.reading import read_many
from biopsybench.belief.series import series_of
from biopsybench.belief.spreadsheet import read_series, template
from biopsybench.belief.teaching import bundled_exercises, partings
from biopsybench.errors import InputError
from biopsybench.figures.belief_distances import distance_counts
from biopsybench.models.belief_network import network_from
from biopsybench.tables.examples import example_path
from biopsybench.tables.export import to_csv
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table

HAMILTON = shipped_network()
MADE_UP = [each.reference for each in bundled_exercises()]


def series(text, network=HAMILTON):
    return read_series(read_table(text.encode(), "series.csv"), network)


def said(found):
    return " ".join(each.message for each in found.findings)


@pytest.mark.parametrize("name", ["hamilton", "wisconsin", "birads"])
def test_the_template_reads_back_whole(name):
    network = shipped_network(name)
    found = series(to_csv(template(network)).decode(), network)
    assert len(found.complete) == len(template(network))
    assert "only the template's made-up rows" in said(found)


def test_template_rows_left_above_real_cases_are_not_counted():
    text = to_csv(template(HAMILTON)).decode()
    found = series(text + text.splitlines()[1].replace("made-up example", "S1"))
    assert found.results["case"].tolist() == ["S1"]
    assert "template's rows are left out" in said(found)


@pytest.mark.parametrize("written", ["30 | 60 | 5", "30:60:5", '"[30, 60, 5]"', "30 60 5", '"0,3|0,6|0,05"'])
def test_likelihoods_as_people_write_them(written):
    found = series(f"Slide,Cellularity,Nucleoli,Biopsy\nA,MODERATE,{written},B\nB,low,None,M\n")
    assert found.results["malignant"].tolist() == pytest.approx([0.29760923330585326, 0.017 / 0.413])
    assert found.results["biopsy"].tolist() == ["benign", "malignant"]


def test_bad_cells_are_named_and_the_other_rows_kept():
    found = series(
        "case,cellularity,nucleoli,cohesian,category,biopsy\n"
        "a,low,none,poor,C2,benign\nb,lots,none,poor,C2,benign\nc,low,0|0|0,poor,C2,benign\n"
        "d,low,1|-2|3,poor,C2,benign\ne,high,,poor,C9,benign\nf,high,,poor,C5,perhaps\ng,low,none,poor,C1,malignant\n"
    )
    assert found.results["case"].tolist() == ["a", "e", "f", "g"]
    assert found.biopsied["case"].tolist() == ["a", "e"]
    for words in ["no outcome 'lots'", "See row 2", "all zero", "negative", "'C9'", "'perhaps'", "no clue 'cohesian'"]:
        assert words in said(found)
    assert found.bands_by("category").loc["C1 inadequate"].to_dict() == {
        **dict.fromkeys(["Benign", "Equivocal (B)", "Equivocal (M)", "Malignant"], 0),
        "No belief": 1,
    }
    assert found.complete.empty


def test_wisconsins_bare_nuclei_are_never_read_as_hamiltons():
    with pytest.raises(InputError, match="bare_nuclei has no outcome"):
        series("bare nuclei,class\n1,benign\n10,malignant\n?,benign\n")
    with pytest.raises(InputError, match="Choose “Wisconsin FNAC"):
        read_series(read_table(example_path("wisconsin_graded")), HAMILTON)


def test_a_case_without_answers_gets_no_belief():
    found = series("case,cellularity,biopsy\na,low,benign\nb,,malignant\n")
    assert found.results["malignant"].isna().tolist() == [False, True]
    assert found.biopsied["case"].tolist() == ["a"]


@pytest.mark.parametrize("structure", ["naive", "tree"])
def test_a_network_is_not_judged_on_the_cases_that_it_counted(structure):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({clue.name: rng.choice(clue.outcomes, 40) for clue in HAMILTON.clues})
    text = noise.assign(biopsy=["benign", "malignant"] * 20).to_csv(index=False)
    learned = sources.from_series(series(text), structure, learn_prior=False)
    found, seen = series(text, learned), read_many(learned, noise.to_dict("records")).malignant
    truth = found.results["biopsy"] == "malignant"
    assert roc_auc_score(truth, found.results["malignant"]) < 0.65 < 0.75 < roc_auc_score(truth, seen)
    assert not series(noise.assign(biopsy=["benign"] * 15 + ["malignant"] * 25).to_csv(index=False), learned).relearned


def test_ranges_are_not_cut_by_the_diagnoses_that_judge_them():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 10)).round(3), columns=list("abcdefghij"))
    table = read_table(noise.assign(diagnosis=["benign", "malignant"] * 50).to_csv(index=False).encode())
    found = read_series(table, network_from(build_dataset(table), "naive"))
    assert found.relearned and roc_auc_score(found.diagnosed.truth, found.results["malignant"]) < 0.65


def test_a_network_of_plain_counts_is_judged_as_one():
    table, tempered = read_table(example_path("mammographic")), shipped_network("birads")
    plain = learn_matrices(tempered, read_series(table, tempered).diagnosed, temper=False)
    found = read_series(table, plain)
    assert found.relearned and found.estimate("calibration_slope").upper < 0.8


def test_the_analyses_of_a_small_series():
    found = series_of(HAMILTON, [*MADE_UP, MADE_UP[1].with_answer("nucleoli", None, skip=True)])
    assert found.bands_by("biopsy").sum(axis=1).to_dict() == {"Benign": 2, "Malignant": 4}
    assert found.score_counts("crossings", "biopsy").to_numpy().sum() == 5
    assert distance_counts(found, "hamming").loc[[0, 14]].to_numpy().tolist() == [[1, 0], [0, 1]]
    assert found.sentences()[0] == "Of 4 cancers, 0 fell in the band “Benign”: 0% (95% interval 0% to 60%)."
    assert set(found.export()["note"]) == {"teaching example"}


def test_the_roc_of_a_series_has_the_reader_beside_it():
    found = read_series(read_table(example_path("mammographic")), shipped_network("birads"))
    expected = roc_auc_score(found.results["biopsy"] == "malignant", found.results["malignant"])
    assert found.estimate("auc").lower < found.estimate("auc").value == pytest.approx(expected)
    assert found.comparison.reader == "radiologist"


def test_kappa_matches_a_hand_worked_table():
    found = kappa(np.array([[20, 5], [10, 15]]))
    assert (found.value, found.lower, found.upper) == pytest.approx((0.4, 0.151, 0.649), abs=1e-3)
    assert not kappa(np.array([[9, 0], [0, 0]])).defined
    assert not kappa(np.zeros((2, 2), int)).defined
    assert kappa(np.array([[2, 0], [0, 1]])).text(".2f") == "1.00"


def test_agreement_counts_only_what_both_readings_answer():
    again = [MADE_UP[0].with_answer("cellularity", (1, 9, 1)), *MADE_UP[1:4], MADE_UP[4].with_adequacy(False)]
    found = {each.subject: each for each in agreements(list(zip(MADE_UP, again, strict=True)))}
    expected = cohen_kappa_score(["low", "high", "high", "low"], ["moderate", "high", "high", "low"])
    assert found["Cellularity"].kappa.value == pytest.approx(expected)
    assert [(found[name].same.value, found[name].same.n) for name in ("Band", "Adequacy")] == [(1, 4), (0.8, 5)]


def test_level_likelihoods_favour_no_outcome():
    level = MADE_UP[0].with_answer("cellularity", (50, 50, 50))
    assert wording.answer_given(level, HAMILTON.by_name["cellularity"]) == "unsure (50 : 50 : 50)"
    assert {each.subject: each.same.n for each in agreements([(MADE_UP[0], level)])}["Cellularity"] == 0


def test_a_trainee_is_shown_the_weightiest_difference_first():
    reference = MADE_UP[3]
    trainee = reference.with_answer("cohesion", "strong").with_answer("apocrine_cells", None, skip=True)
    found = partings(trainee.with_answer("nucleoli", (9, 1, 1)), reference)
    assert [each[:3] for each in found] == [("Cohesion", "strong", "poor"), ("Apocrine cells", "skipped", "absent")]
    assert found[0].shift > found[1].shift > 0
