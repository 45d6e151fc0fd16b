import shutil

import pytest

from support.interpreters import needs


@pytest.fixture(autouse=True)
def compiler():
    needs(shutil.which("gcc") and shutil.which("g++"), "gcc and g++")


@pytest.fixture
def chips():
    tools = "avr-gcc", "simavr", "arm-none-eabi-gcc", "qemu-system-arm"
    needs(all(map(shutil.which, tools)), "the cross compilers and simulators: see .ci/run")
