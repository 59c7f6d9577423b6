import io
import re

import pandas as pd
from playwright.sync_api import expect
from sksurv.metrics import concordance_index_censored

from biopsybench.tables.examples import example_path
from tests.browser.driving import click, main_text, settle, upload, visit


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_bytes()


def test_a_file_of_follow_up_becomes_a_report(page, server):
    visit(page, f"{server.url}/data")
    upload(page, example_path("gbsg_harmonised"))
    click(page, "Save the dataset")
    page.get_by_text("Train models on it").click()
    click(page, "Genetic programming")
    page.get_by_text("Also train without the lymph-node count").click()
    settle(page)
    page.get_by_test_id("stMain").get_by_role("button", name=re.compile("Train$")).click()
    page.get_by_role("button", name="See the results").click()

    answer = page.get_by_role("heading", name="Of 100 patients whom cox gave a good prognosis")
    expect(answer).to_contain_text("alive without recurrence after 5 years")
    expect(page.locator(".js-plotly-plot .legendtext")).to_have_text(["Good prognosis", "Bad prognosis"])
    assert "Without the lymph-node count, cox" in main_text(page)
    cox = pd.read_csv(io.BytesIO(downloaded(page, "Predictions (CSV)"))).query("model == 'cox'")
    concordance = f"{concordance_index_censored(cox['event'] == 1, cox['time'], cox['score'])[0]:.3f}"
    expect(page.get_by_test_id("stMetricValue").last).to_have_text(concordance)
    at_risk = page.locator(".js-plotly-plot .textpoint").all_text_contents()
    assert int(at_risk[0]) + int(at_risk[len(at_risk) // 2]) == len(cox) == 686

    page.get_by_role("slider", name="Look ahead").press("ArrowLeft")
    expect(answer).to_contain_text("after 4 years")
    click(page, "Report")
    report = downloaded(page, "Download the report").decode()
    for words in ("after 4 years", concordance, "Without the lymph-node count", "log-rank", "Hazard ratios of cox"):
        assert words in report
