import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from support.commands import ROOM, ROOT
from support.interpreters import needs


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_runs_compare_outside_the_checkout(micropython, tmp_path, origin):
    if origin == "wheel":
        build = [
            sys.executable,
            "-m",
            "build",
            "--wheel",
            "--no-isolation",
            "--outdir",
            tmp_path,
            ROOT,
        ]
        subprocess.run(build, check=True, capture_output=True)
        [package] = tmp_path.glob("*.whl")
        tops = {name.split("/")[0] for name in zipfile.ZipFile(package).namelist()}
        assert {top for top in tops if "dist-info" not in top} == {
            "qceptron",
            "qceptron_core",
            "qceptron_device",
        }
    else:
        needs((ROOT / ".git").exists(), "a git checkout")
        package = f"git+{ROOT.as_uri()}"

    # The new environment borrows our libraries, but not the path to our source.
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    [site] = home.glob("lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip = [
        home / "bin/python",
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
    ]
    subprocess.run([*pip, package], check=True, capture_output=True)
    assert (site / "qceptron/translate/operators.h").exists()

    results = []
    for device in ("sim", "micropython"):
        command = [
            home / "bin/qceptron",
            "compare",
            ROOM,
            "--epochs",
            "1",
            "--json",
            "--device",
            device,
        ]
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        results.append(json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment)))
    assert [result["device"]["kernel"] for result in results] == ["portable", "viper"]
    assert results[0]["passed"] and results[0]["digest"] == results[1]["digest"]
