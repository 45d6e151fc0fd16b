"""A long file's plain stretches are parsed whole, which gives what reading each line gives."""

import numpy as np
import pytest

from qceptron.data.reading import stretches, text
from qceptron.data.reading.files import read_file
from qceptron.data.selection import Selection
from qceptron.errors import InputError

ODD_LINES = [
    "", "   ", "# 1,2,3,up", "// note", "time,a,b,label", "booting", "I (31) boot: ok", "1,2",
    "1,2,3", "1,2,3,", "1,2,3, ", "1,,3,up", "1,2,nan,up", "nan,2,3,up", "inf,2,3,up",
    "1,inf,3,up", "1,2_0,3,up", "1,0x10,3,up", "1,2,3,up,5", "1,2,3,up,", "1,2,3,NA",
    " 1 , 2 ,3 , up ", "1,2,3,Up!", "\ufeff1,2,3,up", "1,2,3,\x1b[0mup", "1,2,3,up\r4,5,6,up",
    "1,True,3,up", "1,2 V,3,up", "1,2e400,3,up", "1,\u22122,3,é", '1,2,3,"two\nlines"',
    "12:00:01 -> 1,2,3,up", "1,2,3,7",
]  # fmt: skip


def read(path):
    try:
        table = read_file(path, Selection())
    except InputError as error:
        return str(error)
    columns = [
        (c.name, c.numbers.tobytes(), c.words.tolist(), c.word_rows.tolist()) for c in table.columns
    ]
    return columns, table.file_rows.tolist(), table.beats.tolist(), table.notes, table.skipped


@pytest.mark.parametrize(
    ("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\n"), (" ", "\r\n")]
)
def test_each_odd_line_among_plain_ones(tmp_path, monkeypatch, separator, end):
    for name, value in (("_STRETCH_CHARS", 3000), ("_LAST_ROWS", 300)):
        monkeypatch.setattr(text, name, value)
    monkeypatch.setattr("qceptron.data.reading.body.BATCH_CELLS", 400)
    monkeypatch.setattr("qceptron.data.reading.body.BATCH_MIN_ROWS", 100)
    monkeypatch.setattr("qceptron.data.reading.sheets.HEAD_ROWS", 50)
    random, take, taken = np.random.default_rng(0), stretches.Stretches.take, []
    plain = [
        f"{n},{random.normal()!r},{random.normal():.2f},{('up', 'down')[n % 2]}"
        for n in range(1100)
    ]
    path = tmp_path / "long.csv"
    for odd in ODD_LINES:
        at = random.integers(450, 700)
        lines = ["time,a,b,label", *plain[:at], odd, *plain[at:], ""]
        path.write_bytes(end.join(lines).replace(",", separator).encode())
        monkeypatch.setattr(stretches.Stretches, "take", lambda *_: False)
        wanted = read(path)
        monkeypatch.setattr(
            stretches.Stretches, "take", lambda *given: taken.append(take(*given)) or taken[-1]
        )
        assert read(path) == wanted, odd
    assert sum(taken) > 2 * len(ODD_LINES) and not all(taken)


def test_numbers_that_turn_into_true_and_false(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_STRETCH_CHARS", 3000)
    path = tmp_path / "long.csv"
    rows = (f"{n / 7},{n % 3},{n % 2 if n < 30_000 else n % 2 > 0}" for n in range(60_000))
    path.write_text("\n".join(["a,b,label", *rows, ""]))
    found = read(path)
    monkeypatch.setattr(stretches.Stretches, "take", lambda *_: False)
    assert found == read(path)
