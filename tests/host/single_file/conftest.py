import importlib.util
import shutil

import pytest

import qceptron
from support.interpreters import ON_BOARD
from support.samples import blobs


@pytest.fixture(scope="session")
def trained():
    """12 x 3, with a profile."""
    return qceptron.train(*blobs(inputs=12), epochs=2).model


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A folder to export into, with the checks but without the package."""
    folder = tmp_path_factory.mktemp("library")
    shutil.copy(ON_BOARD / "single_file_checks.py", folder)
    return folder


@pytest.fixture(scope="session")
def imported():
    def module_at(path):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module

    return module_at
