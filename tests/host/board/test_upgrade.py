"""A board that still has the last release's packages, and is learning with them."""

import shutil
import zipfile

import qceptron
from qceptron.board import transfer
from qceptron.link.connection import open_connection
from qceptron.translate.bundle import compiled, files_for
from support.interpreters import unix_target
from support.lines import Line, UnixBoard
from support.released import RECORDS, RELEASED

ROWS = RECORDS["1-named.qcp"]["rows"]
MAIN = f"""
import time
from qceptron_core import __version__
from qceptron_device.learner import Learner
learner = Learner()
while True:
    row = {ROWS}[learner.model.steps % {len(ROWS)}]
    learner.learn(row[:-1], row[-1])
    print(__version__, "learned", learner.model.steps)
    time.sleep(0.002)
"""


def is_unbroken(model):
    """Whether it is what main.py makes of the first model in that many steps, never stopped."""
    unbroken = qceptron.load_model(RELEASED / "1-named.qcp")
    while unbroken.steps < model.steps:
        *x, y = ROWS[unbroken.steps % len(ROWS)]
        unbroken.learn(x, y)
    for each in (model, unbroken):
        each.words[15] = 0  # the run of labels, which format 1 does not keep
    return model.to_bytes() == unbroken.to_bytes()


def test_pull_and_flash_keep_the_model_learning(cli, bare_board):
    board, device = bare_board.board, f"--device {bare_board.url}"
    stored = board.flash / "model.qcp"
    with zipfile.ZipFile(RELEASED / "0.1.0-board.zip") as archive:
        archive.extractall(board.flash / "lib")
    shutil.copy(RELEASED / "1-named.qcp", stored)
    (board.flash / "main.py").write_text(MAIN)
    board.reset()
    board.wait_for(b"0.1.0 learned 200")

    assert cli("pull -o pulled.qcp", device).status == 0
    pulled = qceptron.load_model("pulled.qcp")
    assert pulled.steps >= 200 and is_unbroken(pulled)
    board.wait_for(b"0.1.0 learned")
    assert stored.read_bytes()[4] == 1

    assert cli("flash", device).status == 0
    lib = board.flash / "lib"
    left = {path.relative_to(lib).with_suffix("").as_posix() for path in lib.rglob("*")}
    assert left == {"qceptron_core", "qceptron_device", *(n[:-3] for n in files_for(unix_target()))}
    flashed = qceptron.load_model(stored)
    assert flashed.steps > pulled.steps
    board.wait_for(b"%s learned" % qceptron.__version__.encode())

    assert cli("pull -o pulled.qcp", device).status == 0
    pulled = qceptron.load_model("pulled.qcp")
    assert pulled.steps > flashed.steps and is_unbroken(pulled)
    assert stored.read_bytes()[4] == 2 and (board.flash / "main.py").read_text() == MAIN


def test_a_pico_w_has_room_for_the_upgrade_and_keeps_its_model(
    micropython, roomy_console, tmp_path
):
    flash, stored = tmp_path / "flash", RELEASED / "2-classifier.qcp"
    with zipfile.ZipFile(RELEASED / "0.2.0-board.zip") as archive:
        archive.extractall(flash / "lib")
    for path in list(flash.rglob("*.py")):  # as that release's `flash` left them
        native = "armv6m" if "thumb" in path.name else unix_target().architecture
        path.with_suffix(".mpy").write_bytes(compiled(path.read_text(), path.name, native))
        path.unlink()
    shutil.copy(stored, flash / "model.qcp")
    (flash / "main.py").write_text("import qceptron_core\nprint('has', qceptron_core.__version__)")
    with Line(UnixBoard(micropython, flash, ["pico_w_flash"])) as line:
        line.board.wait_until(lambda: b"has 0.2.0" in line.board.printed)
        result = qceptron.flash(line.url)
        assert (result.folder, result.written, result.kernel) == ("/pico/lib", 19, "viper")
        assert qceptron.pull(line.url).to_bytes() == qceptron.load_model(stored).to_bytes()
        with open_connection(line.url, 8, print) as board:
            assert transfer.survey(board).room[1] > (848 - 400) * 1024  # the old files are gone
