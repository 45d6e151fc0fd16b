"""Numbers with a unit are numbers, and labels that merely open with a digit are not."""

import pandas as pd
import pytest

from qceptron.data.load import load, load_like
from qceptron.data.reading.printed_line import Reading, parse_line
from qceptron.data.selection import Selection
from qceptron.errors import InputError

ROWS = [(41, 2.05), (87, -4.35), (29, 1.45), (40, 2.0), (14, 0.7), (81, 4.05), (58, 2.9)]
UNITS = [
    "lbs",
    "kPa",
    "m/s2",
    "m/s^2",
    "µg/m³",
    "°",
    "%RH",
    "mmHg",
    "kΩ",
    "mmH2O",
    "N·m",
    "eV",
    "℃",
]
FORMS = [
    "{x}{unit},{y}{unit}",
    "{x} {unit}, {y} {unit}",
    "{x}{unit} {y}{unit}",
    "{x}{unit}\t{y}{unit}",
    "({x}{unit}, {y}{unit})",
    "Drive: {x}{unit}, Pull: {y}{unit}",
    "Drive={x}{unit} Pull={y}{unit}",
    "Drive: {x} {unit}, Pull: {y}{unit}",
    "Drive: {x} {unit}  Pull: {y} V",
]


def lines(form, unit="V"):
    return "".join(form.format(x=x, y=y, unit=unit) + "\n" for x, y in ROWS)


def pairs(data):
    return list(zip(data.values.ravel().tolist(), data.targets.ravel().tolist(), strict=True))


@pytest.mark.parametrize("form", FORMS)
def test_any_unit_in_any_form(write, form):
    for unit in UNITS:
        text = lines(form, unit)
        data = load(write(text))
        assert (pairs(data), data.schema.task) == (ROWS, "regress"), unit
        assert any(f" in {unit}" in note for note in data.notes)
        first = text.splitlines()[0]
        assert pairs(load_like(write(first), data.schema)) == ROWS[:1], unit
        names = ("Drive", "Pull") if "Drive" in form else None
        assert parse_line(first) == Reading(names, ROWS[0])


@pytest.mark.parametrize("form", ["{x}%;{y}°C", "{x} %;{y} °C", "{x}% {y}°C"])
def test_units_with_a_header_and_decimal_commas(write, form):
    header = "rh;t\n" if ";" in form else "rh t\n"
    data = load(write(header + lines(form).replace(".", ",")))
    assert (pairs(data), data.schema.features) == (ROWS, ("rh",))


def test_units_in_a_data_frame():
    assert pairs(load(pd.DataFrame([(f"{x}%", f"{y}V") for x, y in ROWS]))) == ROWS


@pytest.mark.parametrize("form", ["{x},{y}{unit}", "x:{x} u:{y}{unit}", "x: {x}, u: {y} {unit}"])
@pytest.mark.parametrize("count", [1, 7])
@pytest.mark.parametrize("target", "12")
def test_mixed_units_are_refused(write, form, count, target):
    others = "".join(form.format(x=n, y=900 + n, unit="mV") + "\n" for n in range(count))
    with pytest.raises(InputError, match=r"row 8.*'900 ?mV'.*in 'mV' where the others are in 'V'"):
        load(write(lines(form) + others), Selection(target=(target,)))


@pytest.mark.parametrize(
    "labels",
    [("1A", "2C", "3B"), ("1st", "2nd", "3rd"), ("4th", "5th", "6th"), ("0xA", "0xB", "0xC"),
     ("1a7f", "2a8f", "3a9f"), ("1.wav", "2.wav", "3.wav")],
)  # fmt: skip
def test_labels_and_ids_stay_text(write, labels):
    data = load(write("".join(f"{label},{n}.5,{label}\n" for n, label in enumerate(labels * 2))))
    assert (data.schema.features, data.schema.classes) == (("column2",), (labels,))


def test_few_whole_values_keep_their_names_as_classes(write):
    path = write("1.5,1kg\n2.5,2kg\n3.5,5kg\n" * 2)
    schema = load(path).schema
    assert schema.classes == (("1kg", "2kg", "5kg"),)
    assert load_like(write("2.5,2kg\n"), schema).targets.tolist() == [[1]]
    assert load(path, Selection(task="regress")).targets[:3].tolist() == [[1], [2], [5]]


def test_names_that_look_like_quantities_stay_names(write):
    data = load(write("410nm,435nm,y\n1.5,2,a\n2.5,1,b\n"))
    assert data.schema.features == ("410nm", "435nm")


def test_last_line_cut_anywhere(write):
    for length in range(1, len("12mm,3.25mm")):
        assert pairs(load(write(lines(FORMS[0], "mm") + "12mm,3.25mm"[:length]))) == ROWS


def test_number_without_its_unit_is_missing_unless_it_is_zero(write):
    data = load(write(lines(FORMS[0]) + "900,1V\n0,2V\n"))
    assert (pairs(data), data.skipped) == ([*ROWS, (0, 2)], 1)


@pytest.mark.parametrize(
    "both", ["{}°C {}°F", "{} °C {} °F", "{} C / {} F", "{}C ({}F)", "{} *C, {} *F", "{}% {}%"]
)
@pytest.mark.parametrize("gap", [" ", "  ", ", "])
@pytest.mark.parametrize("names", [("T", "column2", "Hum"), ("Hum", "T", "column3")])
def test_reading_without_a_name_is_a_column(write, both, gap, names):
    parts = [f"T: {both}", "Hum: {}%"]
    form = gap.join(parts if names[0] == "T" else parts[::-1])
    rows = [(x + 0.5, y, x - 0.25) for x, y in ROWS]
    data = load(write("".join(form.format(*row) + "\n" for row in rows)))
    assert data.schema.features + data.schema.targets == names
    assert [(*x, *y) for x, y in zip(data.values, data.targets, strict=True)] == rows
    assert parse_line(form.format(*rows[0])) == Reading(names, rows[0])
