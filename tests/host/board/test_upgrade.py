"""A board that still has the last release's packages, and is learning with them."""

import shutil
import zipfile

import qceptron
from qceptron.translate.bundle import files_for
from support.interpreters import unix_target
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
