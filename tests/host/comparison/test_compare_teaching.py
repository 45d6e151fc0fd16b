"""`compare` follows a model that finds its own scaling, and catches one that does it wrongly."""

import numpy as np
import pytest

import qceptron
from qceptron_core import Perceptron
from qceptron_core.teaching import lesson as teach
from qceptron_core.teaching import memory as keeping
from qceptron_core.teaching import nearest_mean
from qceptron_core.teaching import profile as class_profiles
from qceptron_core.teaching import scaling as own_scaling
from support.lines import HostedBoard, Line
from support.released import RECORDS, RELEASED, rows_in_units
from support.samples import blobs

SETTINGS = [
    {},
    {"hidden": 3},
    {"rule": "averaged"},
    {"weight_bits": 12},
    {"input_bits": 16},
    {"input_bits": 7, "reject": 0.5, "interval": 50, "halvings": 3},
]


def on_this_core(*data, **options):
    """The device runs in this process, so that it shares any fault that a test has put in."""
    with Line(HostedBoard()) as line:
        return qceptron.compare(*data, device=line.url, **options)


@pytest.mark.parametrize(("seed", "settings"), list(enumerate(SETTINGS)))
def test_readings_of_any_size_raise_no_false_alarm(seed, settings):
    random, labels = np.random.default_rng(seed), np.arange(36) // 4 % (2 + seed % 2)
    values = random.normal(size=(3, 3))[labels] + random.normal(size=(36, 3)) / 4
    values = values * 2.0 ** random.uniform(0, 29, 3) + random.uniform(-5e8, 5e8, 3)
    values[[5, 30], 0] = 2**29, -(2**29)
    values = np.rint(values.clip(1 - 2**29, 2**29 - 1))
    model = Perceptron(3, classes=range(labels.max() + 1), **settings)
    for row, label in zip(values[:9].astype(int).tolist(), labels.tolist(), strict=False):
        model.teach(row, label)
    model.forget(1)
    result = qceptron.compare(values, labels, model=model, teach=True, holdout=0, rehearsal=3)
    assert result.passed, result.failures
    assert bytes(result.model.span("table")) != bytes(model.span("table"))


def test_a_released_model_is_taught_as_the_manual_says():
    model = qceptron.load_model(RELEASED / "1-taught.qcp")
    rows = rows_in_units(model, RECORDS["1-taught.qcp"]["rows"])
    assert qceptron.compare(rows, model=RELEASED / "1-taught.qcp", teach=True, holdout=0).passed


@pytest.mark.parametrize(
    ("module", "name", "value", "stage"),
    [
        (teach, "MOST_REHEARSALS", 31, "teach"),
        (teach, "SURVEY_EVERY", 4, "profile"),
        (teach, "NEW", 4, "profile"),
        (own_scaling, "LEAST_VARIANCE", 2**17, "scaling"),
        (own_scaling, "MOST_MEAN", 2**24, "scaling"),
        (nearest_mean, "ONE", 2048, "weights"),
        (nearest_mean, "LEAST_FLOOR", 2**17, "weights"),
        (keeping, "HEAVIEST", 2, "memory"),
        (keeping, "doubt_a_nearer_row", lambda *_: None, "memory"),
        (class_profiles, "most_usual", lambda _: 512, "profile"),
        (class_profiles, "FARTHEST", 256, "profile"),
    ],
)
def test_a_lesson_that_strays_from_the_manual_is_caught(monkeypatch, module, name, value, stage):
    monkeypatch.setattr(module, name, value)
    result = on_this_core(*blobs(48, spread=2), teach=True, rehearsal=3)
    assert stage in [event.stage for event in result.unexplained.values()]


@pytest.mark.parametrize("change", [lambda found: found + 3, lambda found: found * 21 // 20])
def test_a_novelty_that_is_a_little_off_is_caught(monkeypatch, change):
    right = Perceptron.novelty
    monkeypatch.setattr(Perceptron, "novelty", lambda *given: change(right(*given)))
    result = on_this_core(*blobs(), epochs=1)
    assert result.unexplained["novelty"].row is not None and not result.passed


def test_a_saved_alarm_with_a_full_memory_passes():
    values = np.random.default_rng(0).normal(size=(60, 2))
    model = qceptron.train(values, task="novelty").model
    assert qceptron.compare(values, model=model, epochs=1).passed


def test_lessons_say_when_they_round_the_readings():
    values, labels = np.random.default_rng(0).random((8, 2)) * [1, 0], np.arange(8) % 2
    result = qceptron.compare(values, labels, model=qceptron.Perceptron(2), teach=True)
    assert "Rounded 'x1' to whole numbers" in " ".join(result.notes)
