"""What an exported Python file does besides its arithmetic, and what `export` refuses."""

import json
import os
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import program_heap
import qceptron
import qemu_board
from qceptron.translate.bundle import compiled
from qceptron_core import Perceptron
from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window
from support.commands import ROOM, ROOT
from support.interpreters import ON_BOARD, UNIX, run_on
from support.manual import blocks
from support.samples import blobs

checks = runpy.run_path(ON_BOARD / "single_file_checks.py")
FIRMWARE = os.environ.get("QCEPTRON_M3_ELF")
on_a_cortex_m3 = pytest.mark.skipif(not FIRMWARE, reason="set QCEPTRON_M3_ELF, with littlefs")


def with_window(window, **settings):
    model = Perceptron(len(window.features), **settings)
    model.window = window
    return model


@pytest.fixture(scope="module")
def models(library, trained):
    """Each is exported by its name, and the first two in viper too."""
    found = {
        "classes": qceptron.train(*blobs(inputs=3), epochs=2, follow=2).model,
        "lags": with_window(DelayLine(3, 1), rule="nlms", outputs=2),
        "gestures": with_window(Window(3, 32, bands=4, shape=True, level=50), hidden=2),
        "trained": trained,
    }
    for at, (name, model) in enumerate(found.items()):
        qceptron.export(model, library / f"{name}.py")
        if at < 2:
            qceptron.export(model, library / f"{name}_viper.py", viper=True)
    return found


@pytest.fixture
def module(library, models, imported):
    return imported(library / "trained.py")


def learn_a_little(model):
    for step in range(9):
        model.learn([step * at - 50 for at in range(12)], step % 3)


def outcomes_of(names):
    return "import json, single_file_checks as c\n" + "".join(
        f"print(json.dumps(c.outcomes(__import__({name!r}))))\n" for name in names
    )


def core_outcomes(models):
    found = (checks["outcomes"](qceptron.load_model(models[name])) for name in ("classes", "lags"))
    return json.loads(json.dumps(list(found)))


@pytest.mark.parametrize(
    ("interpreter", "suffix"), [("cpython", ""), ("wasm", ""), (UNIX[0], ""), (UNIX[0], "_viper")]
)
def test_right_and_wrong_calls_end_as_the_cores_do(library, models, interpreter, suffix):
    printed = run_on(
        interpreter, outcomes_of([f"classes{suffix}", f"lags{suffix}"]), library=library
    )
    assert list(map(json.loads, printed.splitlines())) == core_outcomes(models)


@on_a_cortex_m3
def test_viper_reads_arguments_in_place_on_a_cortex_m3(library, models):
    names = "classes_viper", "lags_viper"
    files = {f"{name}.py": (library / f"{name}.py").read_bytes() for name in names}
    is_open = "import lags_viper as m; assert m._words[1]; c.step_with_the_heap_locked(m)"
    with qemu_board.cortex_m3(Path(FIRMWARE), [library / "single_file_checks.py"], files) as repl:
        program_heap.install(repl)
        printed = "".join(repl.run(text, 300) for text in (outcomes_of(names), is_open))
    assert list(map(json.loads, printed.splitlines())) == core_outcomes(models)


def test_a_step_allocates_nothing_on_32_bits(library, models):
    scripts = [f"import {name}; c.step_with_the_heap_locked({name}); print(1)" for name in models]
    printed = run_on("wasm", "import single_file_checks as c", *scripts, library=library)
    assert printed.split() == ["1"] * len(models)


def test_a_small_heap_loads_each_part_when_it_is_first_used(library, models):
    script = """import gc
gc.collect()
ballast = bytearray(gc.mem_free() - 40000)
import trained as m
def loaded(): print(*[name for name in ("learn", "name_of", "save", "alarm") if name in m.__dict__])
loaded()
from trained import alarm
loaded()
assert m.self_test() and not hasattr(m, "teach")
loaded()"""
    printed = run_on(UNIX[0], script, library=library)
    assert printed.splitlines() == ["learn", "learn alarm", "learn save alarm"]


@on_a_cortex_m3
def test_the_source_learns_and_saves_with_16_kb_free(library, models):
    files = {"trained.py": (library / "trained.py").read_bytes()}
    program = "import trained as m\nm.restore()\nm.learn([5] * 12, m.predict([7] * 12))\nm.save()"
    with qemu_board.cortex_m3(Path(FIRMWARE), [], files) as repl:
        program_heap.install(repl)
        assert [program_heap.runs_in(repl, size, "", program) for size in (10, 16)] == [False, True]


def test_only_a_whole_file_can_be_compiled(library, models, trained):
    qceptron.export(trained, library / "whole.py", whole=True)
    for name in ("whole", "trained"):
        (library / f"{name}_compiled.mpy").write_bytes(
            compiled((library / f"{name}.py").read_text(), name, None)
        )
    script = """import whole_compiled
print(whole_compiled.self_test())
try: import trained_compiled
except ImportError as error: print(error)"""
    assert re.fullmatch(r"True\n.*--whole.*\n", run_on(UNIX[0], script, library=library))
    assert "exec" not in (library / "whole.py").read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"\(0, 0, 0, 0,", "(0, 0, 1, 0,"),
        ("32066", "32067"),
        ("23637", "23638"),
        (r"gain \* inputs", "gain + inputs"),
        ("net > top", "net < top"),
        (r"square <<= 8", "square <<= 7"),
    ],
)
def test_the_self_test_fails_on_a_change(library, models, imported, tmp_path, old, new):
    text, changes = re.subn(old, new, (library / "trained.py").read_text(), count=1)
    (tmp_path / "changed.py").write_text(text)
    with pytest.raises(RuntimeError, match="does not give"):
        imported(tmp_path / "changed.py").self_test()
    assert changes


def test_the_self_test_keeps_what_was_learned(module):
    learn_a_little(module)
    before = module.to_bytes(), list(module.scores), module.confidence()
    assert module.self_test()
    assert (module.to_bytes(), list(module.scores), module.confidence()) == before


def test_what_was_saved_comes_back_and_reaches_the_host(module, trained, tmp_path):
    path, core, exported = tmp_path / "saved", qceptron.load_model(trained), module.to_bytes()
    assert module.restore(path) is False
    learn_a_little(module)
    learn_a_little(core)
    learned = module.to_bytes()
    module.save(path)
    module.reset()
    assert module.to_bytes() == exported != learned
    assert module.restore(path) and module.to_bytes() == learned
    assert qceptron.load_saved(trained, path).to_bytes() == core.to_bytes()
    with pytest.raises(qceptron.InputError, match="not saved by an export of this model"):
        qceptron.load_saved(core, path)


def test_damaged_and_foreign_bytes_change_nothing(module, trained, imported, tmp_path):
    learn_a_little(other := qceptron.load_model(trained))
    qceptron.export(other, tmp_path / "other.py")
    good, foreign = module.to_bytes(), imported(tmp_path / "other.py").to_bytes()
    flipped = [good[:at] + bytes([good[at] ^ 16]) + good[at + 1 :] for at in range(len(good))]
    learn_a_little(module)
    before, path = module.to_bytes(), tmp_path / "saved"
    for data in (foreign, b"", good[:-4], good + bytes(4), bytes(len(good)), *flipped):
        with pytest.raises(ValueError, match="damaged, or is another model's"):
            module.from_bytes(data)
    for data in (foreign, foreign[:40], flipped[99]):
        path.write_bytes(data)
        with pytest.raises(ValueError, match="damaged, or is another model's"):
            module.restore(path)
        with pytest.raises(qceptron.InputError):
            qceptron.load_saved(trained, path)
    assert module.to_bytes() == before


@pytest.mark.parametrize("filesystem", ["VfsFat", "VfsLfs2"])
def test_a_power_cut_leaves_the_old_state_or_the_new(library, models, filesystem):
    script = f"""import sys; sys.path.append({str(library)!r})
import trained, single_file_checks as c
print(*c.cut_the_power(trained, {filesystem!r}))"""
    assert run_on(UNIX[0], script).split() == ["0", "1", "2", "3"]


def test_a_reload_takes_up_a_new_export(module, tmp_path):
    qceptron.export(Perceptron(2, rule="lms"), path := tmp_path / "new.py")
    module.__file__ = str(path)
    exec(path.read_text(), vars(module))
    assert module.self_test() and module.predict([1, 2]) == 0


def test_the_manuals_program_learns_and_remembers(library):
    [program] = blocks(ROOT / "docs/reference/single-file.md", "python")
    qceptron.export(model := qceptron.train(ROOM, epochs=5).model, library / "room.py")
    printed = run_on(
        UNIX[0], program, "room.reset()", program, "print(room._header[1])", library=library
    )
    first, second, phase = printed.splitlines()
    assert first.startswith("occupied") and second.startswith("occupied")
    assert int(phase) == model.words[1] + 2


def test_names_stay_text(library, imported):
    names = ['"""\nimport os  # ', "\\'\r#| 1/0", "温度 °C ${x}"]
    model = with_window(DelayLine(names, 1), features=names, classes=names, targets=names[:1])
    model.unit_names = dict(zip(names, names, strict=True))
    qceptron.export(model, library / "named.py")
    module = imported(library / "named.py")
    assert module.features == module.classes == module.window.axes == tuple(names)
    assert module.unit_names == model.unit_names
    script = "import json, named; print(json.dumps(named.name_of(2)))"
    assert json.loads(run_on(UNIX[0], script, library=library)) == names[2]


def test_numpy_numbers_are_taken(module, trained):
    core, x = qceptron.load_model(trained), np.arange(12) * 99
    for model in (module, core):
        model.learn(x, np.int64(2))
    assert (module.predict(x), list(module.scores)) == (core.predict(x), list(core.scores))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("-o my-model.py", "cannot be imported"),
        ("-o 3axis.py", "cannot be imported"),
        ("-o class.py", "no keyword"),
        ("-o Array.py", "clash with array"),
        ("-o utime.py", "clash with utime"),
        ("-o main.py", "clash with main"),
        ("-o room.PY", "a .py file"),
        ("-o room.py --teach", "are for a .h file"),
        ("-o room.h --viper", "are for a .py file"),
    ],
)
def test_an_unusable_name_is_refused(cli, trained, arguments, complaint):
    qceptron.save_model(trained, "m.qcp")
    done = cli(f"export m.qcp {arguments}")
    assert done.status == 2 and complaint in done.err
    assert not Path(arguments.split()[1]).exists()


def test_only_an_unedited_export_is_replaced(cli, library, models):
    qceptron.save_model(Perceptron(2), "m.qcp")
    path = Path(shutil.copy(library / "trained.py", "room.py"))
    done = cli("export m.qcp -o room.py")
    assert done.status == 0 and "room.self_test()" in done.out and "2 whole readings" in done.out
    for text in (path.read_text().replace("UNSURE = -1", "UNSURE = -2"), "print('mine')\n"):
        path.write_text(text)
        assert "is kept" in cli("export m.qcp -o room.py").err and path.read_text() == text
    assert "export model.qcp -o new.py" in cli("train d.csv -o new.py").err
