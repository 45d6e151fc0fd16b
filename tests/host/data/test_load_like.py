"""Reading a second file for a model whose columns are settled."""

import numpy as np
import pytest

from qceptron.data.dataset import Schema
from qceptron.data.load import load, load_like
from qceptron.data.selection import Selection
from qceptron.errors import InputError

NAMED = Schema(("Temp", "light"), ("state",), "classify", (("off", "on"),))
BOARD = Schema(("x1", "x2"), ("y",), "classify", (("0", "1"),))
# Trained without a header, with the first column dropped.
DROPPED = Schema(("column2", "column3"), ("column4",), "classify", (("off", "on"),))
TARGET_FIRST = Schema(("column2", "column3"), ("column1",), "regress")
VALUES = [[1.5, 30], [2.5, 10]]


@pytest.mark.parametrize(
    ("schema", "text", "targets"),
    [
        (NAMED, "STATE,extra,Light,temp\nON,9,30,1.5\noff,x,10,2.5\n", [1, 0]),
        (NAMED, "temp,light\n1.5,30\n2.5,10\n", None),
        (NAMED, "temp,light,state\n1.5,30,\n2.5,10,?\n", None),
        (NAMED, "1.5,30,on\n2.5,10,off\n", [1, 0]),
        (NAMED, "1.5,30\n2.5,10\n", None),
        (BOARD, "a,b,recording,label\n1.5,30,1,1.0\n2.5,10,2,0\n", [1, 0]),
        (BOARD, "id,a,b\n7,1.5,30\n9,2.5,10\n", None),
        (BOARD, "x2,x1,label\n30,1.5,1\n10,2.5,-1\n", [1, 0]),
        (BOARD, "1.5,30,true\n2.5,10,false\n", [1, 0]),
        (DROPPED, "77,1.5,30,on\n12,2.5,10,off\n", [1, 0]),
        (DROPPED, "1.5,30,on\n2.5,10,off\n", [1, 0]),
        (DROPPED, "north,1.5,30\nsouth,2.5,10\n", None),
        (DROPPED, "1.5,30\n2.5,10\n", None),
        (TARGET_FIRST, "0.5,1.5,30\n0.7,2.5,10\n", [0.5, 0.7]),
        (TARGET_FIRST, "1.5,30\n2.5,10\n", None),
    ],
)
def test_columns_are_matched(write, schema, text, targets):
    data = load_like(write(text), schema)
    assert data.schema == schema
    assert data.values.tolist() == VALUES
    assert (None if data.targets is None else data.targets.ravel().tolist()) == targets


@pytest.mark.parametrize(
    ("schema", "text", "message"),
    [
        (NAMED, "temp,lux,state\n1.5,30,on\n", "lacks the model's column 'light'"),
        (NAMED, "1.5,30,4,on\n2.5,10,3,off\n", "cannot tell which"),
        (NAMED, "temp,light\n1.5,3O\n2.5,10\n", "row 2, column 'light'"),
        (BOARD, "x1,x2,y\n1,3,0\n2,1,l\n4,4,1\n", "row 3, column 'y'"),
        (DROPPED, "77,1.5,30\n12,2.5,10\n", "--drop"),
    ],
)
def test_doubtful_match_is_refused(write, schema, text, message):
    with pytest.raises(InputError, match=message):
        load_like(write(text), schema)


@pytest.mark.parametrize("labels", [("on", "off"), ("1", "0")])
def test_target_that_is_not_last_needs_an_option(write, labels):
    schema = Schema(NAMED.features, NAMED.targets, "classify", (labels[::-1],))
    path = write("{},1.5,30\n{},2.5,10\n".format(*labels))
    with pytest.raises(InputError, match=r"cannot tell which.*--target"):
        load_like(path, schema)
    data = load_like(path, schema, Selection(target=("1",)))
    assert (data.values.tolist(), data.targets.tolist()) == (VALUES, [[1], [0]])


def test_options_of_the_training_file_serve_for_the_test_file(write):
    selection = Selection(target=("2",), drop=("1", "5"))
    path = write("77,on,1.5,30,4\n12,off,2.5,10,3\n")
    schema = load(path, selection).schema
    assert load_like(path, schema, selection).values.tolist() == VALUES
    assert load_like(write("1.5,30\n2.5,10\n"), schema, selection).values.tolist() == VALUES


def test_new_class_is_appended_and_reported(write):
    data = load_like(write("temp,light,state\n1.5,30,dim\n2.5,10,on\n"), NAMED)
    assert data.schema.classes == (("off", "on", "dim"),)
    assert data.targets.ravel().tolist() == [2, 1]
    assert "not seen: 'dim'" in data.notes[-1]


def test_rows_without_a_label(write):
    path = write("temp,light,state\n1.5,30,\n2.5,10,on\n,5,on\n")
    assert load_like(path, NAMED).file_rows.tolist() == [3]
    data = load_like(path, NAMED, keep_unlabelled=True)
    assert (data.values.tolist(), data.skipped) == (VALUES, 1)
    np.testing.assert_array_equal(data.targets, [[np.nan], [1]])
