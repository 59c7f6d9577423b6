"""What any earlier version stored must still open. If this fails, the change needs a migration."""

from contextlib import closing

import pandas as pd
import pytest

from biopsybench.jobs.supervisor import Supervisor
from biopsybench.store.backups import restore
from biopsybench.store.schema import REVISION
from biopsybench.store.store import Store
from tests.jobs.test_supervisor import InThisProcess, finish
from tests.store.write_fixture import EARLIER, scores_of


@pytest.mark.parametrize("revision", sorted({REVISION, *(path.stem for path in EARLIER.glob("*.csv"))}))
def test_everything_in_it_still_works(revision, tmp_path):
    restore(EARLIER / f"{revision}.sqlite.gz", tmp_path)
    store = Store(tmp_path)
    first, second = (store.workspace(person.id) for person in store.people.members())

    (shared,) = second.studies()
    expected = pd.read_csv(EARLIER / f"{revision}.csv", index_col="row")
    pd.testing.assert_frame_equal(scores_of(second.result(shared.id)), expected, rtol=1e-9)

    (note,) = first.records("note")
    assert [each.body for each in first.revisions(note.id)] == [{"version": 1}, {"version": 2}]
    assert (first.blob(note.id), first.log(note.id)[0].body) == (b"blob", {"entry": 1})
    assert (first.draft("form"), second.records("note"), store.limits().queued_jobs) == ({"age": 50}, [], 7)
    assert [each.action for each in store.audit()] == ["added", "shared", "shared", "uploaded"]

    (queued,) = first.studies(status="queued")
    with closing(Supervisor(store, InThisProcess())) as supervisor:
        finish(supervisor, first, queued.id)
    assert first.result(queued.id).labels == ["logistic"]
