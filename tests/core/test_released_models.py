"""Files written by a release must open, whole, in every later one."""

from pathlib import Path

import pytest

import qceptron
from support.samples import blobs, plane


@pytest.mark.parametrize(
    ("name", "data", "steps", "answer"),
    [
        ("1-classifier", blobs(), 270, "1"),
        ("1-averaged", blobs(classes=2), 270, "1"),
        ("1-hidden", plane(), 450, 21.251497523569377),
    ],
)
def test_a_released_model_opens_and_answers_as_it_did(name, data, steps, answer):
    path = Path(__file__).with_name("released") / f"{name}.qcp"
    model = qceptron.load_model(path)
    # Each format-2 file is the format-1 file of its name, migrated.
    assert model.to_bytes() == path.with_name(f"2{name[1:]}.qcp").read_bytes()
    assert (model.steps, model.predict_real(data[0][1])) == (steps, answer)
