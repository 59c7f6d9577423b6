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
from biopsybench.reports import cases, study
from biopsybench.reports.checklist import OPEN
from biopsybench.reports.document import Reading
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


def section(report, title):
    return next(each.blocks for each in report.sections if each.title == title)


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
    titles = {each.title for each in report.sections}
    assert {"Cases", "Results", "The fitted models", "Methods", "Limitations", "TRIPOD+AI checklist"} <= titles
    assert demonstration.comparison().headline().answer in page.text
    assert demonstration.fitted("gp").formula_ in page.text
    assert len(page.addresses) == len(report.figures) == len({each.name for each in report.figures})
    assert all(address.startswith("data:image/svg+xml") for address in page.addresses)
    assert not page.tags & {"script", "link", "iframe"}
    answers = section(report, "TRIPOD+AI checklist")[0].cells.set_index("Item")["In this study"]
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
    assert table.iloc[1, 1:].tolist() == ["missing", "1 (3%)", "0 (0%)", "1 (5%)"]


def test_markup_stays_text_and_rows_stay_out_unless_asked_for(clinic, monkeypatch):
    result = quick(clinic)
    page = Page(report_html(study_report(result, MARKUP)))
    assert page.text.count(MARKUP) >= 4
    assert all(address.startswith("data:") for address in page.addresses)
    pseudonym = clinic.cells["patient_id"].iloc[0]
    assert not any(private in page.text for private in (pseudonym, "HOSP", "fiftyy", "Every case"))

    asked = study_report(result, "With rows", with_rows=True)
    rows = section(asked, "Every case")[0].cells
    assert asked.holds_rows and len(rows) == 77 and pseudonym in rows["patient_id"].tolist()
    assert rows["Score of logistic"].iloc[0] == f"{result.predictions['score'].iloc[0]:.3f}"
    monkeypatch.setattr(study, "MOST_ROWS", 50)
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
