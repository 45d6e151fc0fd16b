"""One table, saved in many ways, must always give the same numbers."""

import io
import re
import sys

import numpy as np
import openpyxl
import pytest

from qceptron.data.load import load
from qceptron.data.selection import Selection
from qceptron.errors import InputError

HEADER = "température,light,state\n"
ROWS = "21.5,300,on\n-0.25,1200,off\n19.125,45,on\n1e-3,7,off\n22.0,980,été\n18.75,64,été\n"
CLEAN = HEADER + ROWS
VALUES = [[21.5, 300], [-0.25, 1200], [19.125, 45], [0.001, 7], [22, 980], [18.75, 64]]
SEMICOLONS = CLEAN.replace(",", ";")
COMMA_DECIMALS = SEMICOLONS.replace(".", ",")


def quote_all(text, separator=","):
    return re.sub(rf"[^{separator}\n]+", r'"\g<0>"', text)


def inserted(line):
    return CLEAN.replace("19.125", f"{line}\n19.125")


FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "uneven tabs": CLEAN.replace(",", "\t").replace("\t45", "\t\t45"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": CLEAN.replace(",", "    ").replace("\n", " \n  "),
    "comma and tab": CLEAN.replace(",", ",\t"),
    "decimal commas": COMMA_DECIMALS,
    "decimal commas and tabs": COMMA_DECIMALS.replace(";", "\t"),
    "decimal commas and spaces": COMMA_DECIMALS.replace(";", " "),
    "quoted decimal commas": quote_all(COMMA_DECIMALS, ";").replace(";", ","),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands points": COMMA_DECIMALS.replace("1200", "1.200"),
    "thousands spaces": COMMA_DECIMALS.replace("1200", "1\u00a0200"),
    "typographic minus": CLEAN.replace("-0.25", "\u22120.25"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "combining accents": CLEAN.replace("é", "e\u0301"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "quoted": quote_all(CLEAN),
    "title": "Greenhouse log\n" + CLEAN,
    "padded title": "Greenhouse log,,\n,,\n" + CLEAN,
    "title with commas": "Greenhouse, north side, May\n\n" + CLEAN,
    "export details": "Rate,100\nChannels,2\n\n" + CLEAN,
    "export details like data": "2024,5,May\n\n" + CLEAN,
    "comments": '# 5" probe, "north\n# 1,2,3\n' + inserted("# moved"),
    "commented header": "# " + CLEAN,
    "excel separator line": "sep=;\n" + SEMICOLONS,
    "units": HEADER + "°C,lux,\n" + ROWS,
    "group names": "Sensors,,Result\n" + CLEAN,
    "blank rows": "\n" + inserted("\n  \n,,") + ",,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": HEADER + ROWS.replace("\n", ",\n"),
    "trailing separator on header": HEADER.replace("\n", ",\n") + ROWS,
    "leading separator": re.sub(r"(?m)^(?=.)", ",", CLEAN),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "repeated header": inserted(HEADER.upper()),
    "joined exports": inserted("\ufeff" + HEADER),
    "total": CLEAN + "Total,2596,\n",
    "footnote": CLEAN + "Source: our lab,,\n",
    "label with a full stop": CLEAN.replace("45,on", "45,on."),
    "full-width label": CLEAN.replace("45,on", "45,\uff4f\uff4e"),
    "remarks": HEADER.replace("\n", ",Remarks\n") + ROWS.replace("\n", ",checked\n"),
    "label spellings": CLEAN.replace("45,on", "45, ON "),
}


def assert_clean(data):
    assert data.values.tolist() == VALUES
    assert data.schema.features == ("température", "light")
    assert data.schema.targets == ("state",)
    assert data.schema.classes == (("off", "on", "été"),)
    assert data.targets.ravel().tolist() == [1, 0, 1, 0, 2, 2]
    assert data.skipped == 0


@pytest.mark.parametrize("form", FORMS)
def test_form_reads_like_the_clean_file(write, form):
    assert_clean(load(write(FORMS[form])))


@pytest.mark.parametrize("above", ["", "\ufeff", "Greenhouse log\n", "# notes\n\n"])
@pytest.mark.parametrize("rows", [ROWS, COMMA_DECIMALS.split("\n", 1)[1], ROWS.replace(",", " ")])
def test_file_without_a_header(write, above, rows):
    data = load(write(above + rows))
    assert data.values.tolist() == VALUES
    assert data.schema.features == ("column1", "column2")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert_clean(load("-"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_one_huge_line_is_refused_before_its_end_is_read(monkeypatch, encoding):
    stream = io.BytesIO(("1.5,\U0001f321," * 1_000_000).encode(encoding))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    with pytest.raises(InputError, match=r"row 1.*65,536 characters"):
        load("-")
    assert stream.tell() < 1_000_000


@pytest.mark.parametrize("line_end", "\r\n")
def test_long_file_is_read_to_its_end(write, line_end):
    assert len(load(write((HEADER + ROWS * 10_000).replace("\n", line_end)))) == 60_000


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Readings")
    sheet.append(["Greenhouse log"])
    sheet.append([])
    sheet.append([None, *HEADER.strip().split(",")])
    for values, line in zip(VALUES, ROWS.split(), strict=True):
        sheet.append([None, *values, line.split(",")[-1]])
    book.save(tmp_path / "log.xlsx")
    data = load(tmp_path / "log.xlsx")
    assert_clean(data)
    assert data.file_rows.tolist() == [4, 5, 6, 7, 8, 9]
    assert "'Readings'" in data.notes[0]


def test_rows_are_counted_as_an_editor_does(write):
    data = load(write('# log\nx,note,y\n\n1.5,"two\nlines",a\n2.5,,b\n'))
    assert data.file_rows.tolist() == [4, 6]


@pytest.mark.parametrize("decimal", ".,")
def test_numbers_are_exactly_those_of_float(write, decimal):
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 2)) * 10.0 ** random.integers(-30, 30, size=(300, 2))
    text = "".join(f"{x!r};{y!r}\n" for x, y in values.tolist()) + "NA;1\n"
    data = load(write(text.replace(".", decimal)))
    assert np.array_equal(np.hstack([data.values, data.targets]), values)


def test_header_that_leaves_out_the_row_names(write):
    data = load(write('"a","b","y"\n"7",1.5,2,0\n"9",2.5,1,1\n"12",0.5,4,1\n'))
    assert data.schema.features == ("a", "b")
    assert data.values.tolist() == [[1.5, 2], [2.5, 1], [0.5, 4]]


def test_rows_that_leave_off_an_empty_remark(write):
    text = "a,y,remark\n1.5,0\n2.5,1,windy\n0.5,1\n"
    assert load(write(text), Selection(target=("y",))).values.tolist() == [[1.5], [2.5], [0.5]]


BELOW_NUMBERS = "\n.5,2.5,1.5,0\n0.1,3.5,1.2,1\n0.3,1.5,1.4,1\n"


def test_default_header_of_pandas_above_fractions(write):
    data = load(write("0,1,2,3" + BELOW_NUMBERS))
    assert (data.schema.features, len(data)) == (("0", "1", "2"), 3)


@pytest.mark.parametrize("header", ["410,435,470,label", "x,435,460,y"])
def test_header_made_of_numbers_needs_an_option(write, header):
    *features, target = header.split(",")
    path = write(header + BELOW_NUMBERS)
    with pytest.raises(InputError, match="--header or --no-header"):
        load(path)
    for selection in (Selection(header=True), Selection(target=(target,))):
        data = load(path, selection)
        assert (data.schema.features, len(data)) == (tuple(features), 3)


@pytest.mark.parametrize(
    "text",
    [
        "x,z,c\n1,2,a\n3,5,b\nNA,NA,c\n4,1,c\n",
        "Lab log\nx,z,c\n1,2,a\n3,5,b\nx,z,c\n4,1,c\n",
        "c,x,z\na,1,2\nb,3,5\nc,NA,NA\nc,4,1\n",
    ],
)
def test_target_named_like_one_of_its_classes(write, text):
    data = load(write(text), Selection(target=("c",)))
    assert (data.schema.features, data.schema.classes) == (("x", "z"), (("a", "b", "c"),))
    assert data.values.tolist() == [[1, 2], [3, 5], [4, 1]]


def test_one_name_beside_a_class_needs_the_header_option(write):
    path = write("x,c\n1,a\n3,b\n4,c\n")
    with pytest.raises(InputError, match="pass --header"):
        load(path)
    assert load(path, Selection(header=True)).schema.features == ("x",)


def test_failed_first_sample_does_not_replace_the_header(write):
    assert load(write("x,z,y\nerr,fail,a\n1,2,a\n3,5,b\n")).schema.features == ("x", "z")


def test_repeated_names_are_numbered(write):
    assert load(write("x,x,y\n1,5,a\n3,4,b\n")).schema.features == ("x", "x (2)")


@pytest.mark.parametrize(
    ("text", "message", "selection", "first_row"),
    [
        ("a;y\n1,234;0\n2,500;1\n", "row 2.*'1,234'.*--decimal", Selection(decimal=","), [1.234]),
        ("a;y\n1,234;0\n2,500;1\n", "--decimal", Selection(decimal="."), [1234]),
        ("a;y\n1.234;0\n987;1\n", "--decimal", Selection(decimal=","), [1234]),
        ("10,20,30\n.1,2.5,0\n.3,1.5,1\n", "--header", Selection(header=True), [0.1, 2.5]),
        ("10,20,30\n.1,2.5,0\n.3,1.5,1\n", "--no-header", Selection(header=False), [10, 20]),
        ("Lab, May\n1.5,2,0\n1.5,4,1\n", "2 names.*3 cells", Selection(header=False), [1.5, 2]),
        ("a/b/y\n1/2/0\n3/1/1\n", "--separator", Selection(separator="/"), [1, 2]),
    ],
)
def test_an_option_settles_an_ambiguous_file(write, text, message, selection, first_row):
    with pytest.raises(InputError, match=message):
        load(write(text))
    assert load(write(text), selection).values[0].tolist() == first_row


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        (HEADER, "no rows"),
        (CLEAN.replace(".", ","), "decimal comma"),
        (inserted("1,5,300,on"), "row 4 has 4 cells"),
        (inserted('1.5,300,"on'), "row 4: a quote"),
        (inserted("light,température,state"), "row 4: a second header"),
        (b"PK\x03\x04 and no more", "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        ("% demo\n\n@RELATION demo\n@attribute x numeric\n@data\n1.5,p\n", "ARFF.*as CSV"),
        ("+1 1:0.74 2:-2.37 3:-1\n-1 1:0.18 3:1\n", "LIBSVM.*as CSV"),
        ("0\n2.5 qid:1 4:1e-3 17:25 # first\n", "LIBSVM"),
    ],
)
def test_broken_file_is_refused_with_its_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        load(write(content))


def test_times_of_day_are_not_libsvm(write):
    assert load(write("1.5 12:30\n2.5 13:45\n")).schema.classes == (("12:30", "13:45"),)


def test_path_that_cannot_be_read(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="Cannot read"):
            load(path)


def test_damage_gives_finite_data_or_an_input_error(write):
    random = np.random.default_rng(1)
    forms = [form if isinstance(form, bytes) else form.encode() for form in FORMS.values()]
    for form in forms * 5:
        damaged = bytearray(form)
        for at in random.integers(len(form), size=4):
            damaged[at] = random.choice(list(b'\0\xff\n",;:(#1 .'))
        try:
            data = load(write(bytes(damaged)))
        except InputError:
            continue
        assert np.isfinite(data.values).all()


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("x,y\nabc,a\n3,b\n5,a\n7,b\n", "row 2, column 'x'"),
        ("l.5,a\n3,b\n5,a\n7,b\n", "row 1, column 'column1'"),
        ("3,b\n\nabc,a\n5,a\n7,b\n", "row 3, column 'column1'"),
        ("x,y\n>5,a\n3,b\n5,a\n", "row 2, column 'x'"),
    ],
)
def test_typo_in_the_only_feature_is_not_taken_for_a_header(write, text, place):
    with pytest.raises(InputError, match=place):
        load(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "a,b,y\nNA,NA,a\n3,4,b\n5,6,a\n",
        "NA,NA,a\n3,4,b\n5,6,a\n",
        "y,a,b\n2,,\n3,4,0\n5,6,1\n",
    ],
)
def test_first_row_of_gaps_counts_as_skipped(write, text):
    data = load(write(text))
    assert (data.values.tolist(), data.skipped) == ([[3, 4], [5, 6]], 1)


def test_header_survives_when_most_rows_lack_their_label(write):
    text = "a,b,y\n3,4,0\n5,6,1\n4,4\n5,5\n6,1\n"
    with pytest.raises(InputError, match=r"3 of 5 rows cannot be read.*row 4: '4,4'"):
        load(write(text))
    data = load(write(text.replace("4,4\n5,5\n6,1", "4,4,\n5,5,\n6,1,")))
    assert (data.values.tolist(), data.skipped) == ([[3, 4], [5, 6]], 3)


def test_row_of_dashes_under_the_header_is_units_not_a_sample(write):
    data = load(write("a,y\n-,-\n3,4.5\n5,6.5\n"))
    assert (data.values.tolist(), data.skipped) == ([[3], [5]], 0)
