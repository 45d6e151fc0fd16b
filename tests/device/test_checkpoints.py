import json
import sys
from array import array
from pathlib import Path

import pytest

from qceptron_core import Perceptron, configure, rehearsal
from qceptron_core.native import hatch
from qceptron_core.teaching import class_changes
from qceptron_core.teaching import lesson as teach
from qceptron_core.window import Window
from qceptron_device import firmware, learner, storage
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
    now, saves, save = [0], [], storage.save_model

    def counted(model, path):
        saves.append(model.steps)
        return save(model, path)

    monkeypatch.setattr(firmware, "ticks_ms", lambda: now[0])
    monkeypatch.setattr(storage, "save_model", counted)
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
    monkeypatch.setattr(teach, "MOST_REHEARSALS", 1)  # the others run the same lines again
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
    with pytest.raises(ValueError, match=r"other classes \(a\), not x"):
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

    monkeypatch.setattr(learning.model.network, "learn", broken)
    with pytest.raises(KeyboardInterrupt):
        learning.learn([1, 1], 2)
    assert learning.model.to_bytes() == before


@pytest.fixture
def seconds(monkeypatch):
    now = [0]
    monkeypatch.setattr(firmware, "ticks_ms", lambda: 1000 * now[0])
    return now


@pytest.mark.parametrize(
    ("rule", "change"),
    [
        ("logistic", lambda one, at: one.teach([at], at & 1)),
        ("logistic", lambda one, at: one.add_class(f"c{at}")),
        ("logistic", lambda one, at: (one.model.teach([at], 0), one.forget(0))),
        ("lms", lambda one, at: one.trim([[0]], [at])),
    ],
)
def test_each_spell_is_on_flash_within_ten_seconds(seconds, rule, change):
    learning = Learner(Perceptron(1, rule=rule))
    for seconds[0] in range(400):
        if seconds[0] % 20 < 2:
            change(learning, seconds[0])
        learning.predict([5])
        if seconds[0] % 20 == 10:
            stored, own = storage.load_model(), learning.model
            assert (stored.span("weights"), stored.memory) == (own.span("weights"), own.memory)


def test_a_class_that_is_there_already_costs_no_save(seconds):
    learning = Learner(Perceptron(1, classes=["a"]))
    learning.add_class("a")
    seconds[0] = 2000
    assert learning.predict([5]) == 0 and storage.read() is None


def test_a_save_that_fails_is_printed_kept_for_the_host_and_tried_again(seconds, capsys):
    learning = Learner(Perceptron(1))
    learning.teach([5], 1)
    Path("model.qcp.bak").mkdir()
    for seconds[0] in range(70):
        learning.predict([5])
    assert capsys.readouterr().out.count("could not save model.qcp") == 2
    assert b"Error" in storage.failure()
    Path("model.qcp.bak").rmdir()
    seconds[0] = 130
    learning.predict([5])
    assert storage.load_model().steps == 1 and not storage.failure()


def made(window=(1, 16), **settings):
    model = Perceptron(4, **{"classes": ["red", "green"], "features": "abcd"} | settings)
    model.window = Window(*window)
    return model


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"classes": ["green", "red"]}, r"classes \(red, green\), not green, red"),
        ({"classes": ["red", "green", "blue"]}, "not red, green, blue"),
        ({"features": "abdc"}, r"inputs \(a, b, c, d\), not a, b, d, c"),
        ({"window": (1, 32)}, "length 16.*not 1 axes, length 32"),
        ({"hidden": 2}, r"hidden=0\), not 2"),
    ],
)
def test_an_edited_program_is_refused_and_the_file_is_kept(edit, said):
    storage.save_model(made())
    with pytest.raises(ValueError, match=said):
        Learner(made(**edit))
    assert storage.read() == made().to_bytes()
    assert Learner(made()).window and Learner(Perceptron(4)).model.classes == ("red", "green")


def test_classes_that_are_numbered_in_another_order_are_refused():
    storage.save_model(Perceptron(1, classes="10"))
    with pytest.raises(ValueError, match=r"classes \(1, 0\), not 0, 1"):
        Learner(Perceptron(1))


def test_an_empty_budget_is_told_once(seconds, capsys):
    learning = Learner(Perceptron(1))
    for seconds[0] in range(0, 3000, 5):
        learning.predict([5]) if seconds[0] % 10 else learning.teach([5], 1)
    assert capsys.readouterr().out == "qceptron: to spare the flash, lessons now wait up to 900 s\n"


# As in a thread, with ever more stack.
SHALLOW = """
from qceptron_core import Perceptron
said = []
def work():
    try:
        model = Perceptron(2)
        model.teach([1, 2], 1)
        said.append(model.kernel)
    except Exception as error:
        said.append(type(error).__name__)
def deep(levels):
    return deep(levels - 1) if levels else work()
def deepest(levels):
    try:
        return deepest(levels + 1)
    except RuntimeError:
        return levels
most = deepest(0)
for spare in range(4, 90, 2):
    deep(most - spare)
from qceptron_core import verdicts
print(said[0], said[-1], verdicts["viper"] and all(verdicts[n] for n in verdicts if "viper" in n))
print(*sorted(set(said)))
"""


def test_too_little_stack_is_no_verdict_on_a_kernel():
    said = run_on("unix-1.28", SHALLOW).split()
    assert said == ["RuntimeError", "viper", "True", "RuntimeError", "viper"]


SQUEEZED = """
import gc
from qceptron_core import Perceptron
from qceptron_device.learner import Learner
def with_room(size):
    gc.collect()
    ballast = []
    for piece in (65536, 4096, 512):
        try:
            while gc.mem_free() > size + piece:
                ballast.append(bytearray(piece))
        except MemoryError:
            pass
    return ballast
learner = Learner(Perceptron(200, 4))
for step in range(40):
    learner.teach([(step * step * column) % 997 for column in range(200)], step % 4)
data = learner.model.to_bytes()
ballast = with_room({room})
learner.checkpoint()
del ballast
print(len(data), open("model.qcp", "rb").read() == data)
"""


def test_a_save_needs_no_room_for_the_file():
    size, is_same = run_on("unix-1.28", SQUEEZED.format(room=6000)).split()
    assert int(size) > 35_000 and is_same == "True"


def test_a_class_is_added_without_room_for_a_larger_memory(monkeypatch):
    model = Perceptron(3, 4)
    for step in range(80):
        model.teach([900 * (step % 4), step * step % 97, step], step % 4)
    rows = [{(*row, weight) for row, weight in rehearsal.rows_of(model, y)} for y in range(4)]

    def small(count):
        if count > 99:
            raise MemoryError
        return array("i", [0] * count)

    monkeypatch.setattr(class_changes, "zeros", small)
    model.teach([5000, 5, 5], model.add_class("new"))
    model = Perceptron.from_bytes(model.to_bytes())
    assert rehearsal.capacity(model) == 12 and model.predict([5000, 5, 5]) == 4
    for y in range(4):
        kept = {(*row, weight) for row, weight in rehearsal.rows_of(model, y)}
        assert len(kept) == 12 and kept <= rows[y]


def test_a_learner_keeps_the_calls_of_a_subclass():
    class Contrary(Perceptron):
        def predict(self, x):
            return 1 - super().predict(x)

    model = Contrary(2)
    model.hatch[hatch.STEP] = lambda *_: True  # as on a board, where it would answer 0
    assert Learner(model, path=None).predict([1, 2]) == 1
