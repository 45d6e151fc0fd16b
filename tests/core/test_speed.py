"""On a board, the usual calls take their shortcuts, and so leave nothing to the plain Python."""

import pytest

from support.interpreters import UNIX, run_on, run_on_cortex_m3

SCRIPT = "import shortcut_checks; print(*shortcut_checks.taken({!r}))"
EVERYWHERE = {"learn", "predict", "learn_rows", "novelty", "push", "whole_values"}


@pytest.mark.parametrize("interpreter", UNIX)
def test_in_viper(interpreter):
    assert set(run_on(interpreter, SCRIPT.format("viper")).split()) == EVERYWHERE


def test_on_a_cortex_m3():
    taken = set(run_on_cortex_m3(SCRIPT.format("thumb")).split())
    assert taken == EVERYWHERE | {"teach", "floats"}


def test_with_no_native_code():
    assert not run_on("wasm", SCRIPT.format("portable")).split()
