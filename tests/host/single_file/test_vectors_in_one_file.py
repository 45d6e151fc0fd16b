"""The fixed vectors in exported Python files. Each file's self-test runs too."""

import json
import os
import runpy

import pytest

import qceptron
from qceptron.translate.bundle import compiled
from qceptron_core import Perceptron
from qceptron_core.window import Window
from support.interpreters import ON_BOARD, UNIX, VECTORS, run_on, run_on_cortex_m3

core = runpy.run_path(ON_BOARD / "replay.py")
CASES = [json.loads(line) for line in VECTORS.read_text().splitlines()]
# What only the core shows, and what it alone can do before a stage's predictions.
UNSEEN = {"scaling", "memory", "judged"}
OF_THE_CALL = {"scores", "clips", "saturated", "steps"}


def job_of(case):
    """A model, its stages and their results. A file cannot teach or trim, so the core does that."""
    stages, expected = case["stages"], case["expected"]
    if "window" in case:
        model = Perceptron(len((window := Window(**case["window"])).features))
        model.window = window
        return model, stages, expected
    model = core["build"](case, "portable")
    if all(stage["call"] == "learn" for stage in stages):
        return model, stages, [without(UNSEEN, one) for one in expected]
    for stage in stages:
        core["_train"](model, stage)
    return model, stages[-1:], [without(UNSEEN | OF_THE_CALL, expected[-1])]


def without(keys, results):
    return {key: value for key, value in results.items() if key not in keys}


def export_all(folder, prefix, cases, **options):
    """By module: the results that it must give."""
    expected = {}
    for at, case in enumerate(cases):
        model, stages, expected[f"{prefix}{at}"] = job_of(case)
        qceptron.export(model, folder / f"{prefix}{at}.py", **options)
        (folder / f"{prefix}{at}.json").write_text(json.dumps(stages))
    return expected


def scripts(names):
    start = "import single_file_checks as c; folder = c.__file__.rpartition('/')[0]"
    return start, *(f"c.replay({name!r}, folder + '/{name}.json')" for name in names)


def results(names, printed):
    return dict(zip(names, map(json.loads, printed.splitlines()), strict=True))


@pytest.mark.long
def test_the_default_file(library):
    """One test, so that one worker exports the files."""
    plain = export_all(library, "plain", CASES)
    others = ["circuitpython"] * bool(os.environ.get("QCEPTRON_CIRCUITPYTHON"))
    for interpreter in ("cpython", UNIX[-1], "wasm", *others):
        printed = run_on(interpreter, *scripts(plain), library=library)
        assert results(plain, printed) == plain, interpreter


def test_viper(library):
    """Every twelfth case, unless the slower tests of a Cortex-M3 are wanted too."""
    cases = CASES[:: 1 if os.environ.get("QCEPTRON_M3_ELF") else 12]
    expected = export_all(library, "viper", cases, viper=True)
    for interpreter in UNIX:
        printed = run_on(interpreter, *scripts(expected), library=library)
        assert results(expected, printed) == expected, interpreter


@pytest.mark.skipif(not os.environ.get("QCEPTRON_M3_ELF"), reason="set QCEPTRON_M3_ELF")
def test_viper_on_a_cortex_m3(library):
    """Only 32 bits run the unrolled `predict`, and read arguments in place."""
    expected = export_all(library, "m", CASES, viper=True, whole=True)
    files = {f"{name}.json": (library / f"{name}.json").read_bytes() for name in expected}
    for at, name in enumerate(expected):
        text = (library / f"{name}.py").read_text()
        files[f"{name}.mpy"] = compiled(text, name, ("armv6m", "armv7m")[at % 2])
    printed = run_on_cortex_m3(*scripts(expected), files=files)
    assert results(expected, printed) == expected
