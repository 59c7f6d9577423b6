from datetime import timedelta

import pytest
from starlette.websockets import WebSocketDisconnect

from biopsybench.server import watching
from biopsybench.store import signins
from biopsybench.store.schema import now

STREAM = "wss://lab.test/_stcore/stream"


def who(browser, **options):
    browser.get("/", **options)
    return browser.get("/", **options).text


def test_each_local_browser_keeps_a_guest_workspace_of_its_own_through_a_restart(make_lab):
    laptop = make_lab()
    first, second = laptop.browser(), laptop.browser()
    assert "HttpOnly" in first.get("/").headers["set-cookie"]
    guest = who(first)
    assert laptop.store.people.get(guest).kind == "guest"
    assert who(second) not in ("", guest)
    assert who(make_lab().browser(cookies=first.cookies)) == guest


def test_the_printed_link_opens_the_owners_workspace_from_any_browser(laptop):
    link = next(word for word in laptop.site.greeting().split() if "token=" in word)
    owner = laptop.store.people.local_owner().id
    assert [laptop.browser().get(link).text for _ in range(2)] == [owner, owner]
    assert laptop.browser().get(link + "x").status_code == 403
    assert laptop.browser().get("/open").status_code == 403


@pytest.mark.parametrize(
    ("server", "browser"),
    [
        ({"host": "0.0.0.0"}, {"url": "http://127.0.0.1:8501"}),
        ({"host": "0.0.0.0"}, {"url": "http://lab.test:8501", "address": "192.0.2.1"}),
        ({"public_url": "https://lab.test"}, {}),
        ({"public_url": "https://lab.test"}, {"url": "http://127.0.0.1:8501"}),
        ({}, {"headers": {"X-Forwarded-For": "192.0.2.1"}}),
        ({}, {"headers": {"Forwarded": "for=192.0.2.1"}}),
    ],
)
def test_beyond_loopback_or_behind_a_proxy_there_are_no_guests_and_no_owner(make_lab, server, browser):
    lab = make_lab(**server)
    visitor = lab.browser(**browser)
    assert who(visitor) == ""
    assert visitor.get(f"/open?token={lab.site.owner_secret}").status_code == 403
    assert visitor.get("/data").url.path == "/sign-in"
    assert visitor.put("/_stcore/upload_file/a/b").status_code == 403
    assert not visitor.cookies


def test_a_laptops_cookies_stop_working_when_it_becomes_a_lab_server(make_lab):
    laptop = make_lab()
    browser = laptop.browser()
    who(browser)
    browser.get(f"/open?token={laptop.site.owner_secret}")
    assert len(who(browser).split()) == 2
    shared = make_lab(host="0.0.0.0")
    for token in list(browser.cookies.values()):
        renamed = {**browser.cookies, shared.site.cookie("account"): token}
        assert who(shared.browser("http://127.0.0.1:8501", cookies=renamed)) == ""


def test_a_browser_cannot_name_itself(lab):
    person, _ = lab.signed_in("first")
    assert who(lab.browser(), headers={"X-Biopsybench-People": person.id}) == ""


@pytest.mark.parametrize(
    ("headers", "status"),
    [({"Host": "other.test"}, 400), ({"Origin": "https://other.test"}, 403), ({"Origin": "null"}, 403)],
)
def test_other_sites_are_refused(lab, laptop, headers, status):
    for each in (lab, laptop):
        assert each.browser().post("/sign-in", headers=headers).status_code == status
        address = each.site.url.replace("http", "ws") + "/_stcore/stream"
        with pytest.raises(WebSocketDisconnect), each.browser().websocket_connect(address, headers=dict(headers)):
            pass


@pytest.mark.parametrize("path", ["/media/abc.png", "/_stcore/metrics", "/_stcore/agent/interact"])
def test_streamlits_unguarded_addresses_are_closed(lab, path):
    assert lab.signed_in("first")[1].get(path).status_code == 404


CUTS = {
    "removed": lambda lab, person, browser, patch: lab.accounts.remove(person),
    "suspended": lambda lab, person, browser, patch: lab.accounts.set_suspended(person, True),
    "new password": lambda lab, person, browser, patch: lab.accounts.set_password(person, "some other words"),
    "signed out": lambda lab, person, browser, patch: lab.browser(cookies=browser.cookies).post("/sign-out"),
    "expired": lambda lab, person, browser, patch: patch.setattr(signins, "now", lambda: now() + timedelta(hours=12)),
}


@pytest.mark.parametrize("asks_again", [True, False])
@pytest.mark.parametrize("cut", CUTS)
def test_an_open_page_is_cut_off(lab, monkeypatch, cut, asks_again):
    monkeypatch.setattr(watching, "RECHECK_SECONDS", 60 if asks_again else 0.01)
    person, browser = lab.signed_in("first")
    with browser.websocket_connect(STREAM) as socket:
        socket.send_text("people")
        assert socket.receive_text() == person.id
        CUTS[cut](lab, person, browser, monkeypatch)
        if asks_again:
            socket.send_text("people")
        assert socket.receive()["type"] == "websocket.close"
    assert who(browser) == ""


def test_an_open_page_must_start_again_when_a_share_is_lost_but_not_when_one_is_gained(lab):
    owner, (reader, browser) = lab.store.workspace(lab.signed_in("first")[0].id), lab.signed_in("second")
    case = owner.save_record("belief case", "slide", {})
    with browser.websocket_connect(STREAM) as socket:
        for change, answer in [(owner.share, "websocket.send"), (owner.unshare, "websocket.close")]:
            change(case.id, reader.id)
            socket.send_text("people")
            assert socket.receive()["type"] == answer
    assert who(browser) == reader.id


@pytest.mark.parametrize("end", ["unshare", "delete"])
def test_a_session_cannot_be_resumed_once_a_share_was_lost_even_while_it_was_away(lab, end):
    owner, (reader, browser) = lab.store.workspace(lab.signed_in("first")[0].id), lab.signed_in("second")
    case, hers = owner.save_record("belief case", "slide", {}), lab.store.workspace(reader.id)

    def standing(**headers):
        with browser.websocket_connect(STREAM, headers=headers) as socket:
            socket.send_text("standing")
            return socket.receive_text()

    at_first = standing()
    owner.share(case.id, reader.id)
    for each in (hers, owner):
        each.delete(each.save_record("belief case", "private", {}).id)
    assert standing() == at_first
    owner.unshare(case.id, reader.id) if end == "unshare" else owner.delete(case.id)
    assert standing(**{"X-Biopsybench-Standing": at_first}) != at_first

    meanwhile = standing()
    with browser.websocket_connect(STREAM) as socket:
        socket.send_text("people")
        socket.receive_text()
        owner.share(brief := owner.save_record("belief case", "shared as she left", {}).id, reader.id)
        socket.close()
        assert socket.receive()["type"] == "websocket.close"
    owner.unshare(brief, reader.id)
    assert standing() != meanwhile


def test_health_needs_no_account_and_notices_that_training_has_stopped(lab):
    answer = lab.browser().get("/health")
    assert (answer.status_code, answer.json()) == (503, {"status": "failing", "store": True, "training": False})
