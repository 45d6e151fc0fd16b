"""The command on a page repeats the result that the page shows."""

import html
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qceptron
from qceptron.data.load import load
from qceptron.learning.options import OPTIONS
from qceptron.report.command import command
from support.commands import ROOM

pytestmark = pytest.mark.usefixtures("undrawn")

ODD = "it's $HOME; <b>"
X = np.random.default_rng(0).normal(size=(60, 3)).round(2)
ROWS = pd.DataFrame({ODD: X[:, 0], "b": X[:, 1], "c": X[:, 2], "y": (X @ [1, 2, 0.3]).round(1)})


def page_text(result):
    qceptron.write_report(result, "page.html")
    return html.unescape(Path("page.html").read_text(encoding="utf-8"))


def as_printed(result):
    return json.loads(json.dumps(result.to_json()))


def run_shown(cli, result):
    lines = re.findall("<pre>qceptron (.*?)</pre>", page_text(result))
    return [cli(line, "--json").json for line in lines]


@pytest.mark.parametrize(
    ("call", "keywords"),
    [
        (qceptron.compare, {"epochs": 2, "seed": np.int64(3), "drop": 3, "bias": False}),
        (qceptron.compare, {"epochs": 2, "missing": {ODD: X[0, 0]}, "ranges": {ODD: (-9, 9.5)}}),
        (qceptron.compare, {"epochs": 1, "init": np.float32([-0.1, 0.3, 1]), "shuffle": False}),
        (qceptron.compare, {"epochs": 1, "target": ["c", "y"], "connect": {"y": [ODD]}}),
        (qceptron.compare, {"epochs": 1, "zero_is_mistake": False, "scale": True, "min_score": 1}),
        (qceptron.check, {"target": ODD, "bias": False, "header": True, "separator": ","}),
    ],
)
def test_the_command_repeats_the_result(call, keywords, cli):
    ROWS.to_csv(path := Path("-my rows.csv").resolve(), index=False)
    result = call(path, **keywords)
    assert run_shown(cli, result) == [as_printed(result)]


def test_a_sweep_gives_its_own_command_and_that_of_the_narrowest_format(cli):
    shutil.copy(ROOM, ".")
    keywords = {"epochs": 2, "seed": 4, "drop": "light", "rule": "margin", "tolerance": 0.2}
    result = qceptron.sweep(ROOM, input_bits=(3, 8), weight_bits=12, **keywords)
    swept, trained = run_shown(cli, result)
    assert swept == as_printed(result)
    assert trained["score"] | {"float": result.float_score.value} == swept["score"]
    assert "3-bit inputs, 12-bit weights" in trained["notes"][-1]


def test_every_option_is_written_as_the_command_line_takes_it(cli, monkeypatch):
    given = {"ranges": "--range a=-1:2", "connect": "--connect y=a,b", "init": "--init 1,-2"}
    given |= {name: f"--no-{name}" for name in ("bias", "scale", "shuffle", "header", "profile")}
    given |= {"task": "--task regress", "zero_is_mistake": "--zero-is-mistake"}
    given |= {"test": "--test test.csv", "model": "--model old.qcp"}
    given |= {"label_from": "--label-from folder"}
    requests = []

    def note_request(data, *, trace, report, output, progress, notify, **request):
        requests.append(request)
        raise qceptron.InputError("noted")

    monkeypatch.setattr(qceptron, "compare", note_request)
    options = [given.get(name, f"--{name.replace('_', '-')} 1") for name in OPTIONS]
    cli("compare rows.csv --device auto", *options)
    cli(command("", "compare", load(ROOM), requests[0]).line.removeprefix("qceptron"))
    assert requests[0] == requests[1] and requests[0].keys() >= OPTIONS.keys()


def test_files_are_named_without_folders_and_kept_apart(cli, tmp_path):
    (folder := tmp_path / "private").mkdir()
    ROWS.to_csv("rows.csv", index=False)
    ROWS.assign(b=ROWS.b.shift()).to_csv(folder / "rows.csv", index=False)
    qceptron.train("rows.csv", epochs=1, output=folder / "old.qcp")
    files = {"test": folder / "rows.csv", "model": folder / "old.qcp"}
    result = qceptron.compare("rows.csv", epochs=1, **files)
    text = page_text(result)
    assert "private" in " ".join(result.plan.notes) and "private" not in text
    assert "compare rows.csv -o new.qcp --epochs 1 --test TEST.csv --model old.qcp<" in text
    assert "TEST.csv stands for another rows.csv." in text


@pytest.mark.parametrize(
    ("data", "meant"), [((ROWS,), "the data frame"), ((X[:, :2], ROWS[["c", "y"]]), "the arrays")]
)
def test_a_stand_in_names_what_was_passed_from_python(data, meant, cli):
    result = qceptron.compare(*data, epochs=1)
    assert f"DATA.csv stands for {meant}" in page_text(result)
    ROWS.to_csv("DATA.csv", index=False)
    assert run_shown(cli, result)[0]["digest"] == result.digest
    passed = command("", "train", load(ROOM), {"test": ROWS, "model": result.model})
    assert shlex.split(passed.line)[5:] == ["--test", "TEST.csv", "--model", "MODEL.qcp"]
    assert len(passed.remarks) == 3
