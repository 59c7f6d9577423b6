import httpx2
import pytest

from tests.server.provider import CLIENT, running_provider

# A provider gives each person a subject that never changes. Two of them may share a name.
PEOPLE = {"s1": ("first", "lab"), "s2": ("second", "canteen"), "s3": ("first", "lab")}


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    folder, callback = tmp_path_factory.mktemp("provider"), "https://lab.test/sign-in/callback"
    with pytest.MonkeyPatch.context() as patch, running_provider(folder, callback, PEOPLE) as issuer:
        patch.setenv("no_proxy", "127.0.0.1")
        yield issuer


@pytest.fixture
def make_connected(make_lab, provider):
    client = {"oidc_issuer": provider, "oidc_client_id": CLIENT["client_id"]}
    client["oidc_client_secret"] = CLIENT["client_secret"]
    return lambda **settings: make_lab(public_url="https://lab.test", **client | settings)


def way_back(browser, subject, **changed):
    """Sign in at the provider, and return where it sends the browser."""
    departure = browser.get("/sign-in/provider?next=compare", follow_redirects=False).headers["location"]
    return httpx2.get(httpx2.URL(departure).copy_merge_params(changed), headers={"X-Subject": subject}).headers[
        "location"
    ]


def sign_in(lab, subject):
    browser = lab.browser()
    return browser.get(way_back(browser, subject))


def test_a_listed_group_is_let_in_and_others_are_not(make_connected):
    lab = make_connected(oidc_groups="lab, other")
    assert "Sign in with your institution" in lab.browser().get("/sign-in").text
    entered = sign_in(lab, "s1")
    assert (entered.url.path, entered.text) == ("/compare", lab.store.people.named("first").id)
    assert sign_in(lab, "s1").text == entered.text
    assert sign_in(lab, "s2").status_code == 403
    assert [each.name for each in lab.store.people.members()] == ["first"]


def test_without_groups_a_newcomer_waits_for_the_administrator(make_connected):
    lab = make_connected()
    assert "not admitted" in sign_in(lab, "s2").text
    person = lab.accounts.find("second")
    lab.accounts.set_suspended(person, False)
    assert sign_in(lab, "s2").text == person.id
    lab.accounts.remove(person)
    assert sign_in(lab, "s2").status_code == 403


def test_the_same_name_is_not_the_same_person(make_connected):
    lab = make_connected(oidc_groups="lab")
    local = lab.accounts.add("first", lab.password)
    assert len({local.id, sign_in(lab, "s1").text, sign_in(lab, "s3").text}) == 3
    assert [each.name for each in lab.store.people.members()] == ["first", "first (2)", "first (3)"]


def test_an_answer_counts_only_in_the_browser_that_asked_for_it(make_connected):
    lab = make_connected(oidc_groups="lab")
    asker = lab.browser()
    link = way_back(asker, "s1")
    assert httpx2.URL(link).params["code"]
    assert lab.browser().get(link).status_code == 401
    assert asker.get(way_back(asker, "s1", nonce="another")).status_code == 401
    assert asker.get(way_back(asker, "s1", scope="refused")).status_code == 401
    assert lab.store.people.members() == []


def test_a_wrong_client_secret_signs_nobody_in(make_connected):
    assert sign_in(make_connected(oidc_groups="lab", oidc_client_secret="wrong"), "s1").status_code == 401


def test_a_provider_that_does_not_answer_is_explained(make_connected, provider):
    lab = make_connected(oidc_issuer=f"{provider}/nothing-here")
    assert "not answering" in lab.browser().get("/sign-in/provider").text
