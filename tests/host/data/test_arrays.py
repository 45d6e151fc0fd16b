"""Arrays and data frames as sources."""

import numpy as np
import pandas as pd
import pytest

from qceptron.data.dataset import Schema
from qceptron.data.load import load, load_like
from qceptron.errors import InputError

X = np.column_stack([np.arange(10.0), np.random.default_rng(0).normal(size=10)])


@pytest.mark.parametrize(
    ("y", "classes"),
    [([0, 1] * 5, ("0", "1")), (["a", "b"] * 5, ("a", "b")), ([[False], [True]] * 5, ("0", "1"))],
)
def test_arrays_are_taken_as_they_are(y, classes):
    data = load((X, y))
    assert data.schema == Schema(("x1", "x2"), ("y",), "classify", (classes,))
    assert np.array_equal(data.values, X)
    assert data.targets.ravel().tolist() == [0, 1] * 5


def test_several_real_targets():
    data = load((X, X / 3))
    assert data.schema.targets == ("y1", "y2")
    assert np.array_equal(data.targets, X / 3)


def test_missing_values_skip_rows():
    data = load(([[1, 2], [np.inf, 3], [4, 5], [6, 7], [8, None]], ["a", "b", None, "b", "a"]))
    assert (data.file_rows.tolist(), data.skipped) == ([1, 4], 3)


def test_frame_is_read_like_a_file():
    frame = pd.DataFrame({"id": range(10), "site": "north", "t": X[:, 1], "fault": [0, 1] * 5})
    data = load(frame)
    assert data.schema == Schema(("t",), ("fault",), "classify", (("0", "1"),))
    assert load((frame[["id", "t"]], frame["fault"])).schema.features == ("id", "t")


def test_arrays_match_by_position_and_frames_by_name():
    schema = Schema(("a", "b"), ("out",), "regress")
    assert load_like((X, None), schema).targets is None
    data = load_like((pd.DataFrame(X, columns=["B", "A"]), X[:, 1]), schema)
    assert np.array_equal(data.values, X[:, ::-1])
    assert np.array_equal(data.targets, X[:, 1:])
    with pytest.raises(InputError, match="1 column, but the model has 2 inputs"):
        load_like((X[:, :1], None), schema)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ((X, None), "needs targets"),
        ((X, [0, 1]), "10 rows but y has 2"),
        (([[1, 2], [3]], [0, 1]), "not a table"),
        ((np.zeros((2, 2, 2)), [0, 1]), "3 dimensions"),
        (([], []), "empty"),
        ((X, np.ones((10, 65))), "limit of 64 outputs"),
        (X, "a pair"),
    ],
)
def test_unusable_arrays_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        load(source)
