"""Fixed rows must give fixed results, on every interpreter and kernel."""

import json

import pytest

from complete_vectors import complete
from qceptron_core.building.settings import ACTIVATIONS
from qceptron_core.rules.table import RULES
from support.interpreters import MICROPYTHONS, UNIX, VECTORS, run_on, run_on_cortex_m3

CASES = [json.loads(line) for line in VECTORS.read_text().splitlines()]

REPLAY = """
import json, replay
for line in open(replay.__file__.replace("replay.py", {file!r})):
    print(json.dumps(replay.replay(json.loads(line), {kernel!r})))
"""


def by_name(results):
    """Flat, so that a failure names the case, the stage and the value."""
    return {
        (case["name"], number, name): value
        for case, stages in zip(CASES, results, strict=True)
        for number, stage in enumerate(stages)
        for name, value in stage.items()
    }


@pytest.mark.parametrize(
    ("interpreter", "kernel", "built"),
    [(name, "portable", False) for name in ("cpython", *MICROPYTHONS)]
    + [("wasm", "portable", True), *((name, "viper", True) for name in UNIX)],
)
def test_the_vectors_give_their_results(interpreter, kernel, built):
    printed = run_on(interpreter, REPLAY.format(file=VECTORS.name, kernel=kernel), built=built)
    results = map(json.loads, printed.splitlines())
    assert by_name(results) == by_name(case["expected"] for case in CASES)


@pytest.mark.parametrize("kernel", ["thumb", "viper"])
def test_the_vectors_give_their_results_on_a_cortex_m3(kernel):
    """A file at a time, and with no expected values, since its heap is a board's."""
    files = {case["name"]: json.dumps(case | {"expected": 0}).encode() for case in CASES}
    line = (
        "gc.collect(); json.dump(replay.replay(json.load(open({!r})), {!r}), sys.stdout); print()"
    )
    scripts = (line.format(f"/ram/{name}", kernel) for name in files)
    printed = run_on_cortex_m3("import gc, json, sys, replay", *scripts, files=files)
    results = map(json.loads, printed.splitlines())
    assert by_name(results) == by_name(case["expected"] for case in CASES)


def test_every_rule_and_activation_has_a_vector_with_a_name_of_its_own():
    settings = [case["settings"] for case in CASES if "settings" in case]
    assert {given["rule"] for given in settings} == set(RULES)
    assert {given.get("activation", "linear") for given in settings} == set(ACTIVATIONS)
    assert len({case["name"] for case in CASES}) == len(CASES)


def test_only_a_new_case_is_completed():
    new = {name: value for name, value in CASES[0].items() if name != "expected"}
    assert json.loads(complete(json.dumps(new))) == CASES[0]
    wrong = json.dumps(new | {"expected": []})
    assert complete(wrong) == wrong
