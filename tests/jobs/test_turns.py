"""Whose turn it is and how long is left, on a made-up clock."""

from types import SimpleNamespace

import pytest

from biopsybench.fitting.estimator import Progress
from biopsybench.jobs import programs
from biopsybench.jobs.fairness import FairShare
from biopsybench.jobs.job import Job
from biopsybench.jobs.work import Report
from biopsybench.store.progress import StoredUnit


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    for module in ("job", "fairness"):
        monkeypatch.setattr(f"biopsybench.jobs.{module}.time", clock)
    return clock


def job(id, owner, models):
    return Job(id, owner, bytes, [StoredUnit(number, {"model": name}, None) for number, name in enumerate(models)])


def serve(share, jobs, clock, turns):
    """Run one worker, on which every unit takes a second, and return whose units it ran."""
    served = ""
    for _ in range(turns):
        chosen = share.order(jobs)[0]
        flight = chosen.take_off()
        clock.now += 1
        share.charge(jobs, clock.now)
        chosen.land(flight)
        served += chosen.id
    return served


def test_a_quick_study_passes_a_long_one(clock):
    share, jobs = FairShare(), [job("L", "first", "m" * 300)]
    serve(share, jobs, clock, 20)
    assert serve(share, [*jobs, job("q", "second", "mmm")], clock, 5) == "qqqLL"


def test_queueing_more_studies_earns_no_more_turns(clock):
    jobs = [*(job(id, "first", "m" * 50) for id in "ABC"), job("z", "second", "m" * 50)]
    served = serve(FairShare(), jobs, clock, 60)
    assert [served.count(id) for id in "ABCz"] == [10, 10, 10, 30]


def test_a_newcomers_long_study_does_not_shut_out_one_that_has_run_for_an_hour(clock):
    share, old = FairShare(), job("o", "first", "m" * 5000)
    serve(share, [old], clock, 3600)
    assert "o" in serve(share, [old, job("n", "second", "m" * 5000)], clock, 65)


def test_time_left_follows_each_models_pace_and_leaves_out_compiling(clock):
    study = job("s", "first", ["quick", "slow"] * 3)
    quick = study.take_off()
    assert study.progress().seconds_left is None
    clock.now += 1
    study.land(quick)
    study.count_done(quick)
    slow = study.take_off()
    slow.watch(Report(0, "the compiler"))
    assert (study.progress().waiting_for, study.progress().seconds_left) == ("the compiler", None)
    clock.now += 30
    slow.watch(Report(0))
    clock.now += 5
    slow.watch(Report(0.25))
    # 15 s of this fit, two more of 20 s, and two of 1 s.
    assert (study.progress().seconds_left, study.progress().fraction) == (57, 1.25 / 6)


def test_the_compiling_in_a_finished_fit_is_not_expected_of_the_others(clock):
    study = job("s", "first", "m" * 11)
    first = study.take_off()
    for report, seconds in [(Report(0, "the compiler"), 30), (Report(0), 2)]:
        first.watch(report)
        clock.now += seconds
    study.land(first)
    assert study.count_done(first) == 2
    study.take_off()
    assert study.progress().seconds_left == 20


def test_a_long_curve_is_thinned_and_begins_again_with_each_fit():
    reports = []
    monitor = programs._tracing(reports.append)
    for generation in range(10_000):
        monitor(Progress(0.5, generation, (generation, float("inf"))))
    generations = [generation for generation, _ in reports[-1].curve]
    assert (generations[0], generations[-1] > 9800, 60 <= len(generations) <= 120) == (0, True, True)
    monitor(Progress(0.6, 0, (1.0, float("nan"))))
    assert reports[-1].curve == ((0, (1.0, None)),)
