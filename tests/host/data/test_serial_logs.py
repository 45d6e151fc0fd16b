"""Logs copied from a serial monitor, and what `record` needs of lines and files."""

import re

import pytest

from qceptron.board.existing_csv import Heading, read_heading
from qceptron.data.load import load
from qceptron.data.reading.printed_line import Reading, parse_line
from qceptron.errors import InputError

VALUES = [[12.5, -3], [10.25, 4], [14.0, 9], [11.75, 2], [13.5, 8], [10.0, 5], [15.25, 1]]
LABELS = ["rest", "wave", "rest", "wave", "rest", "wave", "wave"]
BOOT = """ets Jun  8 2016 00:22:57
rst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)
configsip: 0, SPIWP:0xee
clk_drv:0x00,q_drv:0x00,d_drv:0x00,cs0_drv:0x00,hd_drv:0x00,wp_drv:0x00
load:0x3fff0030,len:1184
entry 0x400805e4
MicroPython v1.24.0 on 2024-10-25; ESP32 module with ESP32
Type "help()" for more information.
"""
FORMS = [
    "{:.2f},{},{}",
    "{:.2f} {} {}",
    "12:00:01.123 -> {:.2f},{},{}",
    "12:00:01.123 -> ax:{:.2f}\tay:{}\tlabel:{}",
    "ax:{:.2f},ay:{},label:{}",
    "ax = {:.2f} g, ay = {} g, {}",
    "Accel X: {:.2f} Accel Y: {} Label: {}",
    "({}, {}, {!r})",
    "[{}, {}] {}",
    "accel: ({}, {}) {}",
    "{{'ax': {}, 'ay': {}, 'label': {!r}}}",
]


def log(form):
    return [form.format(*row, label) + "\n" for row, label in zip(VALUES, LABELS, strict=True)]


def assert_whole(data):
    assert data.values.tolist() == VALUES
    assert data.schema.classes == (("rest", "wave"),)
    assert data.targets.ravel().tolist() == [label == "wave" for label in LABELS]


@pytest.mark.parametrize("form", FORMS)
def test_boot_messages_before_and_between_samples(write, form):
    lines = log(form)
    data = load(write("".join([BOOT, *lines[:3], BOOT, *lines[3:]])))
    assert_whole(data)
    assert any("without data" in note for note in data.notes)


@pytest.mark.parametrize("form", FORMS)
def test_last_line_cut_anywhere(write, form):
    lines = log(form)
    for length in range(1, len(lines[0]) - 1):
        assert_whole(load(write("".join(lines) + lines[0][:length])))


@pytest.mark.parametrize("form", FORMS)
def test_first_line_cut_anywhere(write, form):
    lines = log(form)
    # A cut within the first number's whole part cannot be seen, so start at its point.
    for start in range(lines[0].index("2.5") + 1, len(lines[0])):
        assert_whole(load(write(lines[0][start:] + "".join(lines))))


def test_last_number_that_lost_a_decimal(write):
    data = load(write("".join(f"{y},{x:.2f}\n" for x, y in VALUES) + "3,12.2"))
    assert (len(data), data.skipped) == (7, 1)


def test_reset_in_the_middle_of_a_row(write):
    lines = ["ax,ay,label\n", *log(FORMS[0])]
    data = load(write("".join([*lines[:4], "12.5,3ax,ay,label\n", "12.\n", lines[0], *lines[4:]])))
    assert_whole(data)
    assert data.skipped == 2


@pytest.mark.parametrize(
    ("good", "shapes"),
    [
        ("1.5,2,3.5\n", ["4.5\n", "4.5,1\n", "1;2\n", "(4.5 1)\n", "a=1 b=2\n"]),
        ("1.5,2,3.5\n", ["ERR,ERR,ERR\n"]),
        ("(1.5, 2, 3.5)\n", ["(4.5, \n", "(4.5\n", "(4\n"]),
        ("a=1.5 b=2 y=3.5\n", ["a=4.5\n", "b=1\n", "y=1\n", "a=1 b=2\n", "b=1 y=2\n"]),
    ],
)
@pytest.mark.parametrize("prefix", ["", "I (1300) env: "])
def test_mostly_unreadable_file_stops_at_its_first_bad_row(write, good, shapes, prefix):
    bad = (shapes * 10)[:10]
    shown = re.escape((prefix + bad[0]).strip())
    with pytest.raises(InputError, match=f"10 of 16 rows cannot be read.*row 7: '{shown}'"):
        load(write("".join(prefix + line for line in [good] * 6 + bad)))
    assert len(load(write("".join(prefix + line for line in [good] * 10 + bad)))) == 10


@pytest.mark.parametrize("form", FORMS)
def test_boot_messages_and_comments_are_not_unreadable_rows(write, form):
    lines = log(form)
    noise = BOOT + BOOT.split("\n", 1)[1] * 8 + "# 1,2,3\n" * 9
    assert_whole(load(write("".join([noise, *lines[:3], noise, *lines[3:]]))))


def test_rows_with_missing_cells_are_not_unreadable(write):
    data = load(write("a,b,y\n" + ",2,up\n1.5,NA,down\n" * 2 + "1.5,2,up\n2.5,1,down\n"))
    assert (len(data), data.skipped) == (2, 4)


def test_bytes_at_the_wrong_baud_rate(write):
    assert_whole(load(write(b"\x81\xfe\x00\x9d\xe3l\x8f\r\n" + "".join(log(FORMS[0])).encode())))


def test_pairs_name_the_columns_in_any_order(write):
    data = load(write("a:1,b:5,y:0\nb:7,a:3,y:1\na:2,b:4,y:1\n"))
    assert data.schema.features == ("a", "b")
    assert data.values.tolist() == [[1, 5], [3, 7], [2, 4]]


def test_sample_spread_over_lines_is_refused(write):
    with pytest.raises(InputError, match="on one line"):
        load(write("temp: 21.5\nlight: 300\n" * 5))


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("1.5,-2\r\n", None),
        ("1.5 -2", None),
        ("1.5;\t-2;", None),
        ("(1.5, -2)", None),
        ("12:00:01.123 -> [1.5, -2]", None),
        ("ax:1.5\tay:-2", ("ax", "ay")),
        ("12:00:01.123 -> air temp = 1.5 C, tilt = -2", ("air temp", "tilt")),
    ],
)
def test_parse_line(line, names):
    assert parse_line(line) == Reading(names, (1.5, -2.0))


@pytest.mark.parametrize(
    "line", ["", "(1.5, 2", "5, 2)", "1,,2", "1,nan", "a:1,b:", ".5,b:2", *BOOT.splitlines()]
)
def test_parse_line_refuses(line):
    assert parse_line(line) is None


def test_heading(write):
    path = write("ax;Recording;label\n1,5;7;up\n" + "2,5;2;down\n" * 2000 + "0,5;11;up\n0,5;1;up\n")
    assert read_heading(path) == Heading(("ax", "Recording", "label"), True, ";", ",", "utf-8", 11)


def test_heading_of_files_without_rows(write):
    assert read_heading(write("\n")) is None
    heading = read_heading(write("air temp,recording,label\n"))
    assert heading == Heading(("air temp", "recording", "label"), True, ",", ".", "utf-8", None)


@pytest.mark.parametrize("form", [FORMS[0], FORMS[3], FORMS[4], FORMS[7], "I (13) env: {},{},{}"])
@pytest.mark.parametrize(
    "bad", ["x\ufffd\ufffd14.80\ufffd61.9~9", "\x12ü\x05`f", "x is 23.17 and y 6 so rest"]
)
def test_log_that_turns_unreadable_stops(write, form, bad):
    with pytest.raises(InputError, match=r"20 of 27 rows cannot be read.*row 8: "):
        load(write("".join(log(form)) + f"{bad}\n" * 20))
    assert_whole(load(write(f"{bad}\n" * 20 + "".join(log(form)))))


@pytest.mark.parametrize("form", FORMS)
def test_messages_with_numbers_are_not_unreadable_rows(write, form):
    chatter = "Sent packet 12 to the server in 40 ms\n" * 3
    assert_whole(load(write(chatter.join(log(form)) + BOOT + "Waiting for the sensor\n" * 20)))


@pytest.mark.parametrize("last", ["7.5", "up"])
def test_rows_that_are_mostly_cut_short_stop(write, last):
    text = "a,b,y\n" + (f"1.5,2,{last}\n" + "2.5,3\n" * 4) * 3
    with pytest.raises(InputError, match=r"12 of 15 rows cannot be read.*row 3: '2.5,3'"):
        load(write(text))


@pytest.mark.parametrize(
    "line",
    [
        "\\12.50,-3,rest",
        "12.x0,-3,rest",
        "12.50,\xff3,rest",
        "12.50,-3,re~st",
        "1.5,3,rest1.5,4,wave",
    ],
)
def test_a_garbled_line_of_a_log_is_skipped_and_counted(write, line):
    lines = log(FORMS[0]) * 10
    data = load(write("".join([BOOT, *lines[:30], line + "\n", *lines[30:]]).encode("latin-1")))
    assert (data.values.tolist(), data.skipped) == (VALUES * 10, 1)
    assert data.schema.classes == (("rest", "wave"),)


def test_a_typo_in_a_table_and_many_garbled_lines_still_stop(write):
    lines = "".join(log(FORMS[0]) * 10)
    for text in (lines + "12.x0,-3,rest\n", BOOT + lines + "\\12.50,-3,rest\n" * 9):
        with pytest.raises(InputError, match="is not a number"):
            load(write(text))
