import time

from playwright.sync_api import expect

from biopsybench.jobs.run import run_study
from biopsybench.store.store import Store
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.tables.dataset import Dataset
from tests.browser.driving import main_text, settle, visit
from tests.models.made_up import table

HOSTILE = r"$$ ![a](http://example.invalid/a.png) }\href{x}"


def test_a_formula_is_typeset_shortened_and_taken_away(page, server):
    plain = table()
    columns = [
        each.model_copy(update={"name": HOSTILE}) if each.name == "size" else each for each in plain.schema.columns
    ]
    dataset = Dataset(
        plain.cells.rename(columns={"size": HOSTILE}), plain.schema.model_copy(update={"columns": tuple(columns)})
    )
    result = run_study(
        dataset, Study(models=(ModelChoice(name="gp", settings={"generations": 30}),), split=SplitPlan(folds=2))
    )
    store = Store(server.home)
    workspace = store.workspace(store.people.local_owner().id)
    study = workspace.add_result(workspace.add_dataset(dataset), result, "A formula")
    store.close()

    slow = []

    def relay(browser):
        """On a slow connection, the page is drawn between one message and the next."""

        def pass_on(message):
            time.sleep(sum(slow))
            browser.send(message)

        browser.connect_to_server().on_message(pass_on)

    page.route_web_socket("**/_stcore/stream", relay)
    visit(page, server.owner_link)
    visit(page, f"{server.url}/formula?study={study}")
    expect(page.locator(".katex-html")).to_contain_text("example.invalid")
    assert page.locator(".katex-error").count() == 0
    assert f"A formula of {result.fitted('gp').size_} nodes" in main_text(page)

    page.get_by_role("slider").press("ArrowLeft")
    page.get_by_role("tab").first.focus()
    expect(page.get_by_text("This is your pick")).to_be_visible()
    settle(page)
    slow.append(0.03)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Each circle combines")).to_be_visible()
    settle(page)
    expect(page.get_by_role("tab", name="Tree")).to_be_focused()
    slow.clear()
    page.get_by_role("tab", name="Export").click()
    page.get_by_text("Python", exact=True).click()
    settle(page)
    module = {}
    address = page.get_by_role("link", name="Download formula.py").get_attribute("href")
    exec(page.request.get(server.url + address).text(), module)
    pick = result.fitted("gp").picked(result.fitted("gp").front[-2].size)
    assert abs(module["risk"](dataset.inputs.iloc[0]) - pick.predict_proba(dataset.inputs[:1])[0, 1]) < 1e-9
