import json
import sys
from pathlib import Path

import pytest

from qceptron_core import Perceptron, configure, rehearsal, teach
from qceptron_device import clock, learner, storage
from qceptron_device.learner import Learner
from support.interpreters import MICROPYTHONS, run_on
from support.released import RECORDS, RELEASED


@pytest.fixture(autouse=True)
def flash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(learner, "_open", {})


@pytest.mark.parametrize("sizes", ["equal", "changing"])
@pytest.mark.parametrize("filesystem", ["VfsLfs2", "VfsFat"])
def test_a_cut_at_any_write_leaves_the_old_model_or_the_new(filesystem, sizes):
    old, new = json.loads(
        run_on("unix-1.29", f"import power_cuts; print(power_cuts.run({filesystem!r}, {sizes!r}))")
    )
    assert old > 10 and new > 0


def test_checkpoints_spare_the_flash(monkeypatch):
    now, saves = [0], []
    monkeypatch.setattr(clock, "ticks_ms", lambda: now[0])
    monkeypatch.setattr(storage, "save_model", lambda model, path: saves.append(model.steps))
    with Learner(Perceptron(1)) as learning:
        for second in range(3600):
            now[0] = 1000 * second
            learning.learn([5], 1) if second < 2000 else learning.predict([5])
    assert saves == [901, 1802, 2000]


def test_the_stored_model_wins_and_a_damaged_one_is_never_overwritten():
    with Learner(Perceptron(1)) as learning:
        learning.learn([5], 1)
    assert Learner(Perceptron(1)).model.steps == 1
    damaged = Path("model.qcp").read_bytes()[:-1]
    Path("model.qcp").write_bytes(damaged)
    assert Learner(Perceptron(1)).model.steps == 1
    Path("model.qcp.bak").unlink()
    with pytest.raises(ValueError, match="damaged"):
        Learner(Perceptron(1))
    assert storage.replace(Perceptron(2).to_bytes()) == "model.qcp.1"
    assert Path("model.qcp.1").read_bytes() == damaged


def test_changes_made_through_the_model_are_saved_but_a_finished_learner_saves_no_more():
    with Learner(Perceptron(1)) as learning:
        learning.model.learn([5], 1)
    assert storage.load_model().steps == 1
    storage.save_model(Perceptron(1))
    assert learner.checkpoint_all() == ("model.qcp",) and storage.load_model().steps == 0


def test_a_stored_model_of_another_shape_is_not_trained_on_the_wrong_sensors():
    storage.save_model(Perceptron(4))
    with pytest.raises(ValueError, match="other inputs"):
        Learner(Perceptron(2))


RESUME = """
import json
from qceptron_device import storage
from qceptron_device.learner import Learner
for name, data in {files!r}.items():
    with open(name, "wb") as file:
        file.write(data)
with Learner() as learning:
    for step in (learning.learn, learning.teach):
        for row in {rows!r}:
            step(row[:-1], row[-1])
stored = [storage.read(name) for name in ("model.qcp", "model.qcp.bak")]
print(json.dumps([data.hex() for data in stored]))
"""


@pytest.mark.parametrize(
    ("interpreter", "torn"),
    [("cpython", None), ("cpython", "model.qcp.bak")]
    + [(name, "model.qcp") for name in ("cpython", *MICROPYTHONS)],
)
def test_a_format_1_checkpoint_is_resumed_and_replaced(interpreter, torn):
    old, record = (RELEASED / "1-taught.qcp").read_bytes(), RECORDS["1-taught.qcp"]
    files = {name: old[:99] if name == torn else old for name in ("model.qcp", "model.qcp.bak")}
    printed = run_on(interpreter, RESUME.format(files=files, rows=record["rows"]))
    new, backup = map(bytes.fromhex, json.loads(printed))
    assert new == backup and new[4] == 2
    model = Perceptron.from_bytes(old)
    for row in record["rows"]:
        model.learn(row[:-1], row[-1])
    assert list(model.span("weights")) == record["expected"]["learn"]["weights"]
    for row in record["rows"]:
        model.teach(row[:-1], row[-1])
    assert new == model.to_bytes()


def test_a_broken_step_is_undone_with_any_scaling_that_it_changed():
    class Rescaling(Perceptron):
        def learn(self, x, y):
            configure.set_scaling(self, 0, centre=100, multiplier=3, shift=2)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Learner(Rescaling(1)) as learning:
        learning.learn([5], 1)
    assert storage.load_model().to_bytes() == Perceptron(1).to_bytes()


def interrupt_after(lines):
    """Raises KeyboardInterrupt once that many lines have run."""

    def trace(frame, event, argument):
        nonlocal lines
        lines -= event == "line"
        if lines < 0:
            sys.settrace(None)
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)


@pytest.mark.parametrize(("call", "least"), [("teach", 200), ("learn", 50)])
def test_an_interrupt_at_any_line_checkpoints_a_whole_step(monkeypatch, call, least):
    monkeypatch.setattr(teach, "_MOST_REHEARSALS", 1)  # the others run the same lines again
    start = Perceptron(2, 2, rate=0.5, interval=2, halvings=1)
    rehearsal.reserve(start, 2)
    start.teach([100, -200], 0)
    whole = Perceptron.from_bytes(start.to_bytes())
    getattr(whole, call)([300, 400], 1)
    either, outcomes = [(bytes(m.state), m.profile) for m in (start, whole)], []
    for lines in range(10**4):
        learning = Learner(Perceptron.from_bytes(start.to_bytes()), path=None)
        try:
            interrupt_after(lines)
            getattr(learning, call)([300, 400], 1)
        except KeyboardInterrupt:
            pass
        else:
            break
        finally:
            sys.settrace(None)
        stored = Perceptron.from_bytes(learning.model.to_bytes())
        outcomes.append(either.index((bytes(stored.state), stored.profile)))
        assert list(stored.memory[-6:]) in ([0] * 6, [300, 400, 1, 0, 0, 0])
    assert outcomes.count(0) > least and outcomes[-1] == 1


def test_a_learner_keeps_the_classes_and_trims_that_it_gains():
    for boot, name in enumerate(("b", "b", "c")):
        with Learner(Perceptron(2, classes=["a"])) as learning:
            learning.teach([boot, 0], 0)
            learning.teach([900 * boot, 900], learning.add_class(name))
            learning.model.add_class("direct")
            learning.learn([0, 0], 0)
    assert storage.load_model().classes == ("a", "b", "direct", "c")
    with pytest.raises(ValueError, match="other inputs or outputs"):
        Learner(Perceptron(2, classes=["x"]))

    with Learner(Perceptron(1, rule="lms"), "gas.qcp") as learning:
        learning.trim([[0]], [400])
    with Learner(path="gas.qcp") as learning:
        assert learning.predict([5]) == 400
        learning.untrim()
    assert storage.load_model("gas.qcp").predict([5]) == 0


def test_a_step_is_undone_after_the_model_has_grown(monkeypatch):
    learning = Learner(Perceptron(2), path=None)
    learning.model.add_class("c")
    before = learning.model.to_bytes()

    def broken(*_):
        learning.model.span("weights")[-1] = 5
        raise KeyboardInterrupt

    monkeypatch.setattr(learning.model, "_learning", (broken, 0, 0))
    with pytest.raises(KeyboardInterrupt):
        learning.learn([1, 1], 2)
    assert learning.model.to_bytes() == before
