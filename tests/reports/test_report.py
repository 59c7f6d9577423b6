import base64
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from biopsybench.errors import InputError
from biopsybench.evaluation.rule import Rule
from biopsybench.frozen.freezing import freeze
from biopsybench.frozen.validation import prepare, validate
from biopsybench.jobs.run import run_study
from biopsybench.reports import cases
from biopsybench.reports.checklist import OPEN
from biopsybench.reports.document import Figure, Table
from biopsybench.reports.reading import Reading
from biopsybench.reports.rendering import report_html
from biopsybench.reports.study import study_report
from biopsybench.studies.outside_scores import scores_as_study
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from biopsybench.studies.results import collect
from biopsybench.tables.choices import Choices
from biopsybench.tables.examples import load_example
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table
from tests.studies.tables import signal

MARKUP = "<img src=//example.invalid/a.png> $x^{$ & {{7*7}}"


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.text, self.tags, self.addresses = "", set(), []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text


def quick(dataset, *models, settings=(), tune=False, **split):
    plan = SplitPlan(**{"folds": 3, **split})
    return run_study(dataset, Study(models=choose_models(models or ["logistic"], settings, tune), split=plan))


def failing(result, *labels):
    units = [
        each.model_copy(update={"failure": "Row 7 holds SECRET."}) if each.unit.model in labels else each
        for each in result.units
    ]
    return collect(result.dataset, result.study, units)


@pytest.fixture(scope="module")
def clinic():
    """40 women with two views of one lesion each. Three rows have no outcome, and one age is a slip of the pen."""
    rng = np.random.default_rng(0)
    woman = np.arange(80) // 2
    table = pd.DataFrame(
        {
            "patient_id": [f"HOSP{each:04}" for each in woman],
            "lesion_id": 1,
            "age": (40 + woman).astype(str),
            MARKUP: (woman % 2 + rng.normal(size=80)).round(3),
            "BI-RADS": np.where(woman < 2, 0, 3 + woman % 3),
            "diagnosis": np.where(woman % 2, "malignant", "benign"),
        }
    )
    table.loc[10:11, "age"] = "fiftyy"
    table.loc[77:, "diagnosis"] = ""
    return build_dataset(read_table(table.to_csv(index=False).encode(), "clinic.csv"), Choices(lesion=("lesion_id",)))


def test_the_report_has_every_part_and_needs_nothing_else(demonstration):
    report = study_report(demonstration, "A study")
    page = Page(report_html(report))
    titles = set(report.sections)
    assert {"Cases", "Results", "The fitted models", "Methods", "Limitations", "TRIPOD+AI checklist"} <= titles
    assert demonstration.comparison().headline().answer in page.text
    assert demonstration.fitted("gp").formula_ in page.text
    assert len(page.addresses) == len(report.figures) == len({each.name for each in report.figures})
    assert all(address.startswith("data:image/svg+xml") for address in page.addresses)
    assert not page.tags & {"script", "link", "iframe"}
    answers = report.sections["TRIPOD+AI checklist"][0].cells.set_index("Item")["In this study"]
    assert len(answers) == 52
    assert {re.match(r"\d+", item)[0] for item in answers.index} == set(map(str, range(1, 28)))
    assert answers["17"] == OPEN and "10-fold" in answers["12a"] and "830" in answers["21"]


def test_the_flow_and_the_first_table_count_each_lesion_once(clinic):
    stages = cases.flow(quick(clinic))
    assert [re.match(r"\d+", stage.remaining)[0] for stage in stages] == ["80", "39", "39", "37"]
    assert [list(stage.leaving) for stage in stages[1:]] == [
        ["3 left out with no outcome"],
        [],
        ["2 had no graded assessment"],
    ]
    table = cases.characteristics(clinic)
    assert list(table.columns[2:]) == ["All (n = 39)", "Benign (n = 20)", "Malignant (n = 19)"]
    # The benign women are 40, 42 … 78, and one malignant woman's age is unreadable.
    assert table.iloc[0, 3] == "59 (49.5 to 68.5)"
    assert table.iloc[1, 1:].tolist() == ["missing", "1 (2.6%)", "0 (0.0%)", "1 (5.3%)"]


def test_markup_stays_text_and_rows_stay_out_unless_asked_for(clinic, monkeypatch):
    result = quick(clinic)
    page = Page(report_html(study_report(result, MARKUP)))
    assert page.text.count(MARKUP) >= 4
    assert all(address.startswith("data:") for address in page.addresses)
    pseudonym = clinic.cells["patient_id"].iloc[0]
    assert not any(private in page.text for private in (pseudonym, "HOSP", "fiftyy", "Every case"))

    asked = study_report(result, "With rows", with_rows=True)
    rows = asked.sections["Every case"][0].cells
    assert asked.holds_rows and len(rows) == 77 and pseudonym in rows["patient_id"].tolist()
    assert rows["Score of logistic"].iloc[0] == f"{result.predictions['score'].iloc[0]:.3f}"
    monkeypatch.setattr(cases, "MOST_ROWS", 50)
    with pytest.raises(InputError, match="at most 50 rows"):
        study_report(result, "Too many", with_rows=True)


def test_outside_scores_are_not_said_to_be_trained_and_their_name_stays_text_in_figures(clinic):
    report = study_report(scores_as_study(clinic, [MARKUP], {MARKUP: 0.25}), "Vendor")
    methods = " ".join(report.methods)
    assert "Nothing was trained here" in methods and "stated beforehand: 0.25" in methods
    assert "cross-validation" not in methods and "Models learn" not in methods
    first = ElementTree.fromstring(base64.b64decode(Page(report_html(report)).addresses[0].partition(",")[2]))
    assert "example.invalid" in "".join(first.itertext())
    assert not [each for each in first.iter() if each.tag.endswith(("img", "image"))]


def test_the_methods_tell_what_was_run():
    result = quick(signal(), "logistic", "c45", tune=True, kind="holdout")
    methods = " ".join(study_report(result, "x", Reading(Rule(sensitivity=0.9))).methods)
    chosen = result.fold_notes("logistic")[0]["tuned"]["penalty"]
    assert f"The commonest choice was penalty = {chosen}, in 1 of 1 fit" in methods
    assert "hold-out of 30%" in methods and "a sensitivity of 90%" in methods and "10 seeded folds" in methods
    assert cases.flow(result)[-1].leaving == ["84 served only for training"]

    fixed = quick(signal(), settings=["logistic.penalty=7"], repeats=2)
    methods = " ".join(study_report(fixed, "x", Reading(Rule(threshold=0.3, exploratory=True))).methods)
    assert "penalty = 7.0. Nothing was tuned." in methods and "exploratory" in methods
    assert "mean over 2 repeats" in methods and "DeLong" not in methods


def test_a_failed_model_is_reported_as_failed_and_never_lends_its_place():
    result = quick(signal(), "logistic", "c45")
    report = study_report(failing(result, "logistic"), "x")
    assert "no headline" in report.results.answer and not report.results.numbers
    assert report.alerts[0].startswith("logistic failed") and "It failed, so it has no results" in report.methods[2]
    page = Page(report_html(study_report(failing(result, "logistic", "c45"), "x")))
    assert "Every model failed" in page.text and "SECRET" not in page.text


def test_a_validation_tells_of_the_frozen_model_and_the_shift():
    model, new = freeze(quick(signal()), "logistic"), signal(seed=1)
    shifted = replace(new, cells=new.cells.assign(noise=(new.inputs["noise"] + 3).astype(str)))
    report = study_report(validate(model, prepare(model.card, shifted), attempt=3), "Site B")
    methods = " ".join(report.methods)
    assert "a frozen model was applied" in methods and "validation 3" in methods and "stated beforehand" in methods
    assert "differ clearly from the training cases in noise" in Page(report_html(report)).text


def test_a_censored_study_has_its_own_results():
    report = study_report(quick(load_example("gbsg_harmonised"), "cox"), "Prognosis")
    text = Page(report_html(report)).text
    assert "686" in text and "oncordance" in text and "spared" not in text


def written(report):
    blocks = [block for part in report.sections.values() for block in part]
    return " ".join(
        block.cells.to_csv() + block.caption if isinstance(block, Table) else str(block)
        for block in blocks
        if not isinstance(block, Figure)
    )


def test_a_few_patients_category_site_or_age_is_not_given_away():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.integers(30, 80, 90), "diagnosis": ["malignant", "benign"] * 45})
    table["job"] = ["ASTRONAUT"] * 3 + ["teacher", "nurse", "driver"] * 29
    table["hospital"] = ["North"] * 44 + ["South"] * 44 + ["ISLAND"] * 2
    table["weight"] = [81.5, 62.5, 77.5, 58.5] + [None] * 86
    choices = Choices(site="hospital", inputs=("age", "job", "weight"))
    result = quick(build_dataset(read_table(table.to_csv(index=False).encode(), "jobs.csv"), choices))
    text = written(study_report(result, "x"))
    assert "job rare category 1" in text and "North" in text and "Groups of fewer than 5 patients are left out" in text
    assert "ASTRONAUT" not in text.upper() and "ISLAND" not in text.upper() and "too few,too few,too few" in text
    assert "job ASTRONAUT" in written(study_report(result, "x", with_rows=True))


def test_a_validation_names_no_rare_category_nor_a_site_with_one_patients_many_lesions():
    def clinic_with(rare, seed):
        table = pd.DataFrame({"age": np.random.default_rng(seed).integers(30, 80, 90), "lesion_id": range(90)})
        table["patient_id"] = [f"{seed}-{max(number, 5)}" for number in range(90)]
        table["hospital"] = ["ISLAND"] * 6 + ["North", "South"] * 42
        table["job"] = ["teacher", "nurse"] * 43 + ["ASTRONAUT"] * rare + ["teacher", "nurse", "driver"][: 4 - rare]
        table["diagnosis"] = ["malignant", "benign", "benign"] * 30
        choices = Choices(site="hospital", inputs=("age", "job"))
        return build_dataset(read_table(table.to_csv(index=False).encode(), "jobs.csv"), choices)

    model = freeze(quick(clinic_with(1, seed=0)), "logistic")
    result = validate(model, prepare(model.card, clinic_with(4, seed=1)))
    text = written(study_report(result, "x"))
    assert "job: rare category" in text and "North" in text and "ASTRONAUT" not in text and "ISLAND" not in text
    assert "job: ASTRONAUT" in written(study_report(result, "x", with_rows=True))


def test_a_lesion_has_one_category_throughout_the_report(clinic):
    lower = clinic.cells["BI-RADS"].mask(clinic.cells.index % 2 == 1, "3")
    dataset = replace(clinic, cells=clinic.cells.assign(**{"BI-RADS": lower}))
    first = cases.characteristics(dataset).set_index("Value").iloc[:, 1]
    for category, count in quick(dataset).comparison().category_rates()[["category", "n"]].to_numpy():
        assert first[category].startswith(f"{count:.0f} (")


def test_added_studies_join_the_results_and_keep_their_own_methods():
    dataset = signal()
    beside = {"Five folds": quick(dataset, folds=5), "Vendor": scores_as_study(dataset, ["noise"])}
    report = study_report(quick(dataset), "x", beside=beside)
    assert report.sections["Results"][0].cells["Model"].tolist() == ["logistic", "logistic (Five folds)", "noise"]
    assert "3-fold" in report.methods[1]
    assert "appears as logistic (Five folds)" in report.methods[3] and "5-fold" in report.methods[3]
    assert "appears as noise" in report.methods[5] and "Nothing was trained here" in report.methods[5]
    assert "If their model ever saw these cases" in written(report)


def test_the_second_look_and_the_margin_are_the_chosen_ones(clinic):
    result = quick(clinic)
    assert "could clear lesions of category 4" in written(study_report(result, "x"))
    text = written(study_report(result, "x", Reading(downgrade=(), margin=0.1)))
    assert "second look" not in text and "margin of 10 points" in text and "more than 10 points" in text


def test_exact_intervals_are_said_to_be_widened_where_a_patient_has_several_lesions(clinic):
    two_lesions = replace(clinic, cells=clinic.cells.assign(lesion_id=(clinic.cells.index % 2).astype(str)))
    for dataset, widened in ((clinic, False), (two_lesions, True)):
        methods = " ".join(study_report(scores_as_study(dataset, [MARKUP]), "x").methods)
        assert ("intervals, widened because some patients" in methods) == widened
