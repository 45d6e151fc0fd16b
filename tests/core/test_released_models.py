"""Files written by a release must open, whole, in every later one, and learn on as they would have.

released/0.1.0.jsonl holds what that release made of each file of format 1.
"""

import json

import pytest

import qceptron
from qceptron_core.building.settings import ACTIVATIONS
from qceptron_core.rules.table import RULES
from support.interpreters import MICROPYTHONS, run_on
from support.released import RECORDS, RELEASED, rows_in_units
from support.samples import blobs, plane

RESUME = """
import json
from qceptron_core import Perceptron
from resume import resume
for data, rows, calls in {cases!r}:
    model = Perceptron.from_bytes(data)
    if {saved_again}:
        model = Perceptron.from_bytes(model.to_bytes())
    print(json.dumps(resume(model, model.spans, rows, calls)))
"""

KEPT_MODULES = """
import sys
from qceptron_core import Perceptron
Perceptron.from_bytes({data!r})
print(*sorted(name for name in sys.modules if name.startswith("qceptron_core.")))
"""


def by_name(results):
    """Flat, so that a failure names the file, the moment and the value."""
    return {
        (file, moment, name): value
        for file, moments in zip(RECORDS, results, strict=True)
        for moment, found in moments.items()
        for name, value in found.items()
        if moment != "teach"  # `teach` has changed since, so `compare` checks that instead
    }


@pytest.mark.parametrize(
    ("interpreter", "saved_again"),
    [("cpython", True), *((name, False) for name in ("cpython", *MICROPYTHONS))],
)
def test_format_1_opens_whole_and_learns_on_as_in_its_release(interpreter, saved_again):
    cases = [
        ((RELEASED / file).read_bytes(), record["rows"], ["learn"])
        for file, record in RECORDS.items()
    ]
    printed = run_on(interpreter, RESUME.format(cases=cases, saved_again=saved_again))
    results = map(json.loads, printed.splitlines())
    expected = by_name(record["expected"] for record in RECORDS.values())
    for moment in ("opened", "learn"):  # format 1 went on counting the rows of a full memory
        turn, *counts = expected["1-taught.qcp", moment, "memory"]
        assert counts[:3] == [6, 6, 5]
        expected["1-taught.qcp", moment, "memory"] = [turn, 2, 2, 2, *counts[3:]]
    assert by_name(results) == expected


@pytest.mark.parametrize("file", RECORDS)
def test_format_1_answers_in_real_units_as_in_its_release(file):
    model, record = qceptron.load_model(RELEASED / file), RECORDS[file]
    assert [model.predict_real(values) for values in record["values"]] == record["real_answers"]


def test_the_files_cover_what_format_1_can_hold():
    assert set(RECORDS) == {path.name for path in RELEASED.glob("1-*.qcp")}
    opened = [record["expected"]["opened"] for record in RECORDS.values()]
    rules = {"perceptron", "lms", "margin", "averaged", "pa", "logistic", "nlms"}
    assert {model["rule"] for model in opened} == rules <= set(RULES)
    assert {model["activation"] for model in opened} == set(ACTIVATIONS)
    for part in ("hidden_weights", "means", "mask", "units", "memory", "clips"):
        assert any(any(model.get(part, ())) for model in opened), part
    taught, halvings = RECORDS["1-taught.qcp"]["expected"], 6
    assert taught["opened"]["header"][halvings] > taught["teach"]["header"][halvings] > 0


@pytest.mark.parametrize("interpreter", MICROPYTHONS)
def test_a_board_drops_the_code_that_opened_a_model(interpreter):
    data = (RELEASED / "1-classifier.qcp").read_bytes()
    kept = run_on(interpreter, KEPT_MODULES.format(data=data)).split()
    assert kept == ["qceptron_core.curves"] * (interpreter == "wasm")


@pytest.mark.parametrize("file", RECORDS)
def test_compare_goes_on_from_format_1(cli, file):
    """The reference reads the file for itself, so a pass is a second opinion on the migration."""
    model = qceptron.load_model(RELEASED / file)
    rows_in_units(model, RECORDS[file]["rows"]).to_csv("rows.csv", index=False)
    done = cli(
        "compare rows.csv --epochs 2 --holdout 0 --json -o next.qcp --model", RELEASED / file
    )
    assert done.status == 0, done.out
    assert qceptron.load_model("next.qcp").steps == model.steps + done.json["steps"] > model.steps


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("name", "data", "steps", "answer"),
    [
        ("classifier", blobs(), 270, "1"),
        ("averaged", blobs(classes=2), 270, "1"),
        ("hidden", plane(), 450, 21.251497523569377),
    ],
)
def test_each_format_opens_as_the_same_model(version, name, data, steps, answer):
    """Each file of format 2 is the format-1 file of its name, migrated."""
    model = qceptron.load_model(RELEASED / f"{version}-{name}.qcp")
    assert model.to_bytes() == (RELEASED / f"2-{name}.qcp").read_bytes()
    assert (model.steps, model.predict_real(data[0][1])) == (steps, answer)
