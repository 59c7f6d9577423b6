"""Colleagues on a real server, in real browsers."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from biopsybench.paths import APP_ROOT
from biopsybench.server.accounts import Accounts
from biopsybench.store.store import Store
from biopsybench.studies.outside_scores import scores_as_study
from tests.browser.driving import choose, click, free_port, main_text, running_server, settle, upload, visit

PASSWORD = "a few unrelated words"
NOT_SHARED = "not shared with you"


def sign_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_text(f"Signed in as {name}").first.wait_for()
    settle(page)


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).click()
    settle(page)


def predictions_link(page, site):
    return site + page.get_by_role("link", name="Predictions").get_attribute("href")


def add_study(store, person, dataset):
    workspace = store.workspace(person.id)
    scores = scores_as_study(dataset, ["age"])
    dataset_id = workspace.add_dataset(dataset)
    workspace.rename(dataset_id, f"cases of {person.name}")
    return dataset_id, workspace.add_result(dataset_id, scores, f"study of {person.name}")


def test_two_accounts_reach_each_others_work_only_while_it_is_shared(new_page, tmp_path, mammographic):
    store, port = Store(tmp_path / "home"), free_port()
    accounts, site = Accounts(store, "the tests"), f"http://127.0.0.1:{port}"
    ids = {name: add_study(store, accounts.add(name, PASSWORD), mammographic) for name in ("first", "second")}
    pages, files = {name: new_page() for name in ids}, {}
    with running_server(store.home, "--public-url", site, port=port) as server:
        for name, page in pages.items():
            page.goto(f"{site}/compare?study={ids[name][1]}")
            sign_in(page, name)
            files[name] = predictions_link(page, site)
            assert page.request.get(files[name]).text().startswith("row,")

        for name, other in [("first", "second"), ("second", "first")]:
            assert pages[name].request.get(files[other]).status == 404
            assert new_page().request.get(files[other]).status == 404
        for name, other in [("first", "second"), ("second", "first")]:
            visit(pages[name], f"{site}/compare?study={ids[other][1]}")
            assert NOT_SHARED in main_text(pages[name])
            assert f"of {other}" not in pages[name].content()
        owner, reader = pages.values()
        dataset, study = ids["first"]
        visit(reader, f"{site}/data?dataset={dataset}")
        assert NOT_SHARED in main_text(reader)
        assert "of first" not in reader.content()

        click(owner, "Choose another study")
        click(owner, "Share")
        choose(owner, "Share with", "second")
        click(owner, "Share to view")
        visit(reader, owner.get_by_role("dialog").locator("code").inner_text().strip())
        expect(reader.get_by_role("combobox", name="Study").first).to_have_value("study of first (from first)")
        with reader.expect_download() as fetched:
            reader.get_by_role("link", name="Predictions").click()
        assert fetched.value.path().read_text(encoding="utf-8-sig").startswith("row,")

        shared_file = predictions_link(reader, site)
        click(owner, "Stop sharing")
        assert reader.request.get(shared_file).status == 404
        reader.wait_for_function("!document.body.innerHTML.includes('study of first')")
        # Her old session, with its fragments, would have gone on to another study without a word.
        expect(reader.get_by_text(NOT_SHARED)).to_be_visible()

        click(owner, "Stop sharing")  # The dataset, which the study took along.
        assert store.workspace(accounts.find("second").id).shared_with_me() == set()

        click(reader, "Choose another study")
        accounts.remove(accounts.find("second"))
        reader.get_by_role("button", name="Sign in").first.wait_for(state="attached")
        settle(reader)
        assert "of second" not in reader.content()

    record = [(each.person, each.action) for each in store.audit() if each.item_id == study]
    assert record == [("first", "stopped sharing"), ("second", "exported"), ("first", "shared"), ("first", "exported")]
    assert not re.search(f"ERROR|{PASSWORD}|of first", server.log.read_text())


@pytest.mark.slow
def test_no_page_shows_a_colleagues_work_whatever_its_address_names(new_page, tmp_path, mammographic):
    store, port = Store(tmp_path / "home"), free_port()
    accounts, site, page = Accounts(store, "the tests"), f"http://127.0.0.1:{port}", new_page()
    first = accounts.add("first", PASSWORD)
    dataset, study = add_study(store, first, mammographic)
    record = store.workspace(first.id).save_record("belief case", "case of first", {}).id
    add_study(store, accounts.add("second", PASSWORD), mammographic)
    hers = urlencode({"dataset": dataset, "study": study, **dict.fromkeys(["case", "network", "model"], record)})
    with running_server(store.home, "--public-url", site, port=port) as server:
        page.goto(f"{site}/sign-in?next=account")
        sign_in(page, "second")
        for script in sorted((APP_ROOT / "pages").glob("*.py")):
            visit(page, f"{site}/{script.stem}?{hers}")
            assert "of first" not in page.content(), script.stem
            assert "Audit record" not in page.content(), script.stem
    assert "ERROR" not in server.log.read_text()


@contextmanager
def running_nginx(folder, port, upstream):
    """Run deploy/nginx.conf, with only its ports and files changed."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if nginx is None:
        pytest.skip("nginx is not installed")
    key_pair = "-x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout lab.example.org.key -out lab.example.org.pem"
    subprocess.run(["openssl", "req", *key_pair.split()], cwd=folder, check=True, capture_output=True)
    example = (APP_ROOT / "deploy" / "nginx.conf").read_text()
    example = example.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8501", f":{upstream}")
    example = example.replace("listen 80", f"listen 127.0.0.1:{free_port()}")
    example = re.sub(r"/etc/ssl/\w+|/var/log/nginx", str(folder), example)
    spools = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {spools} {example} }}"
    )
    with subprocess.Popen([nginx, "-c", folder / "nginx.conf", "-e", folder / "error.log"]) as process:
        try:
            yield
        finally:
            process.terminate()


def test_behind_nginx_with_tls_and_a_sub_path(new_page, tmp_path):
    store, port, upstream = Store(tmp_path / "home"), free_port(), free_port()
    Accounts(store, "the tests").add("first", PASSWORD, is_admin=True)
    site = f"https://localhost:{port}/biopsybench"
    # Larger than the megabyte that nginx takes by default.
    cases = tmp_path / "cases.csv"
    cases.write_text("note,depth,diagnosis\n" + "".join(f"{'x' * 5000},{n},{'BM'[n % 2]}\n" for n in range(300)))
    page = new_page(ignore_https_errors=True)
    with running_nginx(tmp_path, port, upstream), running_server(store.home, "--public-url", site, port=upstream):
        assert page.request.get(f"{site}/health").json() == {"status": "ok", "store": True, "training": True}
        visit(page, f"https://localhost:{port}")
        assert page.get_by_test_id("stSidebarNavLink").all_inner_texts() == ["Home", "Account"]
        page.get_by_role("button", name="Sign in").first.click()
        sign_in(page, "first")

        go_to(page, "Data")
        upload(page, cases)
        expect(page.get_by_test_id("stMain")).to_contain_text("300")

        go_to(page, "Administration")
        page.get_by_role("tab", name="Audit record").click()
        table = page.get_by_test_id("stDataFrame").filter(visible=True)
        table.hover()
        expect(table.locator("button[aria-label^='Search']")).to_be_visible()
        (unaudited,) = table.locator("button[aria-label^='Download']").all()
        expect(unaudited).to_be_hidden()
        with page.expect_download() as fetched:
            page.get_by_role("link", name="Download the whole record").click()
        assert "added an administrator" in fetched.value.path().read_text()

        go_to(page, "Account")
        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("button", name="Sign in").first.wait_for()
        assert page.url == f"{site}/"
    assert "buffered to a temporary file" not in (tmp_path / "error.log").read_text()
