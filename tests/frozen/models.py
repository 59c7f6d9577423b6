"""Small frozen models, and tables to give them."""

from functools import cache

from biopsybench.frozen.freezing import freeze
from biopsybench.jobs.run import run_study
from biopsybench.models.registry import model_entry, model_names
from biopsybench.studies.plan import ModelChoice, SplitPlan, Study
from biopsybench.tables.examples import load_example
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table
from tests.models import made_up

EVERY_MODEL = [
    (outcome, name)
    for outcome in ("binary", "censored")
    for name in model_names(outcome)
    if name not in ("single_stage", "two_stage")
]
_QUICK = {"generations": 3, "trees": 5, "epochs": 20}


def study_of(dataset, *names, folds=3, **settings):
    models = tuple(ModelChoice(name=name, settings=settings) for name in names)
    return run_study(dataset, Study(models=models, split=SplitPlan(folds=folds)))


def small_model(outcome, name):
    quick = {key: value for key, value in _QUICK.items() if key in model_entry(name, outcome).settings.model_fields}
    return freeze(study_of(made_up.table(outcome, cases=120), name, folds=2, **quick), name)


@cache
def example_model(example="mammographic", name="logistic"):
    return freeze(study_of(load_example(example), name), name)


def table_of(frame, name="new.csv"):
    return read_table(frame.to_csv(index=False).encode(), name)


def dataset_of(frame, name="new.csv", **options):
    return build_dataset(table_of(frame, name), **options)
