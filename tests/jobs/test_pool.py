"""The dispatcher and real worker processes."""

import time
from contextlib import closing

import pytest

from biopsybench.jobs.dispatcher import Dispatcher
from biopsybench.jobs.job import Job
from biopsybench.jobs.pool import LocalPool
from biopsybench.jobs.work import Allowance
from biopsybench.store.progress import StoredUnit
from tests.jobs import antics
from tests.jobs.waiting import descendants, eventually, is_gone


@pytest.fixture
def dispatcher():
    with closing(Dispatcher(LocalPool(1))) as made:
        yield made
    eventually(lambda: not descendants("worker"))


def add(dispatcher, *names, id="job", owner="first", program=antics.program):
    units = [StoredUnit(number, {"model": name, "antic": name}, None) for number, name in enumerate(names)]
    dispatcher.jobs[id] = Job(id, owner, program, units)


def finish(dispatcher, id="job"):
    outcomes = []
    eventually(lambda: not dispatcher.progress()[id].active, lambda: outcomes.extend(dispatcher.step()))
    return sorted(outcomes)


def test_a_worker_starts_on_demand_gets_the_data_once_and_is_modest(dispatcher):
    fetched = []
    assert (dispatcher.step(), descendants("worker")) == ([], [])
    add(dispatcher, "calm", "chatter", "calm", program=lambda: fetched.append(1) or antics.program())
    ((_, niceness, threads),) = {each.result for each in finish(dispatcher)}
    assert (fetched, niceness >= 10, threads) == ([1], True, "1")


@pytest.mark.parametrize(
    ("antic", "allowance", "cause"),
    [
        ("hang", Allowance(minutes=0.01), "longer than the limit of 0.01 minutes"),
        ("hoard", Allowance(memory_mb=200), "more memory than the limit of 200 MB"),
        ("die", Allowance(), "stopped 5 times (exit status -9)"),
        ("raise", Allowance(), "KeyError: 'no such thing'"),
    ],
)
def test_a_runaway_fails_alone_says_why_and_is_not_tried_on_every_fold(dispatcher, antic, allowance, cause):
    dispatcher.allowance = allowance
    add(dispatcher, "calm", *[antic] * 1000, "calm")
    before, *failed, after = finish(dispatcher)
    assert (before.failure, after.failure, len(failed)) == (None, None, 1000)
    assert all(cause in each.failure for each in failed)


def test_dropping_a_job_stops_a_unit_that_never_looks_up(dispatcher):
    add(dispatcher, "hang")
    (flight,) = eventually(lambda: dispatcher.jobs["job"].flights, dispatcher.step)
    ((_, (pid,)),) = eventually(lambda: flight.report.curve)
    dispatcher.drop("job")
    eventually(lambda: is_gone(pid))


def test_a_unit_of_hours_does_not_hold_up_a_colleague(dispatcher, monkeypatch):
    monkeypatch.setattr("biopsybench.jobs.dispatcher.PATIENCE_SECONDS", 0)
    add(dispatcher, "hang", "hang", id="long")
    add(dispatcher, "hang", id="also hers")
    add(dispatcher, "calm", "calm", owner="second")
    assert [each.failure for each in finish(dispatcher)] == [None, None]
    assert [len(job.flights) for job in dispatcher.jobs.values()] == [1, 0, 0]
    assert dispatcher.progress()["also hers"].place == 1


def test_colleagues_with_short_units_take_turns_on_the_one_worker_asked_for(dispatcher, monkeypatch):
    add(dispatcher, "calm", id="starts the worker")
    ((pid, *_),) = [each.result for each in finish(dispatcher, "starts the worker")]
    add(dispatcher, *["calm"] * 20, id="hers")
    add(dispatcher, *["calm"] * 20, owner="second")
    # Both have now been in the queue for an hour, but no unit has kept the other waiting.
    monkeypatch.setattr("biopsybench.jobs.dispatcher.PATIENCE_SECONDS", 1800)
    monkeypatch.setattr(time, "monotonic", lambda clock=time.monotonic: clock() + 3600)
    assert {each.result[0] for each in finish(dispatcher)} == {pid}
