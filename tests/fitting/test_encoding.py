import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biopsybench.errors import InputError
from biopsybench.fitting.encoding import Encoding
from biopsybench.fitting.state import from_plain, to_plain

TRAINING = pd.DataFrame({"age": [40, 50, np.nan, 70], "shape": ["oval", "round", "round", None]})


def test_gaps_are_filled_from_the_training_rows():
    expected = [[40, 1, 0], [50, 0, 1], [50, 0, 1], [70, 1 / 3, 2 / 3]]
    np.testing.assert_allclose(Encoding.learn(TRAINING).matrix(TRAINING), expected)


def test_a_later_table_is_matched_by_name_and_a_new_level_counts_as_missing():
    later = pd.DataFrame({"shape": pd.Categorical(["round", "lobular"], ["round", "lobular", "oval"]), "age": [1, 2]})
    np.testing.assert_allclose(Encoding.learn(TRAINING).matrix(later), [[1, 0, 1], [2, 1 / 3, 2 / 3]])


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="needs the columns shape"):
        Encoding.learn(TRAINING).matrix(TRAINING[["age"]])


keys = st.sampled_from(["$array", "$objects", "$items", "$encoding"]) | st.text()
leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8))
def test_learned_values_come_back_from_json_whatever_the_columns_are_called(value):
    assert from_plain(json.loads(json.dumps(to_plain(value)))) == value


def test_an_object_that_would_need_pickling_is_refused():
    with pytest.raises(TypeError, match="only plain data"):
        to_plain({"tree": object()})
