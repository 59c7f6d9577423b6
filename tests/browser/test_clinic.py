import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from biopsybench.frozen.files import write_model
from biopsybench.frozen.format import from_bytes
from biopsybench.frozen.freezing import freeze
from biopsybench.frozen.profile import case_table
from biopsybench.store.store import Store
from biopsybench.tables.examples import example_path
from tests.browser.driving import choose, click, main_text, settle, upload, visit
from tests.frozen.models import dataset_of, study_of

MASSES = pd.read_csv(example_path("mammographic")).assign(patient=lambda table: [f"P{n}" for n in table.index])
MARKUP = "![x](//example.invalid/a.png) <b>v</b>"


@pytest.fixture(scope="module")
def trained(server):
    store = Store(server.home)
    dataset = dataset_of(MASSES[:500], "home.csv", key=store.pseudonym_key)
    result, workspace = study_of(dataset, "logistic", "c45"), store.workspace(store.people.local_owner().id)
    study_id = workspace.add_result(workspace.add_dataset(dataset), result, "Masses at home")
    store.close()
    return study_id, freeze(result, "logistic")


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_bytes()


def enter(page, label, value):
    page.get_by_role("spinbutton", name=label).fill(value)
    page.keyboard.press("Enter")
    settle(page)


def test_a_patient_gets_her_risk_and_the_reasons(page, server, trained):
    study_id, model = trained
    visit(page, server.owner_link)
    visit(page, f"{server.url}/patient?study={study_id}")
    enter(page, "Age", "71")
    choose(page, "Margin", "spiculated")
    choose(page, "Shape", "lobular")
    findings = {"age": 71, "shape": "lobular", "margin": "spiculated", "density": "low"}
    count = round(100 * model.scores(case_table(model.card.profiles, findings))[0])
    expect(page.get_by_test_id("stMetricValue")).to_have_text(f"{count}%")
    expect(page.locator(".legendtext")).to_have_text([f"{count} malignant", f"{100 - count} benign"])
    assert "4C (50% to 95%)" in main_text(page)
    for tab, words in {
        "If one finding changed": "If only age were different",
        "Where she falls": "This is Xcyt",
        "Similar cases": "most similar training cases",
    }.items():
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(words)).to_be_visible()

    enter(page, "Age", "7")
    page.get_by_role("link", name="Account").click()
    settle(page)
    page.get_by_role("link", name="One patient").click()
    expect(page.get_by_text("Age is 7, and theirs ran from")).to_be_visible()


def test_a_model_is_frozen_validated_and_recalibrated(page, server, trained, tmp_path):
    study_id, model = trained
    other = MASSES[495:].rename(columns={"shape": "outline"}).replace("oval", "egg")
    other.assign(age=other["age"] * 12).rename(columns={"age": "age (months)"}).to_csv(
        tmp_path / "away.csv", index=False
    )
    visit(page, server.owner_link)
    visit(page, f"{server.url}/validate?study={study_id}")
    page.get_by_role("radio", name="Freeze a model").click()
    page.get_by_role("button", name="Freeze", exact=True).click()
    assert from_bytes(downloaded(page, "Model file")).identity == model.identity

    upload(page, tmp_path / "away.csv")
    choose(page, "Column for shape", "outline")
    choose(page, re.compile("egg"), "oval")
    assert "already learned from 5 rows" in main_text(page)
    click(page, "Validate on 330 rows")
    expect(page.get_by_text("have had 1 validation")).to_be_visible()
    click(page, "See the whole comparison")
    scores = pd.read_csv(io.BytesIO(downloaded(page, "Predictions (CSV)"))).query("model == 'logistic'")
    assert scores["score"].tolist() == pytest.approx(model.scores(dataset_of(MASSES[500:]).inputs))
    assert "This is validation 1" in main_text(page)

    visit(page, f"{server.url}/validate")
    page.get_by_role("radio", name="Results and log").click()
    click(page, "Recalibrate as a new version")
    expect(page.get_by_text("Its risks were recalibrated on")).to_be_visible()


def test_an_uploaded_model_scores_a_file_and_its_names_stay_text(page, server, tmp_path):
    table = MASSES[:200].rename(columns={"age": MARKUP})
    model = freeze(study_of(dataset_of(table, MARKUP), "logistic"), "logistic")
    (tmp_path / "model.json").write_bytes(write_model(model))
    table[:3].drop(columns="severity").to_csv(tmp_path / "new.csv", index=False)
    visit(page, f"{server.url}/validate")
    page.get_by_role("radio", name="Upload a model").click()
    settle(page)
    upload(page, tmp_path / "model.json")
    click(page, "Keep this model")
    page.get_by_role("radio", name="Score a file").click()
    settle(page)
    upload(page, tmp_path / "new.csv")
    scores = pd.read_csv(io.BytesIO(downloaded(page, "Scores (CSV)")))
    assert scores["score"].tolist() == pytest.approx(model.scores(dataset_of(table).inputs[:3]))

    page.get_by_role("link", name="Use it for one patient").click()
    page.get_by_role("tab", name="Similar cases").click()
    expect(page.get_by_text("only to those who may see the training dataset")).to_be_visible()
    assert main_text(page).count(MARKUP) >= 2
