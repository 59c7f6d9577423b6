"""The bundled example datasets."""

import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from biopsybench.errors import InputError
from biopsybench.paths import DATA

if TYPE_CHECKING:
    from biopsybench.tables.dataset import Dataset

# The identifiers are public already. A fixed key only makes the examples the same everywhere.
_PUBLIC_KEY = b"examples"


class Example(NamedTuple):
    title: str
    topic: str
    about: str
    credit: str
    censoring: str = ""


EXAMPLES = {
    name: Example(**entry)
    for name, entry in tomllib.loads((DATA / "examples" / "examples.toml").read_text(encoding="utf-8")).items()
}


def example_path(name: str) -> Path:
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. Choose among {', '.join(EXAMPLES)}.")
    return DATA / "examples" / f"{name}.csv"


@cache
def load_example(name: str, key: bytes = _PUBLIC_KEY) -> "Dataset":
    """Every caller gets the same object, so it must not be changed in place."""
    from biopsybench.tables.dataset import Dataset
    from biopsybench.tables.interpret import build_dataset
    from biopsybench.tables.reading import read_table

    dataset = build_dataset(read_table(example_path(name)), key=key)
    example, words = EXAMPLES[name], dataset.schema.words
    words = words.model_copy(update={"censoring": example.censoring or words.censoring})
    described = {"name": example.title, "credit": example.credit, "words": words}
    return Dataset(dataset.cells, dataset.schema.model_copy(update=described))
