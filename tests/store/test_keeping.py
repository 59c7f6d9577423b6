import pandas as pd
import pytest
from sqlalchemy import event

from biopsybench.errors import InputError
from biopsybench.store.access import LAB
from biopsybench.store.formats import pack_dataset, pack_result
from biopsybench.store.items import Derived
from biopsybench.store.limits import Limits
from biopsybench.store.store import Store
from biopsybench.tables.examples import load_example
from tests.store.lab import plan, small_result
from tests.studies.tables import signal


def test_a_dataset_and_a_result_come_back_as_they_were(lab, mammographic):
    dataset, study = lab.first.add_dataset(mammographic), lab.finished_study()
    later = Store(lab.home).workspace(lab.first.person.id)
    assert (later.dataset(dataset).hash, later.dataset(dataset).schema) == (mammographic.hash, mammographic.schema)
    pd.testing.assert_frame_equal(later.result(study).predictions, small_result().predictions, check_exact=True)
    assert later.add_dataset(mammographic) == dataset


def test_the_same_file_under_other_pseudonyms_is_stored_again(lab):
    laptops, ours = (load_example("wisconsin_graded", key) for key in (b"laptop", b"lab server"))
    assert laptops.hash == ours.hash
    lab.first.add_dataset(laptops)
    assert lab.first.dataset(lab.first.add_dataset(ours)).cells.equals(ours.cells)


def test_a_new_name_reaches_a_result_that_is_open(lab):
    study = lab.finished_study()
    lab.first.result(study)
    lab.first.rename(lab.dataset, "renamed")
    assert lab.first.result(study).dataset.schema.name == "renamed"


def test_a_record_keeps_every_revision(lab):
    id = lab.first.save_record("note", "one", {"v": 1}, blob=b"picture").id
    lab.first.save_record("note", "two", {"v": 2}, id=id)
    assert [each.body for each in lab.first.revisions(id)] == [{"v": 1}, {"v": 2}]
    assert [(each.name, each.revision) for each in lab.first.records("note")] == [("two", 2)]
    assert (lab.first.record(id).body, lab.first.blob(id)) == ({"v": 2}, b"picture")


def test_deleting_a_dataset_lists_what_goes_and_leaves_no_byte_of_it(lab):
    study = lab.finished_study()
    lab.first.share(lab.dataset, LAB)
    model = lab.second.save_record("model", "NAME-MARK", {"text": "BODY-MARK"}, parent=lab.dataset, blob=b"BLOB-MARK")
    lab.second.append_log(model.id, "LOG-MARK")
    lab.second.set_draft("form", "DRAFT-MARK", parent=lab.dataset)
    kept = lab.first.save_record("note", "unrelated", "KEPT-MARK")
    traces = [f"{part}-MARK".encode() for part in ("NAME", "BODY", "BLOB", "LOG", "DRAFT")]
    traces += [pack_dataset(signal()).cells[100:130], pack_result(small_result().units[1])[20:50]]
    before = lab.bytes_on_disk()
    assert all(trace in before for trace in traces)
    assert lab.first.derived(lab.dataset) == [Derived("study", "finished", "first"), Derived("model", None, "second")]

    lab.first.delete(lab.dataset)
    after = lab.bytes_on_disk()
    assert [trace for trace in traces if trace in after] == []
    assert b"KEPT-MARK" in after
    assert [each.id for each in lab.first.holdings(owned=True)] == [kept.id]
    with pytest.raises(InputError, match="deleted"):
        lab.first.result(study)


def test_deleting_a_model_does_not_hide_that_it_had_a_log(lab):
    model = lab.first.save_record("model", "old", {}).id
    lab.first.append_log(model, "validated", "tries")
    lab.first.delete(model)
    assert (lab.second.count_logged("tries"), lab.second.count_logged("others")) == (1, 0)


def test_removing_a_person_erases_her_work_and_her_uploads(lab):
    lab.first.submit_task("upload", {"label": "PAYLOAD-MARK"}, b"UPLOAD-MARK")
    lab.store.people.remove(lab.first.person.id)
    assert b"-MARK" not in lab.bytes_on_disk()
    assert (lab.store.storage_by_person(), lab.store.queue.active()) == ({}, [])


def test_storage_is_limited_for_each_person_and_deleting_frees_it(lab):
    lab.store.set_limits(Limits(storage_mb=1))
    big = lab.first.save_record("note", "big", {}, blob=bytes(900_000))
    with pytest.raises(InputError, match=r"0\.9 of your 1 MB are in use"):
        lab.first.save_record("note", "more", {}, blob=bytes(200_000))
    with pytest.raises(InputError, match="of your 1 MB"):
        lab.first.submit_study(lab.dataset, plan(repeats=100), "its results would not fit")
    assert (len(lab.first.records("note")), lab.first.studies()) == (1, [])
    lab.second.save_record("note", "hers", {}, blob=bytes(900_000))
    lab.first.delete(big.id)
    lab.first.submit_study(lab.dataset, plan(repeats=100), "now they do")


@pytest.mark.parametrize(
    ("limits", "cause"), [(Limits(queued_jobs=1), "1 unfinished jobs"), (Limits(queued_units=5), "needs 3 fits")]
)
def test_queued_work_is_limited_and_cancelling_frees_it(lab, limits, cause):
    lab.store.set_limits(limits)
    queued = lab.first.submit_study(lab.dataset, plan(), "one")
    with pytest.raises(InputError, match=cause):
        lab.first.submit_study(lab.dataset, plan(), "two")
    lab.first.cancel(queued)
    lab.first.submit_study(lab.dataset, plan(), "two")
    assert [each.status for each in lab.first.studies()] == ["queued", "cancelled"]


def test_a_unit_is_saved_once_and_a_finished_study_never_changes(lab):
    study, result = lab.first.submit_study(lab.dataset, plan(), "s"), small_result()
    packed = {each.unit.fold: pack_result(each) for each in result.units}
    arrived = [(study, each.number, 1.0, packed[each.unit["fold"]]) for each in lab.store.queue.units(study)]
    lab.store.queue.save_results([arrived[0], arrived[0]])
    assert lab.first.progress(study).done == 1
    lab.store.queue.save_results([*arrived, (study, 0, 1.0, b"late")])
    lab.first.cancel(study)
    assert lab.first.result(study).predictions.equals(result.predictions)
    assert lab.first.holdings(owned=True)[0].size == sum(map(len, packed.values()))


def test_studies_are_found_by_their_own_or_their_datasets_name(lab):
    lab.finished_study(name="100% sure")
    lab.first.submit_study(lab.dataset, plan(), "other")
    assert [each.name for each in lab.first.studies(search="%")] == ["100% sure"]
    assert lab.first.count_studies(search="MADE") == 2
    assert lab.first.count_studies(status=("queued", "running")) == 1


def test_listing_does_no_more_work_for_many_studies_than_for_few(lab):
    steps = []
    event.listen(
        lab.store.database.engine, "checkout", lambda raw, *_: raw.set_progress_handler(lambda: steps.append(1), 10)
    )

    def work_after_adding(count):
        for _ in range(count):
            lab.finished_study()
        steps.clear()
        assert len(lab.first.studies(limit=10, status="finished", outcome_kind="binary")) == 10
        return len(steps)

    few = work_after_adding(10)
    assert 0 < work_after_adding(60) < 1.2 * few
