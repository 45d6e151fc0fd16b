"""On the WebAssembly port, whose small ints have a board's 31 bits."""

import pytest

import qceptron
from support.interpreters import run_on
from support.samples import blobs


def call(function, interpreter="wasm"):
    return run_on(interpreter, f"import heap_checks; print(heap_checks.{function}())").strip()


def test_the_lock_can_fail():
    assert call("lock_catches_a_big_int") == "True"


@pytest.mark.parametrize(
    ("function", "least"),
    [("run_every_format", 200), ("run_odd_formats", 200), ("run_teaching_and_windows", 300)],
)
@pytest.mark.long
def test_nothing_allocates(function, least):
    assert int(call(function)) >= least


@pytest.mark.parametrize("function", ["run_odd_formats", "run_teaching_and_windows"])
def test_no_call_allocates(function):
    """The WebAssembly port keeps calls on a stack of its own, which a board does not."""
    assert int(call(function, "unix-1.28")) >= 200


@pytest.mark.parametrize("source", ["built", "loaded"])
def test_heap_limits(source):
    import heap_use

    model = qceptron.train(*blobs(inputs=16), epochs=1).model
    scripts = heap_use.scripts(model.to_bytes() if source == "loaded" else None)
    # This port's addresses are small numbers, so a weight can look like a pointer and keep dead
    # code alive. That depends on where things lie, so the heap is tried at two offsets.
    runs = (run_on("wasm", f"padding = bytearray({size})", *scripts) for size in (0, 1000))
    core, agent = map(min, zip(*map(heap_use.parse, runs), strict=True))
    print(f"heap: {core} bytes for the core, {agent} with the agent")
    assert 4000 < core <= 22 * 1024
    assert core < agent <= 36 * 1024
