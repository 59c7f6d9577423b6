"""Street's question: how much is lost without the lymph-node count, which takes an operation to learn?"""

import re

from biopsybench.tables.dataset import Dataset
from biopsybench.tables.vocabulary import name_key, term_for

_TERMS = ("positive_nodes", "node_status", "after_node_surgery")
_TREATMENT = re.compile("therapy|chemo|hormon|irradiat|tamoxifen")
_DISTANT_SPREAD = re.compile("[am] ?stage")


def node_inputs(dataset: Dataset) -> list[str]:
    """Return the count, and the inputs that would give it away, such as the stage."""
    return [name for name in _after_surgery(dataset) if not _TREATMENT.search(name_key(name))]


def treatment_inputs(dataset: Dataset) -> list[str]:
    """Return the treatments. They are partly chosen by the count, so they carry a little of it."""
    return [name for name in _after_surgery(dataset) if _TREATMENT.search(name_key(name))]


def _after_surgery(dataset: Dataset) -> list[str]:
    names = [column.name for column in dataset.with_role("input")]
    return [name for name in names if term_for(name).key in _TERMS and not _DISTANT_SPREAD.fullmatch(name_key(name))]
