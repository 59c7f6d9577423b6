"""New cases that the model has already learned from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biopsybench.frozen.profile import Profile
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.pseudonyms import PSEUDONYM


def identifiers(dataset: Dataset) -> list[pd.Series]:
    """Return the columns of pseudonyms, whatever their role: a sample number identifies a case as well."""
    named = [each.name for each in dataset.schema.columns if each.role in ("patient", "lesion", "ignored")]
    filled = [dataset.cells[name][dataset.cells[name] != ""] for name in named]
    # A number that counts a patient's lesions recurs throughout, and identifies nobody.
    return [
        each
        for each in filled
        if each[:1].str.fullmatch(PSEUDONYM).any()
        and (each.name in _patient(dataset) or each.nunique() > len(each) / 10)
    ]


def _patient(dataset: Dataset) -> list[str]:
    return [each.name for each in dataset.with_role("patient")]


def seen_before(
    profiles: Sequence[Profile], new: Dataset, inputs: pd.DataFrame, old: Dataset, old_inputs: pd.DataFrame
) -> pd.Series | None:
    """Mark the new rows whose identifier and inputs both match an old row. None if either has no identifier.

    An identifier alone proves nothing, since two hospitals both have a patient 17. Nor do inputs alone.
    """
    ours, theirs = identifiers(new), identifiers(old)
    if not (ours and theirs):
        return None
    # An input that one file lacks altogether must not hide a match.
    shared = [each.name for each in profiles if inputs[each.name].notna().any() and old_inputs[each.name].notna().any()]
    known = np.concatenate([_fingerprints(each, old_inputs[shared]) for each in theirs])
    seen = pd.Series(False, inputs.index)
    for each in ours:
        seen[each.index[_fingerprints(each, inputs[shared]).isin(known)]] = True
    return seen


def _fingerprints(identifier: pd.Series, inputs: pd.DataFrame) -> pd.Series:
    table = pd.concat([identifier, inputs.loc[identifier.index]], axis=1, ignore_index=True)
    return pd.util.hash_pandas_object(table, index=False)
