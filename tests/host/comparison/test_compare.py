import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qceptron
import random_runs
from support.commands import ROOM, ROOT
from support.samples import blobs, plane, write_csv

STEP = ROOT / "examples/step.csv"
BY_HAND = (
    "--rule perceptron --init 0.1,-0.4 --rate 0.1 --no-scale --no-shuffle --epochs 1 --holdout 0"
)


@pytest.fixture(params=["sim", "micropython"])
def device(request):
    if request.param == "micropython":
        request.getfixturevalue("micropython")
    return request.param


def test_the_worked_example(cli, device):
    done = cli("compare", STEP, BY_HAND, f"--no-bias --json --trace t.csv --device {device}")
    assert done.status == 0
    assert done.json["weights"] == [pytest.approx([0.18, -0.35], abs=0.001)]
    assert done.json["updates"] == {"within_bound": 1, "explained": 0, "unexplained": 0}
    [row] = csv.DictReader(Path("t.csv").read_text().splitlines())
    assert (row["row"], row["target:target"], row["output:target"]) == ("2", "1", "0")
    expected = {"input:x1": 0.8, "net:target": -0.12, "update:target:x1": 0.08}
    expected |= {"float_update:target:x2": 0.05, "weight:target:x2": -0.35, "weight:target:bias": 0}
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected, abs=0.001)


def test_the_worked_example_with_an_offset_does_not_update(cli):
    done = cli("compare", STEP, BY_HAND, "--offset -0.2 --json")
    assert done.json["weights"] == [pytest.approx([0.1, -0.4], abs=1e-6)]
    assert done.json["biases"] == [pytest.approx(0.2)] and done.json["score"]["fixed"] == 1


def test_with_no_options_it_says_what_it_chose(cli):
    done = cli("compare", ROOM)
    assert done.status == 0 and done.out.endswith("PASS\n") and len(done.out.splitlines()) < 10
    assert "tests only the link" in done.out
    for choice in ("Classifying 'room'", "Held out 100 of 400", "shuffled", "logistic"):
        assert choice in done.err


CLASSIFIERS = [
    *({"rule": rule} for rule in ("perceptron", "margin", "averaged", "pa", "logistic")),
    {"hidden": 5},
    {"hidden": 4, "rule": "margin"},
    {"reject": 1.5},
    {"bias": False, "rule": "pa", "scale": False},
    {"input_bits": 6, "weight_bits": 9},
    {"rule": "perceptron", "zero_is_mistake": True, "rate": 1},
]
REGRESSORS = [
    {},
    {"rule": "nlms"},
    {"activation": "tanh"},
    {"activation": "sigmoid", "hidden": 6},
    {"hidden": 6},
    {"scale": False, "weight_bits": 16},
]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        *((blobs(classes=count, spread=1.2), o) for o in CLASSIFIERS for count in (2, 3)),
        *((plane(), options) for options in REGRESSORS),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else len(set(value[1])),
)
def test_every_model_is_identical_and_within_bounds(micropython, data, options):
    board = qceptron.compare(*data, device="micropython", epochs=8, **options)
    assert (board.identity.runtime, board.kernel) == ("micropython", "viper")
    assert board.passed and board.updates["within_bound"] > 0.9 * board.steps
    assert board.model.to_bytes() == qceptron.train(*data, epochs=8, **options).model.to_bytes()
    # A bound that no update comes near would be a check that cannot fail.
    assert board.history.bound_share[board.history.verdicts == 0].max() > 0.3
    assert board.cost.fixed_score.value == pytest.approx(board.cost.float_score.value, abs=0.12)


@pytest.mark.parametrize("options", [{}, {"hidden": 3}, {"rule": "averaged", "rehearsal": 2}])
def test_teaching_is_compared_with_its_rehearsals(micropython, tmp_path, options):
    data, trace = blobs(classes=6), tmp_path / "t.csv"
    result = qceptron.compare(
        *data, device="micropython", teach=True, epochs=4, trace=trace, **options
    )
    assert result.passed and 4.8 * result.plan.steps < result.steps == result.model.steps
    assert sum(result.updates.values()) == len(trace.read_text().splitlines()) - 1 == result.steps

    more = qceptron.compare(*data, teach=True, epochs=1, model=result.model, shuffle=False)
    for values, [label] in zip(more.plan.train.values, more.plan.train.targets, strict=True):
        result.model.teach(result.model.sample_from(values), int(label))
    assert more.passed and more.model.to_bytes() == result.model.to_bytes()


def test_only_a_classifier_can_be_taught(cli):
    assert "--teach needs" in cli("compare", ROOM, "--teach --target co2").err


def test_both_simulators_give_one_digest(micropython):
    runs = [qceptron.compare(ROOM, device=name, epochs=2) for name in ("sim", "micropython")]
    other_seed = qceptron.compare(ROOM, epochs=2, seed=1)
    portable = qceptron.compare(ROOM, device="micropython", kernel="portable", epochs=2)
    assert runs[0].digest == runs[1].digest == portable.digest != other_seed.digest
    assert portable.kernel == "portable"


def test_several_targets_and_a_mask(cli):
    values, target = plane()
    write_csv("two.csv", values, target, z=5 - 3 * values[:, 0])
    done = cli("compare two.csv --target y --target z --connect z=f0 --epochs 20 --json").json
    assert done["passed"] and done["score"]["fixed"] > 0.99 and done["weights"][1][1:] == [0, 0]
    write_csv("labels.csv", values, values[:, 0] > 0, z=np.where(values[:, 1] > 0, "up", "down"))
    done = cli("compare labels.csv --target y --target z --epochs 20 --json").json
    assert done["passed"] and done["score"]["fixed"] > 0.95 and len(done["weights"]) == 2


def test_a_fork_is_reported_but_does_not_fail():
    result = qceptron.compare(
        *blobs(400, 8, 2, spread=3), rule="perceptron", input_bits=7, epochs=5
    )
    assert result.passed and result.first_fork.step > 1 and result.cost.drift > 0.01
    assert result.updates["explained"] > 0


def test_saturation_is_explained_and_counted():
    result = qceptron.compare(*blobs(), rule="margin", margin=8, weight_frac=29, epochs=5)
    assert result.passed and result.model.saturated > 0 and result.updates["explained"] > 0


def test_a_restarted_schedule_is_followed():
    values, labels = blobs(3000, 2, 2)
    labels[2000:] ^= 1
    result = qceptron.compare(values, labels, shuffle=False, epochs=1, holdout=0, interval=200)
    assert result.passed and result.cost.drift < 0.05
    assert result.history.fixed_loss[-300:].mean() < 0.3


@pytest.mark.parametrize("start", [0, 70])
@pytest.mark.long
def test_a_right_core_is_never_unexplained(start):
    runs = [random_runs.run(seed, "sim", 120) for seed in range(start, start + 70)]
    made = [result for result in runs if result]
    assert [result.failures for result in made if not result.passed] == []
    assert len(made) > 40 and len({result.model.settings["rule"] for result in made}) == 7


@pytest.mark.parametrize("flag", ["", "--tcp"])
def test_sim_serves_other_programs(flag):
    command = [sys.executable, "-m", "qceptron", "sim", *flag.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip()
            assert port.startswith("socket://127.0.0.1:") or not flag
            digests = {
                qceptron.compare(ROOM, device=name, epochs=1).digest for name in (port, port, "sim")
            }
        finally:
            server.terminate()
    assert len(digests) == 1
