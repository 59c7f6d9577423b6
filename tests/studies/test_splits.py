import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biopsybench.errors import InputError
from biopsybench.fitting.folds import patient_folds
from biopsybench.studies.plan import SplitPlan
from biopsybench.studies.splits import assign_folds, count_folds, train_and_test
from tests.studies.tables import made_dataset, signal


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 40)), min_size=1), st.integers(2, 10), st.integers(0, 99))
def test_patients_stay_whole_and_each_outcome_is_dealt_evenly(rows, folds, seed):
    positive, patients = map(np.array, zip(*rows, strict=True))
    dealt = patient_folds(positive, patients, folds, seed)
    fold_of = {patient: set(dealt[patients == patient]) for patient in patients}
    assert all(len(each) == 1 for each in fold_of.values())
    for affected in (False, True):
        theirs = [min(fold_of[each]) for each in fold_of if positive[patients == each].any() == affected]
        assert np.ptp(np.bincount(theirs, minlength=folds + 1)[1:]) <= 1


@pytest.mark.parametrize(
    "plan",
    [
        SplitPlan(folds=4),
        SplitPlan(kind="holdout"),
        SplitPlan(kind="date", test_from=datetime.date(2020, 1, 20)),
        SplitPlan(kind="site"),
    ],
    ids=lambda plan: plan.kind,
)
def test_no_patient_is_on_both_sides_even_when_she_spans_dates_and_sites(plan):
    rng = np.random.default_rng(0)
    dataset = signal(
        300,
        roles={"woman": "patient", "day": "date", "clinic": "site"},
        woman=rng.integers(0, 200, 300),
        day=[f"2020-01-{day:02}" for day in rng.integers(1, 29, 300)],
        clinic=rng.choice(["north", "south", "east"], 300),
    )
    patients, assigned = dataset.cases["patient"].to_numpy(), assign_folds(dataset, plan, 0, 1)
    for fold in range(1, count_folds(dataset, plan, 0) + 1):
        learn, test = train_and_test(assigned, patients, fold)
        assert len(learn) and len(test)
        assert not set(patients[learn]) & set(patients[test])
        if plan.kind == "date":
            assert dataset.cases["date"].iloc[learn].max() < dataset.cases["date"].iloc[test].min()
        if plan.kind == "site":
            assert not set(dataset.cases["site"].iloc[learn]) & set(dataset.cases["site"].iloc[test])


def test_a_hold_out_takes_its_share_of_each_outcome():
    dataset = made_dataset([1] * 20 + [0] * 80, age=range(100))
    tested = assign_folds(dataset, SplitPlan(kind="holdout", test_share=0.25), 0, 1) == 1
    assert (tested[:20].sum(), tested[20:].sum()) == (5, 20)


def test_repeats_and_seeds_deal_new_folds():
    dealt = {tuple(assign_folds(signal(), SplitPlan(), seed, repeat)) for seed in (0, 1) for repeat in (1, 2)}
    assert len(dealt) == 4


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (SplitPlan(folds=10), "only 4 patients. Use at most 4 folds"),
        (SplitPlan(kind="site"), "needs a site column"),
        (SplitPlan(kind="holdout", test_share=0.05), "the test side has no malignant cases"),
    ],
)
def test_a_plan_that_cannot_work_says_why(plan, message):
    with pytest.raises(InputError, match=message):
        count_folds(made_dataset([1] * 4 + [0] * 40, age=range(44)), plan, 0)
