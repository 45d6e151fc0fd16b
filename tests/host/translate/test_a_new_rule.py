"""The rule of docs/adding-a-rule.md, added to a copy of the source as that page says."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from support.commands import ROOT
from support.manual import blocks
from support.samples import blobs, write_csv

PAGE = ROOT / "docs/adding-a-rule.md"
# Constants that other modules and the header have too, with other values.
CLASHING = "RATE, INPUTS, ID = 1, 1, 1\n"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for package in ("shared/qceptron_core", "host/qceptron"):
        shutil.copytree(ROOT / package, folder / package.split("/")[1])
    [rule], (row, reference, _) = blocks(PAGE, "python"), blocks(PAGE, "text")
    rule = rule.replace("sign * UNITY", "sign * UNITY * RATE * INPUTS * ID") + CLASHING
    (folder / "qceptron_core/rules/hinge.py").write_text(rule)
    for name, before, entry in (
        ("qceptron_core/rules/table.py", "from qceptron_core.rules import hinge\n", row),
        ("qceptron/reference/rules.py", reference, '"hinge": Hinge,'),
    ):
        text = (folder / name).read_text()
        [start] = re.findall(r"(?m)^RULES\b.*\{$", text)
        (folder / name).write_text(text.replace(start, f"{before}{start}\n{entry}"))
    return folder


@pytest.mark.parametrize(("device", "kernel"), [("micropython", "viper"), ("c", "c")])
def test_it_runs_natively_and_in_c(checkout, micropython, chips, tmp_path, device, kernel):
    data = write_csv(tmp_path / "d.csv", *blobs(20))
    command = f"-m qceptron compare {data} --rule hinge --epochs 2 --json --device {device}"
    said = subprocess.check_output(
        [sys.executable, *command.split()],
        cwd=checkout,
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
    )
    assert json.loads(said)["passed"] and json.loads(said)["device"]["kernel"] == kernel
