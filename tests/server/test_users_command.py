import io

import pytest

from biopsybench.store.backups import back_up
from biopsybench.store.store import Store
from biopsybench.studies.outside_scores import scores_as_study


@pytest.fixture
def users(lab, run_cli, monkeypatch):
    monkeypatch.setenv("BIOPSYBENCH_HOME", str(lab.site.home))

    def run(*arguments, typed=lab.password):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\r\n" if typed else ""))
        return run_cli("users", *arguments)

    return run


def test_an_added_account_signs_in_and_is_listed(users, lab):
    assert users("add", "first", "--admin").returncode == 0
    assert lab.signed_in("first")[0].is_admin
    users("admin", "first", "--revoke")
    users("suspend", "first")
    assert users("list").stdout.split()[:3] == ["first", "member", "suspended"]
    users("admit", "first")
    assert not lab.signed_in("first")[0].is_admin
    assert lab.password.encode() not in b"".join(path.read_bytes() for path in lab.site.home.glob("store*"))


@pytest.mark.parametrize(
    ("arguments", "typed", "cause"),
    [
        (["add", "second"], "", "A password needs"),
        (["add", "second"], "a" * 20, "A password needs"),
        (["add", "FIRST"], "long enough words", "is taken"),
        (["password", "nobody"], "long enough words", "no account named nobody"),
        (["remove", "first"], "", "has stored work"),
        (["remove", "first", "--give-to", "first"], "", "her own work"),
        (["remove", "first", "--give-to", "nobody"], "", "no account named nobody"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(users, lab, arguments, typed, cause):
    person = lab.accounts.add("first", lab.password)
    case = lab.store.workspace(person.id).save_record("belief case", "slide", {})
    finished = users(*arguments, typed=typed)
    assert finished.returncode == 2
    assert cause in finished.stderr
    assert lab.store.people.members() == [person]
    assert lab.store.workspace(person.id).item(case.id).name == "slide"


@pytest.mark.parametrize(("option", "kept"), [(["--give-to", "second"], ["slide"]), (["--erase-work"], [])])
def test_a_leavers_work_is_given_away_or_erased(users, lab, option, kept):
    leaver, heir = (lab.accounts.add(name, lab.password) for name in ("first", "second"))
    lab.store.workspace(leaver.id).save_record("belief case", "slide", {})
    assert users("remove", "first", *option).returncode == 0
    assert [each.name for each in lab.store.workspace(heir.id).holdings(owned=True)] == kept
    assert (lab.store.people.members(), len(lab.store.storage_by_person())) == ([heir], len(kept))


def test_a_laptops_work_comes_into_an_account_whole_private_and_once(users, lab, mammographic, tmp_path):
    laptop = Store(tmp_path / "laptop")
    guest = laptop.workspace(laptop.people.add_guest().id)
    result = scores_as_study(mammographic, ["age"])
    study = guest.add_result(guest.add_dataset(mammographic), result, "ages")
    case = guest.save_record("belief case", "slide", {"reading": 1})
    guest.save_record("belief case", "slide", {"reading": 2}, id=case.id)
    guest.append_log(case.id, "looked at")
    laptop.workspace(laptop.people.add_account("neighbour", "").id).save_record("belief case", "not hers", {})
    backup = back_up(laptop.home, tmp_path)

    hers, others = (lab.store.workspace(lab.accounts.add(name, lab.password).id) for name in ("first", "second"))
    assert [users("adopt", "first", "--from", backup).stderr.split()[-1] for _ in range(2)] == ["3.", "0."]
    assert hers.result(study).predictions.equals(result.predictions)
    assert [each.body["reading"] for each in hers.revisions(case.id)] == [1, 2]
    assert [each.body for each in hers.log(case.id)] == ["looked at"]
    assert [source.kind for source in hers.sources(study)] == ["dataset"]
    assert others.holdings(owned=False) == []


def test_the_owners_work_comes_into_an_account_when_her_machine_becomes_the_lab_server(users, lab):
    case = lab.store.workspace(lab.store.people.local_owner().id).save_record("belief case", "slide", {})
    person = lab.accounts.add("first", lab.password)
    assert users("adopt", "first").returncode == 0
    assert lab.store.workspace(person.id).item(case.id).access == "own"
