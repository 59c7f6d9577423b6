"""The TRIPOD+AI checklist, with what the study itself can answer filled in."""

import tomllib
from importlib.resources import files

import pandas as pd

from biopsybench.prose import counted, listing
from biopsybench.reports import methods
from biopsybench.reports.document import Results, Table
from biopsybench.reports.limitations import sample_size
from biopsybench.studies.results import StudyResult
from biopsybench.tables.summary import headline

OPEN = "☐ For the authors"
_CAPTION = (
    "The items of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378), paraphrased. A box marks what only the "
    "authors can supply. A journal will want the official form."
)


def checklist(result: StudyResult, results: Results, titles: list[str]) -> Table:
    """`titles` are those of the sections that the answers may point to."""
    asked = tomllib.loads((files("biopsybench.reports") / "checklist.toml").read_text(encoding="utf-8"))
    known = _of_any_study(result, results.question, titles) | results.checklist
    known |= _of_training(result) if result.study.split.trains else _of_testing(result)
    rows = [(item, question, known.get(item) or OPEN) for item, question in asked.items()]
    return Table(_CAPTION, pd.DataFrame(rows, columns=["Item", "What a paper should give", "In this study"]))


def _partly(known: str, rest: str) -> str:
    return known and f"{known} ☐ Add {rest}."


def _of_any_study(result: StudyResult, question: str, titles: list[str]) -> dict[str, str]:
    dataset, words = result.dataset, result.dataset.schema.words
    (outcome,) = dataset.with_role("outcome")
    sites = f"The data name {counted(dataset.cases['site'].nunique(), 'site')}." if "site" in dataset.cases else ""
    groups = next((title for title in titles if title in ("Subgroups", "Sites")), "")
    by_site = sites and groups
    return {
        "2": _partly("The first page has the main results.", "the background and your conclusion"),
        "4": question,
        "5a": _partly(methods.source(dataset), "how they were gathered"),
        "5b": methods.dates(dataset),
        "6a": _partly(sites, "the setting"),
        "6b": _partly(methods.selection(dataset), "the criteria"),
        "7": _partly("See Cases for the exclusions and checks.", "anything done to the file beforehand"),
        "8a": _partly(
            f"'{outcome.name}': {words.positive} or {words.negative}. {words.censoring}".strip(),
            "how it was established",
        ),
        "12d": "The main model's results are given for each site." if by_site else "",
        "18e": _partly(f"Their SHA-256 hash, as read, begins {dataset.hash[:16]}.", "who may have them"),
        "18f": f"{methods.software_methods()} The study's bundle reruns it.",
        "20a": "See Cases.",
        "20b": "See Cases.",
        "21": f"{headline(dataset)} See Cases for each analysis.",
        "23a": f"See Results and {groups}." if groups else _partly("See Results." * ("Results" in titles), "subgroups"),
        "23b": f"See {by_site}." if by_site else "",
        "26": _partly("See Limitations.", "those that only you know of"),
    }


def _of_training(result: StudyResult) -> dict[str, str]:
    return {
        "9a": _partly(methods.inputs(result.dataset), "why these"),
        "10": _partly(sample_size(result), "how the size was decided"),
        "11": methods.missing_data(result),
        "12a": f"By {result.study.split.describe()}. See Methods.",
        "12b": "Inside each model, from its training cases alone.",
        "12c": f"{listing((choice.label for choice in result.study.models), 20)}. See Methods.",
        "12f": "None.",
        "12g": "By the fit that had not seen the case.",
        "13": "None before training. Any weighting is part of a model's own method.",
        "16": f"They are parts of one dataset, split by {result.study.split.describe()}.",
        "22": "Formulas and odds ratios are under The fitted models. Any model can be frozen as a file.",
        "24": "No model was updated.",
    }


def _of_testing(result: StudyResult) -> dict[str, str]:
    frozen = result.study.split.kind == "validation"
    return {
        **dict.fromkeys(("12a", "12b", "12c", "12f", "13", "24"), "Nothing was trained or updated here."),
        "12g": "From the frozen model. See Methods."
        if frozen
        else _partly("They were supplied.", "how they were made"),
        "20c": "See The new cases beside the training cases." if frozen else "",
    }
