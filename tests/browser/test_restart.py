"""A study as its owner sees it, while servers come and go."""

import pytest
from playwright.sync_api import expect

from biopsybench.jobs.run import run_study
from biopsybench.store.store import Store
from tests.browser.driving import free_port, running_server, visit
from tests.jobs.dask_cluster import dask_cluster
from tests.jobs.waiting import descendants, eventually
from tests.store.lab import plan

pytestmark = pytest.mark.slow


def test_an_open_page_follows_its_study_through_a_restart_onto_a_cluster(page, tmp_path, mammographic):
    store, port = Store(tmp_path / "home"), free_port()
    owner, study = store.workspace(store.people.local_owner().id), plan("gp", "logistic", folds=10, repeats=2)
    dataset = owner.add_dataset(mammographic)
    with running_server(store.home, "--workers", "1", port=port) as server:
        visit(page, server.owner_link)
        visit(page, f"{server.url}/train")
        id = owner.submit_study(dataset, study, "interrupted")
        page.reload()
        eventually(lambda: owner.progress(id).done)
        expect(page.get_by_text("of 42 fits done")).to_be_visible()
        server.process.kill()
    assert owner.progress(id).active

    with dask_cluster(tmp_path, workers=1) as cluster:
        with running_server(store.home, "--cluster", cluster.address, port=port, env=cluster.environment) as server:
            expect(page.get_by_role("button", name="See the results")).to_be_visible()
            assert descendants("worker", cluster.workers[0].pid)
            assert not descendants("worker", server.process.pid)
            assert owner.result(id).predictions.equals(run_study(mammographic, study).predictions)

            cluster.scheduler.kill()
            owner.submit_study(dataset, study, "held up")
            page.reload()
            expect(page.get_by_text("which does not answer")).to_be_visible()
        assert "ERROR" not in server.log.read_text()


def test_of_two_servers_on_one_home_both_serve_and_one_trains(page, tmp_path, mammographic):
    store = Store(tmp_path / "home")
    owner, study = store.workspace(store.people.local_owner().id), plan("gp", "logistic", folds=10, repeats=2)
    with running_server(store.home, "--workers", "1") as one, running_server(store.home, "--workers", "1") as other:
        visit(page, one.owner_link)
        id = owner.submit_study(owner.add_dataset(mammographic), study, "shared")
        eventually(lambda: owner.progress(id).done)
        idle, training = sorted([one, other], key=lambda each: len(descendants("worker", each.process.pid)))
        assert [len(descendants("worker", each.process.pid)) for each in (idle, training)] == [0, 1]
        training.process.kill()
        assert owner.progress(id).active
        visit(page, f"{idle.url}/train?study={id}")
        expect(page.get_by_role("button", name="See the results")).to_be_visible()
    assert owner.result(id).predictions.equals(run_study(mammographic, study).predictions)
