import os
from pathlib import Path

import numpy as np
import pytest

from qceptron.data.dataset import Verdict
from qceptron.data.load import load, load_like
from qceptron.data.selection import Selection
from qceptron.errors import InputError
from support.recordings import recording, save


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def classes(names, text=recording, **options):
    data = load(save(names, text), Selection(**options))
    assert data.schema.targets == ("label",)
    return " ".join(data.schema.classes[0])


@pytest.mark.parametrize(
    "name",
    [
        *("wave.3.csv", "wave_03.csv", "wave-3.csv", "wave3.csv", "wave (2).csv", "wave.CSV"),
        *("wave3 - Copy.txt", "03_wave.csv", "wave_2024-01-31T12-00-00.log", "wave.3k9f2a.csv"),
    ],
)
def test_the_label_is_the_name_without_its_number(name):
    assert classes([name, "ball_small.csv"]) == "ball_small wave"


@pytest.mark.parametrize(
    "names",
    [
        "wave/1.csv wave/a.csv punch/1.csv",
        "wave/take1.csv punch/take1.csv",
        "wave/wave_left.csv wave/wave_right.csv punch/punch.csv",
        "wave/day1/1.csv punch/day2/1.csv",
        "day1/wave.csv day2/punch.csv",
        "old/wave.1.csv wave.2.csv punch.csv",
    ],
)
def test_subfolders(names):
    assert classes(names.split()) == "punch wave"


def lone(seed):
    return recording(seed, "milli_g")


@pytest.mark.parametrize(
    ("names", "text", "option", "expected"),
    [
        ("alice/wave.csv bob/wave.csv alice/punch.csv", recording, "name", "punch wave"),
        ("alice/wave.csv bob/wave.csv alice/punch.csv", recording, "folder", "alice bob"),
        ("class1.csv class2.csv", lone, "whole-name", "class1 class2"),
        ("1200rpm.csv 1800rpm.csv", lone, "name", "1200rpm 1800rpm"),
        ("1200rpm_1.csv 1200rpm_2.csv 1800rpm_1.csv", lone, "name", "1200rpm 1800rpm"),
        ("2/1.csv 10/1.csv", lone, "folder", "2 10"),
        ("a.csv b.csv", lambda seed: recording(seed, "label,x,y"), "name", "a b"),
        ("a.csv b.csv", lambda _: "x,on\n" + "1.5,0\n2.5,1\n" * 9, "name", "a b"),
    ],
)
def test_an_ambiguous_label_names_the_option(names, text, option, expected):
    with pytest.raises(InputError, match=f"--label-from {option}"):
        classes(names.split(), text)
    assert classes(names.split(), text, label_from=option) == expected


def slow(*values):
    """Files whose last column, w, holds each of these values for a while."""
    return lambda _: "x,w\n" + "".join(f"{n % 7}.5,{w}\n" for w in values for n in range(20))


@pytest.mark.parametrize("values", [(24, 25, 26), (99, 98)])
def test_a_slow_sensor_does_not_replace_the_names(values):
    assert classes(["idle.csv", "wave.csv"], slow(*values)) == "idle wave"


@pytest.mark.parametrize(
    ("names", "text"),
    [
        *(("al.csv bo.csv", slow(*w)) for w in [(0, 1), range(12), (10, 20), ("on", "off")]),
        ("class1.csv class2.csv", slow(24, 25)),
        ("class1.csv class2.csv", slow(0, 1)),
        ("600rpm.csv 900rpm.csv", lambda seed: recording(seed, "x,w")),
        ("fan_600.csv fan_900.csv", lambda seed: recording(seed, "u,v,w")),
        ("day1.csv day2.csv", lambda seed: recording(seed, "u,v,w")),
    ],
)
def test_if_names_and_a_column_could_both_be_the_target_the_run_asks(names, text):
    folder = save(names.split(), text)
    with pytest.raises(InputError, match="--target 'w' or --label-from"):
        load(folder)
    assert load(folder, Selection(target=("w",))).schema.targets == ("w",)


@pytest.mark.parametrize("names", ["x,y,z", "ch1,ch2", "light,tilt"])
def test_a_quiet_axis_is_no_label(names):
    data = load(save(["a.csv", "b.csv"], lambda seed: recording(seed, names, spread=1)))
    assert data.schema.features == tuple(names.split(",")) and data.schema.targets == ("label",)


@pytest.mark.parametrize(
    ("names", "text", "options"),
    [
        ("a.csv b.csv", lambda _: "x,y\n1.5,up\n2.5,down\n", {}),
        ("a.csv b.csv", lambda seed: "x,y\n" + f"1.5,{seed}\n2.5,{seed}\n" * 4, {}),
        ("a.csv b.csv", recording, {"target": ("y",)}),
        ("a.csv b.csv", lambda seed: recording(seed, "x,y"), {"task": "regress"}),
        ("a.csv b.csv", lambda seed: recording(seed, "x,y"), {"label_from": "column"}),
        ("day1.csv day2.csv", lambda seed: recording(seed, "x,y"), {}),
        ("2024-01-31.csv 2024-02-01.csv", lambda seed: recording(seed, "x,y"), {}),
    ],
)
def test_a_column_is_used_as_in_one_file(names, text, options):
    assert load(save(names.split(), text), Selection(**options)).schema.targets == ("y",)


def test_a_real_folder():
    folder = save(["wave.10.csv", "wave.2.csv", "idle.csv", "._idle.csv", "__MACOSX/x.csv"])
    for name in ("Thumbs.db", "README.txt", "LICENSE", "notes.txt", "a.png", "model.qcp"):
        (folder / name).write_text("rate 100\n1,2\n")
    (folder / "empty.csv").touch()
    (folder / "cut.csv").write_text("x,y,z\n")
    (folder / "answers.csv").write_text("file,row,label\nidle.csv,2,wave\n")
    (folder / "idle.2.csv").write_text("Z,x,y\n3,1,2\n")
    if os.name == "posix":
        (folder / "again").symlink_to("..")
        (folder / "a_link.csv").symlink_to("idle.csv")
    data = load(folder)
    assert data.files.names == ("idle.2.csv", "idle.csv", "wave.2.csv", "wave.10.csv")
    assert data.values[0].tolist() == [1, 2, 3]
    notes = " ".join(data.notes)
    assert all(name in notes for name in ("README.txt", "empty.csv", "cut.csv", "answers.csv"))
    assert "Labelled each file by its name" in notes
    named = [folder / name for name in ("idle.csv", "wave.2.csv", "model.qcp", "a.png", "LICENSE")]
    assert load(named).files.names == ("idle.csv", "wave.2.csv")


def test_the_order_of_the_paths_does_not_matter():
    folder = save(["wave.1.csv", "wave.2.csv", "idle.csv"])
    paths, whole = sorted(folder.iterdir()), load(folder)
    for source in (paths[::-1], (*paths, paths[0].resolve()), "data/*.csv", [folder, paths[1]]):
        assert np.array_equal(load(source).values, whole.values)
    assert len(load(tuple(paths[:2]))) == 60


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,z\n1,2\n", "b.csv lacks the column 'y'"),
        ("1.5,2.5\n3.5,4.5\n", "b.csv has 2 columns and no header"),
        ("x,y,z\n1,2,3\n4,5x,6\n7,8,9\n", "b.csv, row 3, column 'y'"),
    ],
)
def test_the_odd_file_is_named(text, message):
    (save(["a.csv", "c.csv"]) / "b.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load("data")


def test_units_must_agree():
    save(["a.csv", "b.csv"], lambda seed: "u\n" + f"1.5{'mV'[seed:]}\n2.5{'mV'[seed:]}\n" * 3)
    with pytest.raises(InputError, match=r"in mV in .*a\.csv, but in V"):
        load("data")


def test_an_empty_folder():
    Path("data").mkdir()
    with pytest.raises(InputError, match="data: found no data"):
        load("data")


def test_notes_do_not_repeat():
    names = [f"{label}.{n}.csv" for label in ("up", "down") for n in range(20)]
    data = load(save(names, lambda seed: "# hi\n" * (1 + seed % 2) + recording(seed) + "1,,2\n"))
    assert len(data.notes) < 7 and "Likewise in 39 other files" in " ".join(data.notes)
    assert "rows 33 of down.0.csv" in " ".join(data.notes)


def test_each_file_is_a_recording():
    text = "who,recording,x\n" + "al,1,4.5\nal,1,2.5\nal,2,3.5\n"
    folder = save(["up.csv", "down.csv"], lambda _: text)
    data = load(folder)
    assert data.groups.tolist() == [0, 0, 1, 2, 2, 3] and data.file_rows.tolist() == [2, 3, 4] * 2
    assert (np.diff(data.beats) == 1).tolist() == [True, False, False, True, False]
    assert len(set(load(folder, Selection(group="who")).groups)) == 1


def test_a_glitch_marks_the_row_of_its_own_file():
    def line(seed):
        rows = [f"{x:.2f},{2 * x:.3f}" for x in np.random.default_rng(seed).random(40)]
        return "\n".join(["x,y", *rows, "900.5,1.001" if seed else "0.5,1.001", ""])

    data = load(save(["day1.csv", "day2.csv"], line))
    assert list(map(str, data.places(data.marked(Verdict.GLITCH)))) == ["42 of day2.csv"]


def test_other_files_are_labelled_by_the_classes_of_the_model():
    schema = load(save(["idle.csv", "wave.csv"])).schema
    save(["wave_7.csv", "wave/1.csv", "other.csv", "idle/wave.csv"], folder="new")
    for path in ("new/wave_7.csv", "new/wave/1.csv", "new/wave"):
        assert set(load_like(path, schema).targets.ravel()) == {1}
    assert load_like("new/other.csv", schema).targets is None
    assert load_like("new/wave_7.csv", schema, Selection(label_from="column")).targets is None
    assert load_like(["new/other.csv", "new/wave_7.csv"], schema).schema.classes[0][2] == "other"
    with pytest.raises(InputError, match="--label-from folder"):
        load_like("new/idle/wave.csv", schema)


@pytest.mark.parametrize(
    "form",
    ["{}{}-2024-03-0{n}_10-11-05/Accelerometer.csv", "{}{}_2024030{n}.csv", "{}_{}/data.csv"],
)
def test_numbered_and_dated_takes_are_one_class(form):
    names = [form.format(name, n, n=n) for name in ("Jump", "Walk") for n in (1, 2)]
    assert classes(names) == "Jump Walk"
    later = save([form.format("Walk", 7, n=7)], folder="later")
    assert set(load_like(later, load("data").schema).targets.ravel()) == {1}
    kind = "whole-folder" if "/" in form else "whole-name"
    assert len(classes(names, label_from=kind).split()) == 4


@pytest.mark.parametrize("form", ["{}/{}.csv", "{}_2024-01-0{}.csv"])
def test_a_number_that_several_takes_share_is_part_of_the_class(form):
    names = [form.format(name, n) for name in ("fault1", "fault2", "sound") for n in (1, 2)]
    assert classes(names) == "fault1 fault2 sound"


def test_each_class_is_listed_with_its_files():
    notes = " ".join(load(save(["Speed_2.csv", "Speed_3.csv", "Off.csv"])).notes)
    assert "'Off' (Off.csv), 'Speed' (Speed_2.csv, Speed_3.csv)" in notes and "whole-name" in notes


@pytest.mark.parametrize("form", ["{}/{}.csv", "{}_{}.csv"])
@pytest.mark.parametrize("sensors", [("Accelerometer", "Gyroscope"), ("acc", "mag")])
def test_a_file_for_each_sensor_needs_times(form, sensors):
    names = [form.format(label, sensor) for label in ("walk", "run") for sensor in sensors]
    with pytest.raises(InputError, match="no column of times"):
        classes(names)
    assert len(load([Path("data", name) for name in names[::2]]).schema.classes[0]) == 2
