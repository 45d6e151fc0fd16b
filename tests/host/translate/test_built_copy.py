import ast
import json
import math
import re
import subprocess
from pathlib import Path

import pytest

import write_package_list
from qceptron.translate.bundle import Target, built, files_for, traced, write_bundle
from qceptron.translate.plan import PARTS
from qceptron.translate.statements import sources
from support.commands import ROOT
from support.interpreters import run_on, unix_target


@pytest.mark.parametrize("architecture", ["armv6m", "armv7emsp", "xtensawin", "rv32imc"])
def test_an_install_has_at_most_20_files_and_200_kb(architecture):
    """On littlefs with 4 KB blocks. A folder takes two, and each has 8 bytes of links."""
    files = files_for(Target(True, architecture, True))
    assert all(data[:2] == b"M\x06" for data in files.values())
    blocks = sum(math.ceil(len(data) / 4088) for data in files.values())
    blocks += 2 * (len({Path(name).parent for name in files}))
    assert len(files) <= 20 and 4 * blocks <= 200


def test_every_public_name_can_be_imported():
    lines = [f"from {part.name} import {name}" for part in PARTS for name in part.public.split()]
    assert run_on("wasm", "\n".join([*lines, "print(UNSURE)"])) == "-1\n"


@pytest.mark.parametrize("architecture", ["armv6m", "x64"])
def test_viper_avoids_the_known_miscompiles(architecture):
    for name, module in built(architecture).items():
        for node in ast.walk(ast.parse(module.text)):
            if isinstance(node, ast.UnaryOp) and not isinstance(node.operand, ast.Constant):
                assert isinstance(node.op, ast.Not), f"{name}:{node.lineno} negates or inverts"
            if isinstance(node, ast.Subscript) and ast.unparse(node).startswith("ptr"):
                assert isinstance(node.slice, ast.Constant), f"{name}:{node.lineno}"


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_traceback_leads_to_the_source(micropython, tmp_path, is_compiled):
    write_bundle(tmp_path, unix_target(is_compiled))
    script = "from qceptron_core import Perceptron\nPerceptron(2, hidden=999)"
    said = subprocess.run([micropython, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    places = re.findall(r"\((qceptron_\S+):(\d+)\)", traced(said.stdout + said.stderr))
    lines = [sources()[name].read_text().splitlines()[int(line) - 1] for name, line in places]
    assert "choosing.build(" in lines[0] and "must be from %d to %d" in lines[-1]


def test_a_traceback_of_the_unbuilt_source_is_left_alone():
    said = '  File "/lib/qceptron_core/window.py", line 60, in scaling_of'
    assert traced(said) == said


def test_the_checkouts_package_list_is_current():
    assert (ROOT / "package.json").read_text() == write_package_list.package_list()


def test_bundle_writes_what_flash_would_send(cli):
    assert cli("bundle out --arch xtensawin --source").status == 0
    Path("out/qceptron_core/mine.py").write_text("mine")
    files = cli("bundle out --arch armv7m --json").json["files"]
    Path("out/qceptron_core/mine.py").unlink()  # so it was left alone
    sent = {name: Path("out", name).read_bytes() for name in files}
    assert sent == files_for(Target(True, "armv7m", True))
    assert {path.relative_to("out").as_posix() for path in Path("out").glob("q*/*")} == {*files}
    assert [url for _, url in json.loads(Path("out/package.json").read_text())["urls"]] == files
    packages = []
    manifest = {"package": lambda name, base_path: packages.append(Path("out", base_path, name))}
    exec(Path("out/manifest.py").read_text(), manifest)
    assert sum(len(list(package.glob("*.py"))) for package in packages) == len(files)
    assert re.search(
        r"(?m)^qceptron_core:\d+ qceptron_core/model.py:", Path("out/lines.txt").read_text()
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(".", "manifest.py is not"), ("new --arch z80", "armv6m"), ("manifest.py", "cannot write")],
)
def test_bundle_refuses_and_replaces_nothing(cli, arguments, cause):
    Path("manifest.py").write_text("mine")
    done = cli("bundle", arguments)
    assert done.status == 2 and cause in done.err
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]
