"""Which columns and rows are used, and what the labels mean."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from qceptron.data.load import load
from qceptron.data.reading.text import Lines
from qceptron.data.selection import Selection
from qceptron.errors import InputError

COUNT = 20
NOISE = np.random.default_rng(0).normal(size=COUNT).round(3)
RISING = np.cumsum(np.random.default_rng(1).integers(1, 60, size=COUNT))
SHUFFLED = np.random.default_rng(2).permutation(COUNT)
MILLIS = 5021 + 100 * np.arange(COUNT) + SHUFFLED % 3


def beside_a_sensor(name, cells):
    rows = [f"{cell},{NOISE[row]},{'ab'[row % 2]}\n" for row, cell in enumerate(cells)]
    return ("" if name is None else f"{name},sensor,y\n") + "".join(rows)


def labelled(labels):
    return "x,y\n" + "".join(f"{NOISE[row % COUNT]},{label}\n" for row, label in enumerate(labels))


def said(data, text):
    return any(text in note for note in data.notes)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ID number", SHUFFLED * 977),
        ("subjectId", SHUFFLED % 3),
        ("", RISING),
        ("#", range(1, 21)),
        ("Nummer", range(COUNT)),
        ("Nummer", SHUFFLED),
        ("millis", RISING),
        ("Time (s)", RISING / 10),
        ("t", MILLIS),
        ("when", 1_700_000_000 + RISING),
        ("year", 2007 + SHUFFLED % 3),
        (None, MILLIS),
        (None, range(140, 160)),
    ],
)
def test_identifier_is_left_out_unless_kept(write, name, cells):
    path = write(beside_a_sensor(name, cells))
    data = load(path)
    assert data.values.ravel().tolist() == NOISE.tolist()
    assert said(data, "--keep")
    for selection in (Selection(keep=("1",)), Selection(keep_all=True)):
        assert load(path, selection).values[:, 0].tolist() == list(cells)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("pressure", RISING),
        ("T", RISING / 10),
        ("temperature", range(20, 40)),
        ("count", SHUFFLED * 7),
        ("UV index", SHUFFLED % 9),
        ("Id", NOISE),
        ("humid", RISING),
        ("rise time", RISING),
        ("hertz", 1_500_000_000 + SHUFFLED),
        (None, RISING),
    ],
)
def test_measurement_stays(write, name, cells):
    assert load(write(beside_a_sensor(name, cells))).values[:, 0].tolist() == list(cells)


def test_only_feature_stays(write):
    assert load(write("index,y\n1,2.5\n2,3.5\n3,4.5\n")).schema.features == ("index",)


def test_text_column_is_left_out_and_cannot_be_kept(write):
    path = write(beside_a_sensor("site", ["north", "7", "south"]))
    assert said(load(path), "Left out 'site': text")
    with pytest.raises(InputError, match="--keep cannot"):
        load(path, Selection(keep=("site",)))


@pytest.mark.parametrize("gap", ["", "NA", "?", "nan", "-inf", "1e999", "#N/A", "None", "ovf"])
def test_row_with_a_missing_cell_is_skipped(write, gap):
    data = load(write(beside_a_sensor("a", [gap, 4, 2, 7])))
    assert data.file_rows.tolist() == [3, 4, 5]
    assert data.skipped == 1
    assert said(data, "Skipped 1 row with a missing cell in 'a' (row 2)")


def test_mostly_empty_column_does_not_cost_the_rows(write):
    path = write(beside_a_sensor("spare", ["", 4, "", "", 2, ""]))
    assert load(path).values.shape == (6, 1)
    assert load(path, Selection(keep=("spare",))).values.shape == (2, 2)


@pytest.mark.parametrize("gaps", [",,", "NA,null,-", ",checked,"])
def test_empty_last_columns_are_not_the_target(write, gaps):
    data = load(write(f"x,y,latitude,notes,status\n1.5,4.5,{gaps}\n2.5,7.5,{gaps}\n"))
    assert (data.values.tolist(), data.targets.tolist()) == ([[1.5], [2.5]], [[4.5], [7.5]])
    assert said(data, "the last filled column, 'y'")


@pytest.mark.parametrize("typo", ["1.2.3", "l2", "1_0", "12 mm", '"1,5"'])
@pytest.mark.parametrize("row", [0, 2, 3])
def test_typo_names_its_place(write, typo, row):
    cells = [1.5, 4.5, 2.5, 7.5]
    cells[row] = typo
    with pytest.raises(InputError, match=rf"data1.csv, row {row + 2}, column 'a'"):
        load(write(beside_a_sensor("a", cells)))
    with pytest.raises(InputError, match=rf"row {row + 2}, column 'y'"):
        load(write(labelled(cells)))


def test_typo_in_the_first_row_does_not_make_it_a_header(write):
    with pytest.raises(InputError, match=r"row 1, column 'column1'.*--header"):
        load(write(beside_a_sensor(None, ["1.5x", 4.5, 2.5, 7.5])))


@pytest.mark.parametrize(
    ("labels", "classes", "indices"),
    [
        (["b", "A", " a", "A", "B ", "b"], ("A", "b"), [1, 0, 0, 0, 1, 1]),
        (["10", "2", "2.0", "+10"], ("2", "10"), [1, 0, 0, 1]),
        (["wave", "none", "NA"], ("none", "wave"), [1, 0]),
        (["1", "-1"], ("-1", "1"), [1, 0]),
        (["1", "1"], ("0", "1"), [1, 1]),
        (["0", "0"], ("0", "1"), [0, 0]),
        (["-1", "-1"], ("-1", "1"), [0, 0]),
        (["True", "TRUE"], ("false", "true"), [1, 1]),
    ],
)
def test_classes(write, labels, classes, indices):
    data = load(write(labelled(labels)))
    assert data.schema.classes == (classes,)
    assert data.targets.ravel().tolist() == indices


def test_class_with_one_row_is_reported(write):
    assert said(load(write(labelled("aab"))), "Classes of 'y' with only one row: 'b'")


def test_single_class_is_refused(write):
    with pytest.raises(InputError, match="every row has the class 'a'"):
        load(write(labelled("aaa")))


def test_digits_and_letters_are_classes_on_request(write):
    data = load(write(labelled("112233AA")), Selection(task="classify"))
    assert data.schema.classes == (("1", "2", "3", "A"),)


@pytest.mark.parametrize(
    ("labels", "task"),
    [([3, 4, 5] * 3, "classify"), ([0.5, 1.5] * 3, "regress"), (RISING, "regress")],
)
def test_task_is_chosen_and_told(write, labels, task):
    data = load(write(labelled(labels)))
    assert data.schema.task == task
    assert said(data, "--task")
    regressed = load(write(labelled(labels)), Selection(task="regress"))
    assert regressed.targets.ravel().tolist() == list(labels)


def test_several_targets(write):
    path = write("x,fan,lamp,u,v,site\n1,on,0,.5,3,a\n5,off,1,.7,4,b\n2,on,1,.1,9,c\n")
    data = load(path, Selection(target=("FAN", "3")))
    assert data.schema.classes == (("off", "on"), ("0", "1"))
    assert data.targets.tolist() == [[1, 0], [0, 1], [1, 1]]
    assert load(path, Selection(target=("v", "u"))).targets[0].tolist() == [3, 0.5]
    with pytest.raises(InputError, match="Several targets"):
        load(path, Selection(target=("fan", "site")))


def test_unknown_column_lists_the_known_ones(write):
    with pytest.raises(InputError, match=r"no column 'z' for --drop.*'x', 'y'"):
        load(write(labelled("ab")), Selection(drop=("z",)))


def test_groups(write):
    path = write("x,who,recording,label\n1,bo,4,a\n5,al,4,a\n2,Bo,7,b\n")
    data = load(path)
    assert (data.schema.features, data.group_column) == (("x",), "recording")
    assert data.groups.tolist() == [4, 4, 7]
    data = load(path, Selection(group="WHO"))
    assert (data.schema.features, data.group_column) == (("x",), "who")
    assert data.groups.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("cells", "elapsed"),
    [
        ([50, 20, 80], [0, -30, 30]),
        (["2024-01-31 23:59:59", "2024-02-01T00:00:01.5Z", "2024-02-01"], [0, 2.5, 1]),
        (["01/02/2024 00:00", "31/01/2024 23:00", "01/02/2024 00:01"], [0, -3600, 60]),
        (["23:59:58", "23:59:59.5", "0:00:01"], [0, 1.5, 3]),
    ],
)
def test_times(write, cells, elapsed):
    data = load(write(beside_a_sensor("at", cells)), Selection(time="at"))
    assert data.schema.features == ("sensor",)
    assert (data.times - data.times[0]).tolist() == elapsed


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["01/02/2024", "02/01/2024"], "month first"), (["2024-01-02", "soon"], "row 3.*'soon'")],
)
def test_unclear_times_are_refused(write, cells, message):
    with pytest.raises(InputError, match=message):
        load(write(beside_a_sensor("at", cells)), Selection(time="at"))


def test_input_limit(write):
    assert load(write("0.5," * 1024 + "a\n" + "1.5," * 1024 + "b\n")).values.shape == (2, 1024)
    with pytest.raises(InputError, match="1,025 features exceed the limit of 1,024"):
        load(write("0.5," * 1025 + "a\n" + "1.5," * 1025 + "b\n"))


def test_line_limit(write):
    with pytest.raises(InputError, match=r"row 2.*65,536 characters"):
        load(write("x,y\n" + "1," * 40_000))


def test_huge_line_is_refused_from_its_start():
    assert [len(text) for _, text in Lines(b"1" * 65_536 + b"\r\n2", "log")] == [65_536, 1]
    lines = Lines(b"1.5," * 5_000_000 + b"\n", "log")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"row 1.*65,536 characters"):
            list(lines)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_class_limit_is_enforced_before_the_end_of_the_file(write, monkeypatch):
    monkeypatch.setattr("qceptron.data.reading.body.BATCH_CELLS", 1)
    assert len(load(write(labelled(f"c{n}" for n in range(64)))).schema.classes[0]) == 64
    with pytest.raises(InputError, match="limit of 64 classes"):
        load(write(labelled(f"c{n}" for n in range(3000)) + "1,2,3,4\n"))


def test_file_of_many_batches(write, monkeypatch):
    monkeypatch.setattr("qceptron.data.reading.body.BATCH_CELLS", 1)
    cells = [row * 7 % 11 for row in range(1500)] + ["2,5", "NA"]
    data = load(write("x;y\n" + "".join(f"{x};{'ab'[n % 2]}\n" for n, x in enumerate(cells))))
    assert data.values.ravel().tolist() == [*cells[:-2], 2.5]
    assert data.targets.ravel().tolist() == [row % 2 for row in range(1501)]


def test_selection_loads_no_heavy_library():
    code = "import sys, qceptron.data.selection; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
