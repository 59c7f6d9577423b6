from datetime import timedelta

import pytest

from biopsybench.server import passwords
from biopsybench.store import signins
from biopsybench.store.schema import now


def attempt(browser, name, password, query=""):
    return browser.post(f"/sign-in{query}", data={"name": name, "password": password})


def test_the_cookie_is_private_and_the_wanted_page_opens(make_lab):
    lab = make_lab(public_url="https://lab.test/bench", base="/bench")
    lab.accounts.add("First", lab.password)
    browser = lab.browser()
    form = browser.get("/compare?study=abc")
    assert form.url.path == "/bench/sign-in"
    entered = attempt(browser, " first ", lab.password, f"?{form.url.query.decode()}")
    assert entered.url == "https://lab.test/bench/compare?study=abc"
    cookie = entered.history[0].headers["set-cookie"].split("; ")
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/bench", "Max-Age=43200"} <= set(cookie)


@pytest.mark.parametrize("wanted", ["//other.test", "/other.test", "https://other.test", "%5Cother.test", "a%0Ab"])
def test_signing_in_never_leads_to_another_site(lab, wanted):
    lab.accounts.add("first", lab.password)
    assert attempt(lab.browser(), "first", lab.password, f"?next={wanted}").url == "https://lab.test/"


def test_a_wrong_name_and_a_wrong_password_look_alike(lab):
    lab.accounts.add("first", lab.password)
    known, unknown = (attempt(lab.browser(), name, "wrong") for name in ("first", "other"))
    assert known.status_code == unknown.status_code == 401
    assert known.text.replace("first", "other") == unknown.text


def test_a_name_stays_text_in_the_form(lab):
    lab.accounts.add("first", lab.password)
    assert "<b>" not in attempt(lab.browser(), '"><b>', "wrong").text


def test_guessing_is_throttled_until_time_passes_without_shutting_out_other_addresses(lab, monkeypatch):
    lab.accounts.add("first", lab.password)
    guesser = lab.browser(address="192.0.2.1")
    spellings = ["first", "FIRST", " First", "ﬁrst", "first "]
    assert [attempt(guesser, name, "wrong").status_code for name in spellings] == [401] * 5
    assert attempt(guesser, "first", lab.password).status_code == 429
    lab.signed_in("first", address="192.0.2.2")
    monkeypatch.setattr(signins, "now", lambda: now() + timedelta(minutes=15))
    assert attempt(guesser, "first", lab.password).status_code == 200


def test_guessing_from_many_addresses_or_at_many_names_is_throttled(lab, monkeypatch):
    monkeypatch.setattr(passwords, "TRIES_FOR_NAME", 2)
    monkeypatch.setattr(passwords, "TRIES_FROM_ADDRESS", 2)
    assert [attempt(lab.browser(address=f"192.0.2.{n}"), "a", "b").status_code for n in range(3)] == [401, 401, 429]
    assert [attempt(lab.browser(), f"name {n}", "b").status_code for n in range(3)] == [401, 401, 429]


def test_a_new_password_from_the_administrator_works_despite_the_throttle(lab):
    person = lab.accounts.add("first", "the forgotten words")
    assert [attempt(lab.browser(), "first", "wrong").status_code for _ in range(6)][-1] == 429
    lab.accounts.set_password(person, lab.password)
    assert lab.signed_in("first")[0] == person


def test_passwords_are_not_taken_over_an_unencrypted_network(make_lab):
    lab = make_lab(host="0.0.0.0")
    lab.accounts.add("first", lab.password)
    browser = lab.browser("http://lab.test:8501", address="192.0.2.1")
    assert "not encrypted" in attempt(browser, "first", lab.password).text
    assert not browser.cookies


def test_changing_a_password_needs_the_old_one_and_signs_out_other_browsers(lab):
    (person, here), (_, elsewhere) = lab.signed_in("first"), lab.signed_in("first")
    change = {"password": lab.password, "new": "some other words", "again": "some other words"}
    for mistake in [{"password": "wrong"}, {"again": "different"}, {"new": "short", "again": "short"}]:
        assert here.post("/password", data=change | mistake).status_code == 400
    assert elsewhere.get("/").text == person.id
    assert here.post("/password", data=change).text == person.id
    assert elsewhere.get("/").text == ""
    assert attempt(elsewhere, "first", "some other words").text == person.id


def test_signing_out_on_a_laptop_returns_to_the_guest_workspace(laptop):
    laptop.accounts.add("first", laptop.password)
    browser = laptop.browser()
    browser.get("/")
    account, guest = attempt(browser, "first", laptop.password).text.split()
    assert laptop.store.people.get(account).name == "first"
    assert browser.post("/sign-out").text == guest
