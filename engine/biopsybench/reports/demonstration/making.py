"""The demonstration's study, and the files that are made from it."""

import gzip
from functools import cache

import pandas as pd
from pydantic import BaseModel, ConfigDict

from biopsybench.evaluation.comparison import Comparison
from biopsybench.evaluation.rule import PUBLISHED_SENSITIVITY, Rule
from biopsybench.frozen.files import write_model
from biopsybench.frozen.freezing import freeze
from biopsybench.reports.bundle import Bundle
from biopsybench.reports.demonstration.story import EXAMPLE, FOLDER, FROZEN, Answer, Columns, SecondLook, Story
from biopsybench.reports.reading import Reading
from biopsybench.studies.plan import Study, choose_models
from biopsybench.studies.results import StudyResult, collect
from biopsybench.studies.units import UnitResult
from biopsybench.tables.examples import load_example

NAME = "The demonstration"
# The five of Ludwig (2010), and the regression that any reviewer asks for. Nothing is set or tuned.
STUDY = Study(models=choose_models([*FROZEN, "c45", "ann", "cbr"]))


class Run(BaseModel, frozen=True):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    units: tuple[UnitResult, ...]


def demonstration_files(result: StudyResult) -> dict[str, bytes]:
    """The same versions on the same type of processor give the same bytes."""
    run = Run(units=tuple(each.model_copy(update={"seconds": 0.0}) for each in result.units))
    return {
        "story.json": tell(result).model_dump_json().encode(),
        "study.json": Bundle.of(result, NAME, Reading()).to_bytes(),
        "run.json.gz": gzip.compress(run.model_dump_json().encode(), mtime=0),
        **{f"{label}.model.json": write_model(freeze(result, label)) for label in FROZEN},
    }


@cache
def shipped_result() -> StudyResult:
    run = Run.model_validate_json(gzip.decompress((FOLDER / "run.json.gz").read_bytes()))
    return collect(load_example(EXAMPLE), STUDY, run.units)


def tell(result: StudyResult) -> Story:
    comparison, schema = result.comparison(), result.dataset.schema
    rules = {
        f"As many as the {schema.words.reader}": Rule(),
        f"{PUBLISHED_SENSITIVITY:.0%} of them": Rule(sensitivity=PUBLISHED_SENSITIVITY),
    }
    return Story(
        words=schema.words,
        credit=schema.credit,
        split=result.study.split.describe(),
        titles={label: result.entry(label).title for label in result.labels},
        prevalence=comparison.prevalence(assessed=False),
        answer=Answer.model_validate(comparison.headline()),
        decisions={name: _columns(comparison.decisions(rule)) for name, rule in rules.items()},
        verdicts=tuple(comparison.verdicts(model=comparison.main)),
        roc=_columns(comparison.roc()),
        reader_points=_columns(comparison.reader_points()),
        category_rates=_columns(comparison.category_rates()),
        second_look=_second_look(comparison),
    )


def _second_look(comparison: Comparison) -> SecondLook:
    (category,) = comparison.default_downgrade
    rates = comparison.category_rates().set_index("category").loc[category]
    spared, missed = comparison.second_look_counts()
    return SecondLook(category=category, lesions=rates["n"], cancers=rates["positives"], spared=spared, missed=missed)


def _columns(table: pd.DataFrame) -> Columns:
    return table.round(6).to_dict("list")
