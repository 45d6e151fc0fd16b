"""Files that look like something else, and would train happily if they were misread."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from qceptron.data.load import load, load_like
from qceptron.data.reading.printed_line import Reading, parse_line
from qceptron.data.selection import Selection
from qceptron.errors import InputError

FIRST = Selection(target=("1",))


@pytest.mark.parametrize("name", ["CO₂", "μT", "ΔP", "R (kΩ)", "T ℃", "温度", "coding: latin-1 é"])
@pytest.mark.parametrize("repeats", [1, 200])
def test_valid_utf8_always_wins(write, name, repeats):
    data = load(write(f"{name},y\n" + "\u22121.5,à\n2e\u22122,é\n" * repeats))
    assert (data.schema.features, data.schema.classes) == ((name,), (("à", "é"),))
    assert data.values[:2].tolist() == [[-1.5], [0.02]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r"])
def test_first_accent_far_down_the_file(write, encoding, end):
    text = "x,y\n" + "1.5,hiver\n" * 30 + "2.5,été\n" + "1.5,hiver\n" * 9
    path = write(text.replace("\n", end).encode(encoding))
    data = load(path)
    assert data.schema.classes == (("hiver", "été"),)
    assert any("not valid UTF-8" in note for note in data.notes) == (encoding == "cp1252")


def test_characters_lost_before_the_file_was_saved_are_reported(write):
    data = load(write("x,y\n" + "1.5,été\n" * 30 + "2.5,\ufffdt\ufffd\n"))
    assert any("could not be decoded (row 32)" in note for note in data.notes)


SPACED = "23,59, 53,6, 100,78\n-1,5, 40,2, 7,25\n19,25, 61,0, 99,5\n"


@pytest.mark.parametrize(
    ("text", "selection"),
    [
        (SPACED, Selection(decimal=",")),
        (SPACED, Selection(decimal=",", separator=",")),
        (SPACED.replace("61,0", "61").replace(" ", "\t"), Selection(decimal=",")),
        ("a, b, y\n" + SPACED, Selection(decimal=",")),
        (
            "a:23,59, b:53,6, y:100,78\na:-1,5, b:40,2, y:7,25\na:19,25, b:61, y:99,5\n",
            Selection(decimal=","),
        ),
    ],
)
def test_decimal_commas_between_spaced_commas(write, text, selection):
    data = load(write(text), selection)
    assert data.values.tolist() == [[23.59, 53.6], [-1.5, 40.2], [19.25, 61]]
    assert data.targets.ravel().tolist() == [100.78, 7.25, 99.5]


@pytest.mark.parametrize(
    "text", [SPACED, "a, b, y\n" + SPACED, "T: 23,5 H: 40,1\nT: 21,5 H: 44,2\n"]
)
def test_comma_that_may_be_either_is_refused(write, text):
    with pytest.raises(InputError, match=r"decimal comma or a separator.*--decimal ,"):
        load(write(text))


@pytest.mark.parametrize(("above", "separator"), [("a,b,y\n", None), ("", ",")])
def test_unevenly_spaced_separators(write, above, separator):
    data = load(write(above + "512,30, up\n498,41, down\n"), Selection(separator=separator))
    assert data.values.tolist() == [[512, 30], [498, 41]]


@pytest.mark.parametrize("above", ["", "colour,r,g\n", "#rate,100,2\ncolour,r,g\n", "# note\n"])
@pytest.mark.parametrize("other", ["blue", "#0000ff"])
@pytest.mark.parametrize("separator", ",;\t ")
def test_labels_that_start_with_a_hash(write, above, other, separator):
    text = above + f"#ff0000,250,3\n{other},4,9\n# red,7,7\n#ff0000,241,8\n{other},6,2\n"
    data = load(write(text.replace(",", separator)), FIRST)
    assert data.values.tolist() == [[250, 3], [4, 9], [241, 8], [6, 2]]
    assert set(data.schema.classes[0]) == {"#ff0000", other}


def test_hash_key_of_a_keypad(write):
    text = "key,volts\n" + "1,0.5\n2,1.5\n#,2.5\n" * 2
    data = load(write(text), Selection(target=("key",), task="classify"))
    assert data.schema.classes == (("1", "2", "#"),)


@pytest.mark.parametrize("text", ["up,5\n#up,9\ndown,7\n", "1.5,5\n#2.5,9\n3.5,7\n"])
def test_rows_commented_out_stay_out(write, text):
    assert load(write(text), FIRST).values.tolist() == [[5], [7]]


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("labels", [(0, 1), ("down", "up")])
def test_default_header_of_pandas(write, index, labels):
    rows = [[100 + 37 * row % 91, row * row % 23, labels[row % 2]] for row in range(12)]
    data = load(write(pd.DataFrame(rows).to_csv(index=index)))
    assert data.values.tolist() == [row[:2] for row in rows]
    assert data.schema.classes == (tuple(map(str, labels)),)


def test_first_row_that_may_be_the_default_header(write):
    path = write("0,1,2\n5,3,9\n2,0,4\n7,8,1\n")
    with pytest.raises(InputError, match="--header or --no-header"):
        load(path)
    assert [len(load(path, Selection(header=flag))) for flag in (True, False)] == [3, 4]


def test_first_row_of_zero_and_one_is_data_if_both_come_again(write):
    assert load(write("0,1\n1,0\n0,1\n1,0\n")).values[0].tolist() == [0]
    path = write("0,1\n1,3\n2,5\n3,7\n4,9\n5,11\n")
    with pytest.raises(InputError, match="--header or --no-header"):
        load(path)
    assert load(path, Selection(header=False)).values[0].tolist() == [0]


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("Temp: {} C  Light: {} lx", ("Temp", "Light")),
        ("Temp: {} °C Air pressure: {} hPa", ("Temp", "Air pressure")),
        ("Raw: {} counts  Light: {}", ("Raw", "Light")),
        ("max temp: {} min temp: {}", ("max temp", "min temp")),
        ("T in: {} T out: {}", ("T in", "T out")),
        ("a: {}  G force: {}", ("a", "G force")),
        ("T={}C H={}%", ("T", "H")),
        ("T:{}°C,P:{}hPa", ("T", "P")),
    ],
)
def test_units_in_pairs(write, form, names):
    assert parse_line(form.format(1.5, 40)) == Reading(names, (1.5, 40))
    text = f"{form.format(1.5, 40)}  State: hot\n{form.format(-2.5, 7)}  State: cold\n"
    data = load(write(text))
    assert (data.schema.features, data.schema.targets) == (names, ("State",))
    assert data.values.tolist() == [[1.5, 40], [-2.5, 7]]


def test_endings_that_differ_are_not_units(write):
    assert load(write("x:1.5 room:1A\nx:2.5 room:1C\n")).schema.classes == (("1A", "1C"),)
    with pytest.raises(InputError, match="'900mV' is not a number"):
        load(write("u=1.5V y=0\nu=2.5V y=1\n" * 3 + "u=900mV y=0\n"))


def test_line_cut_before_its_unit(write):
    data = load(write("T=1.5C H=40%\nT=2.5C H=45%\n" * 3 + "T=2.5C H=4"))
    assert (len(data), data.skipped) == (6, 1)


@pytest.mark.parametrize(("one", "zero"), [("True", "FALSE"), ("yes", "No"), ("ON", "off")])
def test_switches_are_features_of_one_and_zero(write, one, zero):
    rows = f"2.5,{one},{zero}\n1.5,{zero},{one}\n3.5,NA,{one}\n"
    data = load(write("x,door,y\n" + rows))
    assert data.values.tolist() == [[2.5, 1], [1.5, 0]]
    assert data.schema.classes == ((zero, one),)
    for text in ("x,door,y\n" + rows, rows):
        again = load_like(write(text), data.schema)
        assert (again.values.tolist(), again.targets.tolist()) == (data.values.tolist(), [[0], [1]])


def test_truth_table_of_booleans(write, tmp_path):
    frame = pd.DataFrame(
        [(a, b, a and b) for a in (False, True) for b in (False, True)], columns=["a", "b", "y"]
    )
    book = openpyxl.Workbook()
    for row in [list(frame.columns), *frame.to_numpy().tolist()]:
        book.active.append(row)
    book.save(tmp_path / "and.xlsx")
    texts = [write(frame.to_csv(index=False, header=header)) for header in (True, False)]
    for source in (tmp_path / "and.xlsx", *texts):
        data = load(source)
        assert data.values.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
        assert data.targets.ravel().tolist() == [0, 0, 0, 1]


def test_typo_among_switches_is_refused_but_a_third_answer_is_text(write):
    rows = "x,door,y\n" + "1.5,yes,a\n2.5,no,b\n" * 3
    with pytest.raises(InputError, match="row 8, column 'door': 'yse'"):
        load(write(rows + "3.5,yse,a\n"))
    assert load(write(rows + "3.5,maybe,a\n" * 3)).schema.features == ("x",)


@pytest.mark.parametrize("row", [(335, 335, 407), (98, 335, 407), (512, 300), (1, 234, 567, 890)])
@pytest.mark.parametrize("form", ["{}", "acc: {}", "12:00:01.123 -> {}"])
def test_readings_parted_by_spaces_are_not_thousands(write, row, form):
    rows = [[number + step % 3 for number in row] for step in range(6)]
    text = "".join(form.format(" ".join(map(str, one))) + "\n" for one in rows)
    data = load(write(text), Selection(task="novelty"))
    assert data.values.tolist() == rows


@pytest.mark.parametrize("separator", ",\t")
def test_spaced_readings_before_another_separator_are_refused(write, separator):
    path = write(f"335 335 407{separator}flat\n407 335 335{separator}side\n")
    with pytest.raises(InputError, match=r"several readings or one number.*--decimal"):
        load(path)
    assert load(path, Selection(decimal=".")).values[0].tolist() == [335_335_407]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('{"payload": {"values": [[1.5, 2], [3.5, 4]]}}', "JSON"),
        ('[\n  {"x": 1.5, "y": 2},\n  {"x": 3.5, "y": 4}\n]\n', "JSON"),
        (b"RIFF$\n\0\0WAVEfmt 1,2\n3,4\n", "WAV"),
    ],
)
def test_other_json_and_a_damaged_wav_are_refused_by_name(write, content, name):
    with pytest.raises(InputError, match=f"is (not )?a (readable )?{name}"):
        load(write(content))


def stamps(count):
    return pd.date_range("2024-05-01", periods=count, freq="5min")


@pytest.mark.parametrize("times", [stamps(20), stamps(20).astype("int64") // 10**6])
def test_a_time_is_never_the_target(write, times):
    frame = pd.DataFrame({"x": np.arange(20) * 7 % 11, "state": list("ab") * 10, "time": times})
    assert load(write(frame.to_csv(index=False))).schema.targets == ("state",)
    with pytest.raises(InputError, match=r"'time' holds times.*--target"):
        load(write(frame.drop(columns="state").to_csv(index=False)))


@pytest.mark.parametrize(("name", "apart"), [("entity_id", 1), ("what", 3)])
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [2, 1, 0]])
def test_a_row_for_each_sensor_is_named(write, name, apart, order):
    columns = {name: ["t", "rh", "lux"] * 10, "value": np.arange(30) * 7 % 11 + 0.5}
    frame = pd.DataFrame(columns | {"at": stamps(30)[np.arange(30) // apart]}).iloc[:, order]
    with pytest.raises(InputError, match=f"a row for each sensor: column '{name}'"):
        load(write(frame.to_csv(index=False)))
    assert len(load(frame, Selection(as_is=True, target=(name,)))) == 30


def test_labels_that_share_a_coarse_time_are_no_sensors():
    columns = {"at": stamps(60)[np.arange(60) // 6], "moisture": np.arange(60) * 7 % 11 + 0.5}
    assert len(load(pd.DataFrame(columns | {"state": (["dry"] * 3 + ["wet"] * 3) * 10}))) == 60


def test_whole_numbers_called_labels_are_never_a_quantity(write):
    path = write("x,label\n" + "".join(f"{n * 7 % 11}.5,{n % 65}\n" for n in range(130)))
    with pytest.raises(InputError, match="65 different labels"):
        load(path)
    assert load(path, Selection(task="regress")).schema.task == "regress"
