import inspect

import pytest

from biopsybench.errors import InputError
from biopsybench.store.access import LAB, NotFound
from biopsybench.store.workspace import Workspace
from tests.store.lab import plan, small_result

# Every method of a workspace that takes an id, by the kind of item that it takes.
ANY_ITEM = {
    "item": lambda ws, id: ws.item(id),
    "rename": lambda ws, id: ws.rename(id, "taken"),
    "derived": lambda ws, id: ws.derived(id),
    "delete": lambda ws, id: ws.delete(id),
    "history": lambda ws, id: ws.history(id),
    "note_export": lambda ws, id: ws.note_export("a.csv", id),
    "sources": lambda ws, id: ws.sources(id),
    "shares": lambda ws, id: ws.shares(id),
    "share": lambda ws, id: ws.share(id, LAB),
    "unshare": lambda ws, id: ws.unshare(id, LAB),
    "append_log": lambda ws, id: ws.append_log(id, {}),
    "log": lambda ws, id: ws.log(id),
    "set_draft": lambda ws, id: ws.set_draft("key", {}, parent=id),
}
BY_KIND = {
    "dataset": {
        "dataset": lambda ws, id: ws.dataset(id),
        "submit_study": lambda ws, id: ws.submit_study(id, plan(), "mine"),
        "add_result": lambda ws, id: ws.add_result(id, small_result(), "mine"),
        "save_record": lambda ws, id: ws.save_record("note", "mine", {}, parent=id),
    },
    "study": {
        "study": lambda ws, id: ws.study(id),
        "result": lambda ws, id: ws.result(id),
        "progress": lambda ws, id: ws.progress(id),
        "cancel": lambda ws, id: ws.cancel(id),
    },
    "note": {
        "record": lambda ws, id: ws.record(id),
        "revisions": lambda ws, id: ws.revisions(id),
        "blob": lambda ws, id: ws.blob(id),
        "save_record": lambda ws, id: ws.save_record("note", "mine", {}, id=id),
    },
}


def listed(ws):
    return [*ws.datasets(), *ws.studies(), *ws.records("note"), *ws.tasks(), *ws.holdings(owned=False)]


def test_no_method_reaches_a_colleagues_item_even_once_it_is_cached(lab):
    study = lab.finished_study()
    ids = {"dataset": lab.dataset, "study": study, "note": lab.first.save_record("note", "n", {}, blob=b"b").id}
    lab.first.submit_task("upload", {}, b"zip")
    lab.first.result(study)
    guest = lab.store.workspace(lab.store.people.add_guest().id)
    administrator = lab.store.workspace(lab.store.people.local_owner().id)
    for stranger in (lab.second, guest, administrator):
        for kind, id in ids.items():
            for name, call in (ANY_ITEM | BY_KIND[kind]).items():
                with pytest.raises(InputError if (stranger, name) == (guest, "share") else NotFound):
                    call(stranger, id)
        assert listed(stranger) == []
        assert stranger.studies(dataset_id=lab.dataset) == []


def test_the_test_above_covers_every_method_that_takes_an_id():
    taking = {
        name
        for name, method in inspect.getmembers(Workspace, inspect.isfunction)
        if name[0] != "_" and {"id", "dataset_id", "parent"} & set(inspect.signature(method).parameters)
    }
    assert taking == {*ANY_ITEM, *(name for calls in BY_KIND.values() for name in calls)}


def test_viewing_editing_and_owning_differ(lab):
    note, second = lab.first.save_record("note", "n", {"v": 1}).id, lab.second
    lab.first.share(note, second.person.id, "view")
    assert second.record(note).body == {"v": 1}
    with pytest.raises(InputError, match="view only"):
        second.save_record("note", "n", {"v": 2}, id=note)

    lab.first.share(note, second.person.id, "edit")
    assert second.save_record("note", "n", {"v": 2}, id=note).author == "second"
    for owners_only in ("delete", "share", "unshare", "history"):
        with pytest.raises(InputError, match="Only its owner"):
            ANY_ITEM[owners_only](second, note)


def test_a_study_is_never_more_open_than_its_dataset(lab):
    study, colleague = lab.finished_study(), lab.second.person.id
    with pytest.raises(InputError, match="holds cases from “made”"):
        lab.first.share(study, colleague)
    assert listed(lab.second) == []

    lab.first.share(study, colleague, with_sources=True)
    hers = lab.finished_study(lab.second)
    copy = lab.second.save_record("note", "with cases", {}, parent=hers).id
    formula = lab.second.save_record("note", "without cases", {}, parent=hers, holds_cases=False).id
    assert lab.second.shared_with_me() == {study, lab.dataset}
    with pytest.raises(InputError, match="Ask first to share that first"):
        lab.second.share(hers, LAB, with_sources=True)

    lab.first.unshare(lab.dataset, colleague)
    for closed in (study, hers, copy):
        with pytest.raises(NotFound):
            lab.second.item(closed)
    assert [each.id for each in listed(lab.second)] == [formula]


def test_the_lab_takes_in_later_members_but_no_guests(lab):
    lab.first.share(lab.dataset, LAB)
    assert [each.access for each in lab.member("later").datasets()] == ["view"]
    assert lab.store.workspace(lab.store.people.add_guest().id).datasets() == []


def test_a_workspace_that_a_page_kept_closes_with_its_account(lab):
    lab.store.people.set_disabled(lab.first.person.id, True)
    with pytest.raises(InputError, match="no longer have access"):
        lab.first.dataset(lab.dataset)


def test_a_guests_work_moves_into_an_account_under_the_same_links(lab):
    guest = lab.store.workspace(lab.store.people.add_guest().id)
    dataset = guest.add_dataset(small_result().dataset)
    study = guest.add_result(dataset, small_result(), "mine")
    guest.set_draft("form", {"age": 50})
    assert lab.store.people.move_work(guest.person.id, lab.second.person.id) == 2
    assert (lab.second.study(study).access, lab.second.draft("form")) == ("own", {"age": 50})
    assert listed(guest) == []


def test_the_record_says_who_uploaded_shared_exported_and_deleted(lab):
    lab.first.share(lab.dataset, lab.second.person.id)
    lab.second.note_export("cases.csv", lab.dataset)
    lab.first.delete(lab.dataset)
    assert [(each.person, each.action, each.name, each.detail) for each in reversed(lab.store.audit())] == [
        ("first", "uploaded", "made", "120 rows"),
        ("first", "shared", "made", "with second, to view"),
        ("second", "exported", "made", "cases.csv"),
        ("first", "deleted", "made", ""),
    ]


def test_taking_a_dataset_back_stops_the_training_of_those_who_lose_it(lab):
    third = lab.member("third")
    lab.first.share(lab.dataset, LAB)
    lab.first.share(lab.dataset, third.person.id)
    own, _, still_allowed = (each.submit_study(lab.dataset, plan(), "s") for each in (lab.first, lab.second, third))
    lab.first.unshare(lab.dataset, LAB)
    assert [each.id for each in lab.store.queue.active()] == [own, still_allowed]


def test_the_record_never_names_a_case_even_by_its_file(lab):
    case = lab.first.save_record("belief case", "NAME-MARK", {}).id
    lab.first.note_export("NAME-MARK.html", case)
    assert lab.first.history(case)[0].detail == "a .html file"
    lab.first.delete(case)
    assert b"NAME-MARK" not in lab.bytes_on_disk()
