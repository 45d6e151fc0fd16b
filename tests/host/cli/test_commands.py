import csv
import math
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qceptron
from on_board.streams import wrapped
from support.commands import ROOM
from support.samples import blobs, plane, write_csv


@pytest.fixture
def room_model(cli):
    assert cli("train", ROOM, "-o room.qcp --epochs 5").status == 0
    return "room.qcp"


def test_predict_matches_columns_by_name_and_scores_itself(cli, room_model):
    plain = cli("predict room.qcp", ROOM, "--json").json
    frame = pd.read_csv(ROOM)
    assert plain["score"]["fixed"] == np.mean(frame.room == plain["predictions"]) > 0.9
    frame[["co2", "light", "humidity", "temperature"]].rename(columns=str.upper).to_csv(
        "new.csv", index=False
    )
    unlabelled = cli("predict room.qcp new.csv")
    rows = list(csv.reader(unlabelled.out.splitlines()))
    assert rows[:2] == [["row", "room"], ["2", plain["predictions"][0]]]
    assert [row[1] for row in rows[1:]] == plain["predictions"] and "accuracy" not in unlabelled.err
    assert (
        cli("predict room.qcp new.csv --device sim --json").json["predictions"]
        == plain["predictions"]
    )
    assert cli("predict room.qcp new.csv --min-score 0.5").status == 2


def test_unsure_answers_give_coverage(cli, room_model):
    sure = cli("predict room.qcp", ROOM, "--json").json["score"]
    result = cli("predict room.qcp", ROOM, "--json --reject 2").json
    unsure = result["predictions"].count(None)
    assert 0 < unsure < 200 and result["score"]["coverage"] == pytest.approx(1 - unsure / 400)
    assert result["score"]["fixed"] > sure["fixed"]
    assert "coverage" in cli("compare", ROOM, "--reject 2 --epochs 3").out


def test_going_on_from_a_model_equals_never_stopping(cli):
    same = "--no-shuffle --holdout 0 --rehearsal 0"
    cli("train", ROOM, same, "--epochs 4 --rate 0.1 -o whole.qcp")
    cli("train", ROOM, same, "--epochs 1 --rate 0.1 -o a.qcp")
    cli("compare", ROOM, same, "--epochs 2 --model a.qcp -o b.qcp")
    cli("train", ROOM, same, "--epochs 1 --model b.qcp -o c.qcp --device sim")
    assert Path("c.qcp").read_bytes() == Path("whole.qcp").read_bytes()


def test_gates(cli):
    values, target = plane(noise=0.5)
    write_csv("d.csv", values, target)
    score = cli("compare d.csv --epochs 9 --json -o m.qcp").json["score"]
    assert 0.4 < score["rmse"] < 0.65 < score["max_error"] < 2
    whole = cli("predict m.qcp d.csv --json").json
    errors = np.abs(whole["predictions"] - target)
    assert whole["score"]["max_error"] == pytest.approx(errors.max())
    assert whole["score"]["rmse"] == pytest.approx(math.sqrt(np.mean(errors**2)))
    for command in ("compare d.csv --epochs 9", "train d.csv --epochs 9", "predict m.qcp d.csv"):
        gates = ("--min-score 0.9 --max-error 3", "--min-score 0.999", "--max-error 0.5")
        assert [cli(command, gate).status for gate in gates] == [0, 1, 1]


def test_range_widens_a_column_and_clips_are_reported(cli):
    values, target = plane(noise=0)
    write_csv("d.csv", values, target)
    write_csv("far.csv", [[50, 0, 0], [-20, 0, 0]], [70, 0])
    cli("train d.csv -o narrow.qcp")
    narrow = cli("predict narrow.qcp far.csv --json").json
    assert narrow["clipped_by_feature"] == {"f0": 2} and narrow["score"]["max_error"] > 30
    assert "2 inputs clipped (f0)" in cli("predict narrow.qcp far.csv").err
    cli("train d.csv -o wide.qcp --range F0=-20:50")
    wide = cli("predict wide.qcp far.csv --json").json
    assert wide["clipped"] == 0 and wide["score"]["max_error"] < 1


def evaluate(texts, row):
    names = dict(row, sigmoid=lambda net: 1 / (1 + math.exp(-net)), tanh=math.tanh)
    results = []
    for text in texts:
        name, formula = text.split(" = ")
        names[name] = eval(formula, names)
        results.append(names[name])
    return results


@pytest.mark.parametrize(
    "options",
    ["", "--activation sigmoid", "--activation tanh", "--hidden 3", "--no-bias", "--rule nlms"],
)
def test_the_printed_equation_reproduces_predict(cli, options):
    values, target = plane()
    values = values * [1e-3, 1e-9, 3000] + [1e6 * ("bias" not in options), 0, 9000]
    values[:, 2] = np.round(values[:, 2])
    write_csv("d.csv", values, target)
    cli("train d.csv --epochs 10 -o m.qcp", options)
    shown, predicted = cli("show m.qcp").out, cli("predict m.qcp d.csv --json").json
    texts = [line for line in shown.splitlines() if " = " in line]
    bound = float(shown.split("within ")[1].split()[0])
    rows = [dict(zip(("f0", "f1", "f2"), row, strict=True)) for row in values]
    errors = np.abs([evaluate(texts, row)[-1] for row in rows] - np.array(predicted["predictions"]))
    assert predicted["clipped"] == 0 and bound / 40 < errors.max() <= bound < 0.05 * target.std()


def test_show_describes_a_classifier(cli):
    values, labels = blobs()
    write_csv("d.csv", values, np.array(["a", "b", "c"])[labels])
    cli("train d.csv --epochs 2 --holdout 0 -o m.qcp")
    facts = cli("show m.qcp --json").json
    assert (facts["steps"], facts["classes"], facts["format"]["input_bits"]) == (
        240,
        ["a", "b", "c"],
        12,
    )
    assert facts["counters"] == {"clipped": 0, "saturated": 0}
    scores = [values @ list(e["weights"].values()) + e["bias"] for e in facts["equations"]]
    assert (
        list(np.array(facts["classes"])[np.argmax(scores, axis=0)])
        == qceptron.predict("m.qcp", "d.csv").predictions
    )


def recordings(path):
    """Rows of one recording are alike, but say nothing of their class."""
    random = np.random.default_rng(0)
    number = np.repeat(np.arange(24), 15)
    values = random.normal(size=(24, 30))[number] + 0.05 * random.normal(size=(360, 30))
    return write_csv(path, values, np.where(number % 2, "a", "b"), recording=number + 1)


def test_whole_recordings_are_held_out_by_default(cli):
    result = qceptron.train(recordings("r.csv"), epochs=3)
    assert not set(result.plan.train.groups) & set(result.plan.test.groups)
    assert len(result.plan.test) == 90 and "recording" not in result.model.features
    assert (
        result.score.value < 0.85 < qceptron.train("r.csv", split="shuffle", epochs=3).score.value
    )


def test_splits_by_a_group_column_and_by_time(cli):
    values, labels = blobs(100)
    write_csv("d.csv", values, labels, who=list("abcd") * 25, t=np.arange(100)[::-1] * 1.5)
    by_group = qceptron.train("d.csv", group="who", drop="t", epochs=1).plan.test
    assert len(by_group) == 25 and len(set(by_group.file_rows % 4)) == 1
    assert list(qceptron.train("d.csv", time="t", epochs=1).plan.test.file_rows) == list(
        range(2, 27)
    )
    assert qceptron.train("d.csv", split="time", epochs=1).plan.test.file_rows.min() == 77


def test_rare_and_unseen_classes_are_handled_and_reported(cli):
    values, labels = blobs(60, classes=2)
    write_csv("train.csv", values, ["rare", *np.array(["a", "b"])[labels[1:]]])
    done = cli("train train.csv --epochs 9 --json -o m.qcp")
    assert (
        "rare" in done.json["classes"]
        and "held-out rows have no example of class 'rare'" in done.err
    )
    write_csv("test.csv", values[2:6], ["a", "b", "a", "new"])
    done = cli("compare train.csv --test test.csv --epochs 9 --json")
    assert done.json["score"]["fixed"] == 0.75 and "'new'" in done.err
    assert (
        "no row of class 'rare', and the model remembers none"
        in cli("train test.csv --model m.qcp").err
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target nope", "nope"),
        ("--holdout 1", "--holdout"),
        ("--holdout nan", "--holdout"),
        ("--epochs 0", "--epochs"),
        ("--epochs many", "--epochs"),
        ("--rate 0", "--rate"),
        ("--rate 1e-20", "too small"),
        ("--rule hebb", "--rule"),
        ("--rule lms", "classes"),
        ("--target co2 --rule pa", "--task classify"),
        ("--rule pa --hidden 4", "hidden"),
        ("--target co2 --offset 3", "--no-scale"),
        ("--init 1,2", "needs 4"),
        ("--init a,b", "--init"),
        ("--input-bits 40", "--input-bits"),
        ("--range co2=5", "COL=LO:HI"),
        ("--range co2=5:1", "lower one first"),
        ("--range co3=1:5", "co3"),
        ("--max-error 1", "regression"),
        ("--min-score 95", "at most 1"),
        ("--model bad.qcp", "bad.qcp: not a qceptron model"),
        ("--model new.qcp", "upgrade"),
        ("--model room.qcp --hidden 3", "--hidden"),
        ("--model room.qcp -o room.qcp", "input"),
        ("-o x --trace x", "another output"),
        ("-o no/folder.qcp", "folder"),
        ("--frobnicate", "--frobnicate"),
    ],
)
def test_bad_options_exit_2_with_their_cause(cli, room_model, options, cause):
    Path("bad.qcp").write_text("a,b\n")
    Path("new.qcp").write_bytes(wrapped(99, b""))
    done = cli("compare", ROOM, "--json", options)
    assert done.status == 2 and cause in done.json["error"] and cause in done.err


def test_a_bad_cell_is_named_by_file_row_and_column(tmp_path):
    path = tmp_path / "typo.csv"
    path.write_text(ROOM.read_text().replace("\n", "\n2O.5,40,1,500,empty\n", 1))
    done = subprocess.run(
        [sys.executable, "-m", "qceptron", "compare", path], capture_output=True, text=True
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr and not done.stdout
    assert all(part in done.stderr for part in ("typo.csv", "row 2", "temperature", "2O.5"))


def test_help_loads_nothing_heavy():
    script = "import sys, qceptron.cli as c; c.run(['compare', '--help']); print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert said.index("--target") < said.index("--input-bits")
    assert not {"numpy", "pandas", "scipy", "matplotlib", "rich"} & set(said.split())


def test_a_model_of_whole_numbers_answers_between_them(cli):
    write_csv("whole.csv", [[0], [1], [2], [3]], [0, 10, 20, 30])
    write_csv("ask.csv", [[0.5], [1.4]], [5, 14])
    cli("train whole.csv -o m.qcp")
    wanted = pytest.approx([5, 14], abs=0.02)
    for device in ("", "--device sim"):
        assert cli("predict m.qcp ask.csv --json", device).json["predictions"] == wanted
    model = qceptron.load_model("m.qcp")
    assert [model.predict_real([volts]) for volts in (0.5, 1.4)] == wanted
    fitted = qceptron.PerceptronRegressor().fit([[0], [1], [2], [3]], [0, 10, 20, 30])
    assert list(fitted.predict([[0.5], [1.4]])) == wanted

    for command, name in (("train", "a.qcp"), ("compare", "b.qcp")):
        assert cli(command, "whole.csv --test ask.csv --max-error 0.02").status == 0
        assert (
            cli(command, f"ask.csv --model m.qcp --epochs 999 --max-error 0.02 -o {name}").status
            == 0
        )
        assert qceptron.load_model(name).predict([3]) == 30
    assert Path("a.qcp").read_bytes() == Path("b.qcp").read_bytes()


def test_a_model_with_an_absurd_unit_is_refused(cli, room_model):
    model = qceptron.load_model(room_model)
    model.units = struct.pack("<d", 5e-324) + model.units[8:]
    Path("bad.qcp").write_bytes(model.to_bytes())
    done = cli("show bad.qcp")
    assert done.status == 2 and "malformed unit" in done.err
