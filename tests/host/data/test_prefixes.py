"""Whatever a terminal or a logger puts around a line, the samples are those that were printed."""

import pytest

from qceptron.data.load import load, load_like
from qceptron.data.reading.printed_line import Reading, parse_line
from qceptron.data.selection import Selection
from qceptron.errors import InputError

ROWS = [[21.5, -3, 7.25], [-10.25, 4, 1.5], [14.0, 9, 2.75], [11.75, 2, 8.5], [13.5, 8, 0.25]]
FIRST = Selection(target=("1",))
# {n} stands for a digit that changes from line to line, and {} for what the board printed.
WRAPPERS = [
    "12:00:0{n}.123 -> {}",
    "09:15:0{n}.120 > {}",
    "I ({n}300) env: {}",
    "\x1b[0;32mI ({n}300) env: {}\x1b[0m",
    "09:15:0{n}.120 > \u241b[0;32mI ({n}300) env: {}\u241b[0m",
    "[0;32mI (12:00:0{n}.300) env: DATA: {}[0m",
    "[  {n}300][I][main.cpp:42] loop(): {}",
    "[00:00:0{n}.300,000] <inf> env: {}",
    "[12:00:0{n}][D][sensor:094]: {}",
    "INFO:root:{}",
    "[INFO] {}",
    "2024-01-31 12:00:0{n},123 - INFO - {}",
    "2024-01-31 12:00:0{n},123 - sensors.env - INFO - {}",
    "[2024-01-31 12:00:0{n}.123] {}",
    "[Wed Jan 31 12:00:0{n}.123 2024] {}",
    "Jan 31 12:00:0{n} pi logger[412]: {}",
    "[   1{n}.345678] {}",
    "<info> app: {}",
    "00> {}",
    "00> <info> app: {}",
    "{n}300: {}",
    "Sample {n}: {}",
    "01-31 12:00:0{n}.123  1234  1234 I Sensor: {}",
    "DATA: {}",
    "DATA:{}",
    "DATA> {}",
    "2024-01-31 12:00:0{n},123:INFO:root:{}",
    "{}.",
    "Sensor data: {}",
    "{};",
    "{} ;  ",
    "{};;;;;;",
    "{}#",
    "{}\\r\\n",
    "${};",
    "<{}>",
]
PLAIN = ["{},{},{}", "{}, {}, {}", "{} {} {}", "({}, {}, {})"]
NAMED = ["a={} b={} y={}", "a: {}, b: {}, y: {}", "a: {}V  b: {}lbs  y: {}"]
BOOT = """ESP-ROM:esp32s3-20210327
rst:0x1 (POWERON),boot:0x8 (SPI_FAST_FLASH_BOOT)
mode:DIO, clock div:1
load:0x3fff0030,len:7104
I (29) boot: ESP-IDF v5.1.2 2nd stage bootloader
I (29) boot: compile time Jan 31 2024 12:00:01
I (38) boot.esp32: SPI Speed      : 40MHz
I (47) boot.esp32: SPI Flash Size : 2MB
I (60) boot: ## Label            Usage          Type ST Offset   Length
I (68) boot:  0 nvs              WiFi data        01 02 00009000 00006000
I (75) boot:  1 phy_init         RF data          01 01 0000f000 00001000
I (83) boot:  2 factory          factory app      00 00 00010000 00100000
"""
BOOT += "".join(
    f"I (9{n}) esp_image: segment {n}: paddr=000{n}0020 vaddr=3f400020 size=09388h ( 3{n}768) map\n"
    f"I (25{n}) heap_init: At 3FFAE6E0 len 0000192{n} ({n} KiB): DRAM\n"
    f"I (30{n}) gpio: GPIO[{n}]| InputEn: 0| OutputEn: 1| OpenDrain: 0| Pullup: 0| Intr:0\n"
    for n in range(7)
)
BOOT += "I (310) cpu_start: cpu freq: 160000000 Hz\nI (320) main_task: Calling app_main()\n"


def wrapped(wrapper, texts):
    return "".join(wrapper.format(text, n=n) + "\n" for n, text in enumerate(texts))


def printed(form):
    return [form.format(*row) for row in ROWS]


def table(data):
    return [x + y for x, y in zip(data.values.tolist(), data.targets.tolist(), strict=True)]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_every_form_in_every_wrapper(write, wrapper):
    for form in PLAIN + NAMED:
        if wrapper == "DATA:{}" and ":" in form:
            continue
        text = wrapped(wrapper, printed(form))
        data = load(write(text))
        assert (table(data), data.skipped) == (ROWS, 0), text
        assert table(load_like(write(text.splitlines()[0]), data.schema)) == ROWS[:1], text
        names = ("a", "b", "y") if form in NAMED else None
        assert parse_line(text.splitlines()[0]) == Reading(names, tuple(ROWS[0])), text


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("separator", [",", " "])
def test_header_and_labels_in_every_wrapper(write, wrapper, separator):
    lines = ["pose,a,b", "up,1.5,2", "down,2.5,7", "up,3.5,4"]
    data = load(write(wrapped(wrapper, [line.replace(",", separator) for line in lines])), FIRST)
    assert (data.schema.features, data.schema.classes) == (("a", "b"), (("down", "up"),))
    assert data.values.tolist() == [[1.5, 2], [2.5, 7], [3.5, 4]]


@pytest.mark.parametrize("stamp", ["12:00:0{n}.5 ", "2024-01-31 12:00:0{n}\t", "12:00:0{n} INFO "])
@pytest.mark.parametrize("form", [PLAIN[0], PLAIN[1], PLAIN[3], NAMED[0]])
def test_bare_time_before_another_separator(write, stamp, form):
    assert table(load(write(wrapped(stamp + "{}", printed(form))))) == ROWS


@pytest.mark.parametrize("wrapper", ["I ({n}300) env: {}", "{}"])
@pytest.mark.parametrize("form", PLAIN + NAMED)
def test_boot_log_warnings_and_other_tags(write, wrapper, form):
    lines = wrapped(wrapper, printed(form)).splitlines(keepends=True)
    noise = "W (1400) env: read failed 3\nE (1500) i2c: timeout, retry 2\nI (1600) wifi: rssi=-60\n"
    data = load(write("".join([BOOT, *lines[:2], noise, *lines[2:4], BOOT, lines[4]])))
    assert table(data) == ROWS
    assert data.schema.features == (("a", "b") if form in NAMED else ("column1", "column2"))


def test_header_from_another_function(write):
    header = "[ 100][I][main.cpp:20] setup(): a b y\n"
    text = header + wrapped("[{n}300][I][main.cpp:42] loop(): {}", printed(PLAIN[2]))
    assert load(write(text)).schema.features == ("a", "b")


def test_one_line_of_another_tag_is_left_out_with_a_note(write):
    data = load(write("offsets: 1,2,5\n" + wrapped("DATA: {}", printed(PLAIN[0]))))
    assert table(data) == ROWS
    assert any("another tag (row 1)" in note for note in data.notes)


@pytest.mark.parametrize(
    ("stamp", "separator"),
    [
        *(("2024-01-31 12:00:0{n}", separator) for separator in (",", ", ", ";", "\t", " | ")),
        *(("12:00:0{n}.250", separator) for separator in ",\t "),
        ("2024-01-31T12:00:0{n}Z", " "),
        ("2024-01-31 12:00:0{n} UTC", ","),
        ("2024-01-31 12:00:0{n} +0100", ","),
        ("01/31/2024 11:00:0{n} AM", ","),
    ],
)
def test_first_column_of_times_is_kept(write, stamp, separator):
    text = wrapped(stamp + separator + "{}", printed(separator.join(["{}"] * 3)))
    data = load(write(text), Selection(time="1"))
    assert (table(data), (data.times - data.times[0]).tolist()) == (ROWS, [0, 1, 2, 3, 4])


@pytest.mark.parametrize(
    ("labels", "form"),
    [
        *((("E", "I"), form) for form in ("{},{},3", "{} {} 3", "{} ({}, 3)", "{}\t{}\t3")),
        *((("ERROR", "INFO"), form) for form in ("{},{},3", "{} {} 3")),
        (("down", "up"), "pose: {} a: {} b: 3"),
        (("down", "up"), "12:00:01.123 -> pose:{},a:{},b:3"),
        (("E", "INFO"), "12:00:01.123 -> {} {} 3"),
        (("down", "up"), "[{!r}, {}, 3]"),
        (("Fault: inner", "Normal"), "{},{},3"),
        (("[a]", "[b]"), "{},{},3"),
        (("aa:12:cc", "ab:12:cd"), "{},{},3"),
    ],
)
def test_first_column_of_labels_is_kept(write, labels, form):
    data = load(
        write(wrapped("{}", [form.format(labels[n % 2], n + 0.5) for n in range(5)])), FIRST
    )
    assert (data.schema.classes, data.values[:, 0].tolist()) == (
        (labels,),
        [0.5, 1.5, 2.5, 3.5, 4.5],
    )


@pytest.mark.parametrize("form", ["{}: {},2,3", "I (13) {}: ({}, 2)", "[{}] {} 2", "{}: x={} y=2"])
@pytest.mark.parametrize("run", [1, 1200])
def test_tags_that_may_be_labels_are_refused(write, form, run):
    lines = [form.format(("wave", "rest")[n // run % 2], n + 0.5) for n in range(max(6, 2 * run))]
    with pytest.raises(InputError, match=r"(wave.*rest|rest.*wave).*print them as cells"):
        load(write("\n".join(lines)))


def test_numbers_that_may_be_labels_are_refused(write):
    with pytest.raises(InputError, match=r"'0:' and row 2 with '1:'"):
        load(write("0: 1.5,2\n1: 2.5,7\n" * 3))


def test_name_before_a_comma_that_may_be_decimal(write):
    with pytest.raises(InputError, match="decimal comma or a separator"):
        load(write("T:23,5\nT:21,5\n"))
    assert table(load(write("T:23,5\nT:21,7\n"), Selection(decimal=".", task="regress")))[0] == [
        23,
        5,
    ]


@pytest.mark.parametrize("wrapper", ["dev#{n} {}", "DATA {}", "12:00:01,123 INFO env {}"])
def test_unknown_prefix_does_not_take_a_reading_with_it(write, wrapper):
    with pytest.raises(InputError, match=r"row 1.* 21.5' has text before a number(?!.*--drop)"):
        load(write(wrapped(wrapper, printed(PLAIN[0]))))


def test_tagged_row_that_ends_in_its_unit(write):
    path = write(wrapped("Accel: {} m/s^2", printed(PLAIN[2])))
    with pytest.raises(InputError, match=r"every row has the class 'm/s\^2'.*--target"):
        load(path)
    assert table(load(path, Selection(target=("3",)))) == ROWS


def test_remark_of_several_lines_has_no_prefix(write):
    data = load(write('x,note,y\n1.5,"see\npages: 3 to 5",a\n2.5,"ok",b\n3.5,,a\n'))
    assert data.values.tolist() == [[1.5], [2.5], [3.5]]


@pytest.mark.parametrize("label", ["C#", "stop!", "go ->", "->", "left <b>&", "US$", "class 1!"])
@pytest.mark.parametrize("end", ["", ";"])
def test_label_that_ends_like_a_terminator(write, label, end):
    text = f"1.5,{label}{end}\n" * 300 + f"2.5,C{end}\n"
    assert {*load(write(text)).schema.classes[0]} == {"C", label}


@pytest.mark.parametrize(
    "banner",
    [
        "=~=~=~=~=~=~= PuTTY log 2020.01.01 00:00:00 =~=~=~=~=~=~=",
        "--- Miniterm on /dev/ttyUSB0  9600,8,N,1 ---\n--- Quit: Ctrl+] | Menu: Ctrl+T ---",
        "Welcome to minicom 2.8\n\nPort /dev/ttyACM0, 12:00:01\n\nPress CTRL-A Z for help",
        "Connected to MicroPython at /dev/ttyACM0\nUse Ctrl-] or Ctrl-x to exit this shell",
        "Script started on 2024-01-31 12:00:00+00:00",
        "[12:00:01.123] tio v2.7\n[12:00:01.124] Connected",
        "*** Booting Zephyr OS build v3.5.0 ***",
    ],
)
@pytest.mark.parametrize("separator", ", ")
def test_banner_above_rows_of_any_width(write, banner, separator):
    for width in range(2, 9):
        rows = [[n + at * at + 0.5 for at in range(width)] for n in (1, 9, 4)]
        data = load(write("\n".join([banner, *(separator.join(map(str, row)) for row in rows)])))
        assert table(data) == rows


def test_header_with_spaces_in_its_names_is_no_banner(write):
    with pytest.raises(InputError, match=r"3 names.*2 cells"):
        load(write("air temp label\n1.5 up\n2.5 down\n"))


def test_times_switched_on_midway(write):
    lines = printed(PLAIN[0])
    data = load(write(wrapped("{}", lines[:2]) + wrapped(WRAPPERS[0], lines[2:])))
    assert (table(data), data.skipped) == (ROWS, 0)
    assert "Dropped each line's prefix, such as '12:00:00.123 ->'." in data.notes


@pytest.mark.parametrize("topic", ["home/env/1", "home/env"])
@pytest.mark.parametrize("form", [PLAIN[0], PLAIN[1], PLAIN[3], '{{"a": {}, "b": {}, "y": {}}}'])
def test_topic_is_a_tag(write, topic, form):
    assert table(load(write(wrapped(topic + " {}", printed(form))))) == ROWS


def test_samples_of_two_topics_are_refused(write):
    with pytest.raises(InputError, match=r"env/\d.*env/\d.*both hold numbers"):
        load(write("env/1 1.5,2\nenv/2 2.5,7\n" * 4))


@pytest.mark.parametrize(
    "form",
    ["{{{},{},{}}},", "  {{ {}, {}, {} }},", "{{{{{}, {}}}, {}}}", "{},{} -> {}", "{}; {} => {}"],
)
def test_braces_and_arrows(write, form):
    assert (
        table(load(write("float rows[5][3] = {\n" + wrapped("{}", printed(form)) + "};\n"))) == ROWS
    )
    assert parse_line(printed(form)[0]) == Reading(None, tuple(ROWS[0]))


def test_arrow_before_a_label(write):
    data = load(write("a,b -> y\n1,2 -> up\n7,4 -> down\n3,9 -> up\n"))
    assert (table(data), data.schema.classes) == (
        [[1, 2, 1], [7, 4, 0], [3, 9, 1]],
        (("down", "up"),),
    )
