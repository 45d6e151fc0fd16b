import ast
import functools
import json

import pytest

from qceptron.translate.statements import sources
from support.interpreters import MICROPYTHONS, ON_BOARD, UNIX, run_on

CHECKS = [
    f"{module}.{node.name}"
    for module in ("core_checks", "field_checks", "window_checks", "inner_checks")
    for node in ast.parse((ON_BOARD / f"{module}.py").read_text()).body
    if isinstance(node, ast.FunctionDef) and node.name.startswith("check_")
]


@functools.cache
def result_of(check, interpreter):
    script = f"import json, {check.partition('.')[0]}; print(json.dumps({check}()))"
    return json.loads(run_on(interpreter, script, built=not check.startswith("inner")))


@pytest.mark.parametrize("interpreter", ["cpython", *MICROPYTHONS])
@pytest.mark.parametrize("check", CHECKS)
def test_core(check, interpreter):
    assert result_of(check, interpreter) == result_of(check, "cpython")


@pytest.mark.parametrize(
    ("interpreter", "kernel"),
    [("cpython", "portable"), ("wasm", "portable"), *((name, "viper") for name in UNIX)],
)
def test_the_fastest_kernel_that_loads_is_used(interpreter, kernel):
    script = "from qceptron_core import Perceptron; print(Perceptron(3).kernel)"
    assert run_on(interpreter, script).strip() == kernel


@pytest.mark.parametrize("interpreter", UNIX)
def test_every_module_compiles_from_source(interpreter):
    """A board may be given the source as it is."""
    names = list(sources())
    script = f"""
import os
for name in {names}:
    with open(os.getenv("MICROPYPATH") + "/" + name) as file:
        compile(file.read(), name, "exec")
    print(name)
"""
    assert run_on(interpreter, script, built=False).split() == names
