import pytest
from axe_playwright_python.sync_playwright import Axe

from biopsybench.jobs.run import run_study
from biopsybench.store.store import Store
from biopsybench.studies.plan import SplitPlan, Study, choose_models
from pages.navigation import SECTIONS
from tests.browser.driving import main_text, running_server, settle, visit


def serious(page):
    found = Axe().run(page, context="[data-testid=stMain]").response["violations"]
    return [
        (each["id"], node["html"][:200])
        for each in found
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"]
    ]


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_and_tab_opens_and_has_no_serious_barrier(new_page, tmp_path, mammographic, scheme):
    store = Store(tmp_path / "home")
    workspace = store.workspace(store.people.local_owner().id)
    study = Study(models=choose_models(["gp", "logistic"], ["gp.generations=5"]), split=SplitPlan(folds=3))
    workspace.add_result(workspace.add_dataset(mammographic), run_study(mammographic, study), "A study")
    page, barriers = new_page(color_scheme=scheme), {}
    with running_server(store.home) as server:
        visit(page, server.owner_link)
        for title in [title for titles in SECTIONS.values() for title in titles.values()]:
            page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).press("Enter")
            settle(page)
            barriers[title] = serious(page)
            for tab in page.get_by_role("tablist").first.get_by_role("tab").all()[1:]:
                tab.click()
                settle(page)
                barriers[title] += serious(page)
            assert "Something went wrong" not in main_text(page), title
    assert {title: found for title, found in barriers.items() if found} == {}
