import html
import re
from pathlib import Path

import pytest

import qceptron
from qceptron.model.files import is_model_file
from support.recordings import recording, save

NAMES = ["=up.1.csv", "=up.2.csv", "down.1.csv", "down.2.csv"]


@pytest.fixture(autouse=True)
def folders(cli):
    save(NAMES)
    save(NAMES, lambda seed: recording(seed + 9), folder="later")


def test_whole_recordings_are_held_out(cli):
    assert "Held out 60 of 120 rows, 2 whole recordings." in cli("train data --epochs 1").err


def test_a_list_of_paths_is_not_an_array():
    files = sorted(Path("data").iterdir())
    assert len(qceptron.train(files, test=("later",), epochs=1).plan.test) == 120


def test_test_may_be_repeated(cli):
    done = cli("train data --test later/down.1.csv --test later/=up.1.csv --epochs 1 --json")
    assert done.json["rows"]["test"] == 60


def test_outputs_name_the_file_as_text_and_are_not_read_back(cli):
    assert cli("compare data --epochs 1 -o data/m.qcp --trace data/trace.csv").status == 0
    assert re.match(r"step,file,row,verdict", Path("data/trace.csv").read_text())
    assert cli("predict data/m.qcp data -o data/answers.csv").status == 0
    assert Path("data/answers.csv").read_text().startswith("file,row,label\n'=up.1.csv,2,")
    answers = cli("predict data/m.qcp data/down.1.csv data/down.2.csv --json").json
    assert (answers["files"][30], answers["file_rows"][30]) == ("down.2.csv", 2)
    assert cli("predict data/m.qcp data/down.1.csv").out.startswith("row,label\n2,")
    assert cli("train data --epochs 1 -o data/m.qcp --json").json["rows"]["used"] == 120


@pytest.mark.parametrize(
    "command",
    [
        "train data -o",
        "compare later --test data --trace",
        "check data --report",
        "predict m data -o",
    ],
)
def test_no_output_replaces_a_file_of_an_input_folder(cli, command):
    assert "also an input" in cli(command, "data/down.1.csv").err


def test_a_model_is_told_from_data(cli):
    cli("train data --epochs 1 -o model.bin")
    assert is_model_file("model.bin") and is_model_file("lost.qcp")
    assert not any(map(is_model_file, ["data", "data/down.1.csv", "data/*", "-"]))


def test_check_names_the_files_of_its_witnesses(cli):
    assert re.search(r"file rows \d+ of =up", cli("check data").out)
    assert cli("check data --json").json["witnesses"][0]["file"] in NAMES


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("{0}/data/ --test {0}/later", "data -o new.qcp --epochs 1 --test later"),
        ("{0}/data/down.1.csv {0}/data/=up.1.csv", "down.1.csv =up.1.csv -o new.qcp --epochs 1"),
    ],
)
def test_a_report_repeats_the_run(cli, given, shown):
    cli("compare", given.format(Path.cwd().as_posix()), "--epochs 1 --report page.html")
    page = html.unescape(Path("page.html").read_text("utf-8"))
    assert f"qceptron compare {shown}" in page and Path.cwd().name not in page
