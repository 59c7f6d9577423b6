import pytest

from tests.store.lab import plan

PASSWORD = "a few unrelated words"


def words(page):
    shown = [*page.title, *page.markdown, *page.error, *page.success, *page.info]
    return " ".join(each.value for each in shown)


def press(page, label):
    return next(each for each in page.button if each.label == label).click().run()


def fill(page, label, text):
    next(each for each in page.text_input if each.label == label).set_value(text)


@pytest.fixture
def member(store):
    return store.people.add_account("member", "no password")


def test_guest_work_moves_into_the_account_only_when_asked(open_page, store, member):
    guest = store.people.add_guest()
    case = store.workspace(guest.id).save_record("belief case", "slide 1", {})
    page = open_page("account", member, guest)
    assert "**1 item** that you made as a guest" in words(page)
    assert store.workspace(member.id).holdings(owned=True) == []

    press(page, "Move into my account")
    assert store.workspace(member.id).item(case.id).access == "own"
    assert store.workspace(guest.id).holdings(owned=True) == []
    assert list(page.dataframe[0].value["Name"]) == ["slide 1"]


def test_only_the_owner_is_told_who_else_has_an_item(open_page, store, workspace, member):
    case = workspace.save_record("belief case", "slide 1", {})
    workspace.share(case.id, member.id, "edit")
    workspace.share(case.id, "lab")
    store.workspace(member.id).save_record("belief case", "slide 2", {})
    assert set(open_page("account").dataframe[0].value["Shared with"][0].split(", ")) == {"member", "the lab"}
    assert list(open_page("account", member).dataframe[1].value["From"]) == ["owner, to edit"]
    assert store.workspace(member.id).holdings(owned=False)[0].shared_with == []


def test_a_member_is_not_offered_the_administration_page(open_page, member):
    assert "Who uses this server" in words(open_page("admin"))
    assert "Who uses this server" not in words(open_page("admin", member))


def test_an_administrator_adds_and_suspends_an_account(open_page, store):
    page = open_page("admin")
    fill(page, "Name", "second")
    fill(page, "First password", "short")
    assert "A password needs 12" in words(press(page, "Add account"))
    fill(page, "First password", PASSWORD)
    press(page, "Add account")
    page.selectbox("managed").set_value(store.people.named("second").id).run()
    press(page, "Suspend")
    assert list(page.dataframe[0].value["status"]) == ["suspended"]
    assert [(each.person, each.action, each.detail) for each in store.audit()] == [
        ("owner", "suspended an account", "second"),
        ("owner", "added an account", "second"),
    ]


def test_the_administrator_is_told_first_whether_anybody_is_training(open_page, store, member, mammographic):
    assert "Nothing is training" in words(open_page("admin"))
    hers = store.workspace(member.id)
    for name in ("one", "two"):
        hers.submit_study(hers.add_dataset(mammographic), plan(), name)
    said = words(open_page("admin"))
    assert ("**1 account**" in said, "under way for 1 person" in said) == (True, True)


def test_removal_waits_for_a_decision_about_the_work(open_page, store, member):
    heir = store.people.add_account("heir", "no password")
    case = store.workspace(member.id).save_record("belief case", "slide 1", {})
    page = open_page("admin")
    page.selectbox("managed").set_value(member.id).run()
    assert next(each for each in press(page, "Remove").button if each.label == "Remove for good").disabled
    next(each for each in page.selectbox if each.label == "This account's work").set_value(heir.id).run()
    press(page, "Remove for good")
    assert store.people.members() == [heir]
    assert store.workspace(heir.id).item(case.id).access == "own"


@pytest.mark.parametrize("keep", [True, False])
def test_the_owner_keeps_or_erases_what_a_lost_guest_left(open_page, store, workspace, keep):
    store.people.add_guest()
    store.workspace(store.people.add_guest().id).save_record("belief case", "slide 1", {})
    page = open_page("admin")
    assert (words(page).count("A guest since"), "slide 1" in words(page)) == (1, False)
    choice = next(each for each in press(page, "Remove").selectbox if each.label == "This account's work")
    choice.set_value(workspace.person.id if keep else "erase").run()
    press(page, "Remove for good")
    assert list(store.storage_by_person()) == [workspace.person.id] * keep


def test_deleting_first_lists_what_else_goes(open_page, store, workspace, member, mammographic):
    dataset = workspace.add_dataset(mammographic)
    workspace.share(dataset, member.id)
    store.workspace(member.id).save_record("frozen model", "her idea", {}, parent=dataset)
    page = press(open_page("data"), "Delete")
    assert "frozen model (private), by member" in words(page)
    assert workspace.datasets()
    press(page, "Delete for good")
    assert store.storage_by_person() == {}


def test_an_open_form_is_useless_once_the_right_is_lost(open_page, store, member):
    store.people.set_admin(member.id, True)
    page = open_page("admin", member)
    fill(page, "Name", "second")
    fill(page, "First password", PASSWORD)
    store.people.set_admin(member.id, False)
    press(page, "Add account")
    assert store.people.named("second") is None


@pytest.mark.parametrize(("asked", "stored", "said"), [(250, 250, "Saved."), (0, 10_000, "greater than or equal to 1")])
def test_limits_are_checked_and_saved(open_page, store, asked, stored, said):
    page = open_page("admin")
    page.session_state["administration"] = "Limits"
    page.run().number_input[0].set_value(asked)
    page.session_state["administration"] = "Limits"
    assert said in words(press(page, "Save the limits"))
    assert store.limits().storage_mb == stored
