"""Kernels that raise MemoryError as they load, as on an ESP whose store of native code is full."""

import subprocess

import pytest

from qceptron.translate import bundle
from qceptron_device import selfcheck
from support.interpreters import unix_target

# A module's native code is placed before its first line runs.
NO_ROOM = "import sys\nif 'full' in sys.argv:\n    bytearray(1 << 40)\n"
START = "import sys\nsys.argv.append('full')\nfrom qceptron_core import Perceptron\n"


@pytest.fixture
def run(micropython, tmp_path):
    def run(modules, script):
        bundle.write_bundle(tmp_path, unix_target())
        for path in (tmp_path / f"qceptron_core/{name}.py" for name in modules.split()):
            path.write_text(NO_ROOM + path.read_text())
        command = [micropython, "-c", START + script]
        return subprocess.check_output(command, cwd=tmp_path, text=True, timeout=60).split()

    return run


@pytest.mark.parametrize(
    ("modules", "kernel"),
    [("kernels extras lessons", "portable"), ("extras lessons", "viper")],
)
def test_the_next_kernel_is_used_and_learns_the_same(run, modules, kernel):
    script = """
from qceptron_device import agent
Perceptron(2).teach([1, 2], 1)
agent.self_test()
"""
    assert run(modules, script)[1:3] == [f'<<["{kernel}",', f"{selfcheck.run()[1]},"]


def test_a_kernel_is_tried_again_once_there_is_room(run):
    script = "print(Perceptron(2).kernel)\nsys.argv.pop()\nprint(Perceptron(2).kernel)"
    assert run("kernels", script) == ["portable", "viper"]


@pytest.mark.parametrize(("modules", "kernel"), [("kernels", "viper"), ("kernels curves", None)])
def test_with_no_kernel_left_the_cause_is_still_memory(run, modules, kernel):
    script = f"try:\n Perceptron(2, kernel={kernel!r})\nexcept MemoryError:\n print('no room')"
    assert run(modules, script) == ["no", "room"]
