import shutil

import pytest

from support.interpreters import needs


@pytest.fixture(autouse=True)
def compiler():
    needs(shutil.which("gcc") and shutil.which("g++"), "gcc and g++")
