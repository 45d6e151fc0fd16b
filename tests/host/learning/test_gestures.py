"""Features that see direction, one answer for each recording, and one event for each movement."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qceptron
from qceptron import InputError
from qceptron_core import Perceptron
from qceptron_core.window import Window
from support.movements import NAMES, frame, movement, recordings, still, stream
from support.samples import tones


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def wand():
    return qceptron.train(recordings(), events=True, sample_rate=50).model


def pushed(model, rows):
    window = Perceptron.from_bytes(model.to_bytes()).window
    return {
        row: model.name_of(model.predict(window.features))
        for row, reading in enumerate(rows.to_numpy(), 1)
        if window.push_real(reading)
    }


def test_shape_tells_a_movement_from_its_reverse_and_every_recording_counts():
    data, later = recordings(names=NAMES[:2]), recordings(20, NAMES[:2], seed=1)
    result = qceptron.train(data, test=later, window="auto")
    assert result.to_json()["window"]["features"] == "shape" and "Took shape" in str(result.notes)
    assert result.score.by_recording >= 0.95 and result.score.answered_recordings == 40
    assert not result.score.unscored
    assert result.model.window.length == data.recording.value_counts().max()
    assert (
        qceptron.train(data, test=later, window="auto", features="bands").score.by_recording < 0.9
    )


def test_bands_stay_where_nothing_gains():
    assert qceptron.train(*tones(), window="auto", epochs=1).plan.signals.framing.kind == "bands"


def test_slices_tell_sounds_apart_by_their_order():
    random, parts = np.random.default_rng(0), []
    for number in range(32):
        pitches = np.repeat([0.4, 1.9][:: 1 - 2 * (number % 2)], 200)
        wave = np.sin(np.cumsum(pitches)) * random.uniform(300, 9000) + random.normal(0, 40, 400)
        parts.append(pd.DataFrame({"a": wave.round(), "recording": number, "y": "pq"[number % 2]}))
    result = qceptron.train(pd.concat(parts), window=400, features="slices")
    assert result.score.by_recording == 1 and "a_slice4_band16" in result.model.features


def test_combs_cannot_see_the_rows_that_score_them():
    """On noise, the best of a thousand would otherwise seem to work."""
    random = np.random.default_rng(0)
    noise = frame(still(random, 60 * 40)).assign(recording=np.arange(2400) // 40)
    noise["label"] = np.array(["a", "b"])[noise.recording % 2]
    [trial] = qceptron.train(noise, window=40, features="shape", holdout=0).plan.signals.trials
    assert trial.score < 0.7


def test_a_recording_gets_the_answer_of_most_of_its_windows(cli):
    values, labels = tones(each=300)
    model = qceptron.train(values, labels, window=32, bands=8, output="m.qcp").model
    mixed = np.r_[values[:100], values[300:500]]
    Path("takes.csv").write_text(
        "\n".join("".join(f"{x},{y}\n" for x, y in part) for part in (mixed, values[600:620]))
    )
    result = qceptron.predict(model, "takes.csv")
    assert result.recordings == [{"row": 1, "answer": "1"}, {"row": 302, "answer": "2"}]
    assert cli("predict m.qcp takes.csv --by-recording").out.split() == ["row,y", "1,1", "302,2"]


def test_each_movement_gives_one_event_at_its_time(wand, cli):
    names = NAMES * 7
    rows, starts = stream(names)
    result = qceptron.predict(wand, rows)
    assert tuple(result.predictions) == names
    assert {event["row"]: event["answer"] for event in result.events} == pushed(wand, rows)
    assert np.abs(result.seconds - starts / 50).max() < 0.15
    qceptron.save_model(wand, "m.qcp")
    rows.assign(ms=np.arange(len(rows)) * 20 + 5000).to_csv("log.csv", index=False)
    for _ in range(2):  # its own list may be replaced
        assert cli("predict m.qcp log.csv -o events.csv").status == 0
    listed = pd.read_csv("events.csv")
    assert list(listed) == ["row", "seconds", "label"] and (listed.seconds == result.seconds).all()


def test_rest_a_step_and_a_glitch_give_no_event(wand):
    rest = still(np.random.default_rng(0), 60_000)
    rest[20_000:] += 900
    rest[40_000] = 0
    result = qceptron.predict(wand, frame(rest), device=None)
    assert result.events == [] and result.score is None
    assert qceptron.predict(wand, frame(rest[:300]), device="sim").passed


def test_a_movement_that_goes_on_gives_one_event_and_is_novel(wand):
    random = np.random.default_rng(0)
    shaking = still(random, 900) + np.outer(np.sin(np.arange(900) * 0.9), [0, 0, 900]).round()
    result = qceptron.predict(wand, frame(np.r_[still(random, 50), shaking, still(random, 50)]))
    assert len(result.events) == 1 and result.novelty[0] > 200


def test_what_came_before_a_movement_does_not_matter(wand):
    random = np.random.default_rng(0)
    jab, pause = movement(random, "jab", 0), still(random, wand.window.pause + 9)
    after = [
        frame(np.r_[pause, before, pause, jab, pause]) for before in (pause, 3 * jab - pause[0] * 2)
    ]
    first, second = (qceptron.predict(wand, rows).data.values[-1] for rows in after)
    assert (first == second).all()


def test_a_class_of_rest_needs_no_event_and_a_missed_gesture_fails_the_gate():
    result = qceptron.train(recordings(names=(*NAMES, "idle")), events=True, min_score=1)
    assert result.passed and result.score.answered_recordings == 12 > result.score.rows
    assert result.model.classes[result.model.window.rest] == "idle"
    later = recordings(2, seed=3)
    later.loc[later.recording == 0, ["x", "y"]] //= 50
    missed = qceptron.predict(result.model, later, min_score=0.9)
    assert missed.score.value == 1 and missed.score.by_recording == 5 / 6
    assert "by recording" in missed.failures[0] and "row 1." in missed.score.warnings[0]


def test_an_axis_that_never_moves_does_not_trigger():
    """These recordings are never still, so they hardly show the noise."""
    random, time = np.random.default_rng(0), np.arange(200)
    parts = [
        frame(still(random, 200) + np.outer(np.sin(time * pace), [700, 0, 0]).round()).assign(
            recording=number, label=f"at {pace}"
        )
        for number, pace in enumerate((0.1, 0.2) * 6)
    ]
    result = qceptron.train(pd.concat(parts), events=True)
    assert result.score.by_recording == 1
    assert not qceptron.predict(result.model, frame(still(random, 20_000))).events


def test_data_without_movements_is_refused():
    with pytest.raises(InputError, match="--events"):
        qceptron.train(recordings(names=("jab", "idle", "idle")).assign(x=0, y=1, z=2), events=True)


def test_blank_lines_part_recordings():
    random = np.random.default_rng(0)
    Path("data").mkdir()
    for name in NAMES:
        takes = (frame(movement(random, name)).to_csv(index=False, header=False) for _ in range(12))
        Path(f"data/{name}.csv").write_text("aX,aY,aZ\n" + "\n".join(takes))
    result = qceptron.train("data", events=True)
    assert "9 whole recordings" in str(result.notes) and result.score.by_recording == 1


def test_a_blank_line_within_a_numbered_recording_changes_nothing():
    lines = recordings(4).to_csv(index=False).splitlines(keepends=True)
    Path("a.csv").write_text("".join([*lines[:40], "\n", *lines[40:]]))
    clean, stray = (
        qceptron.train(data, events=True, holdout=0) for data in (recordings(4), "a.csv")
    )
    assert (clean.plan.train.values == stray.plan.train.values).all()


def test_a_new_gesture_is_taught_by_making_it_three_times(wand):
    model = Perceptron.from_bytes(wand.to_bytes())
    label, window = model.add_class("eight"), model.window
    for reading in stream(["eight"] * 3)[0].to_numpy():
        if window.push_real(reading):
            model.teach(window.features, label)
    names = (*NAMES, "eight") * 5
    result = qceptron.predict(model, stream(names, seed=2)[0])
    assert tuple(result.predictions) == names and result.novelty.max() <= 200


def test_a_board_learns_gestures_from_nothing():
    window = Window(("x", "y", "z"), 96, shape=True, level=100)
    model = Perceptron(len(window.names), classes=NAMES, features=window.names)
    model.window, lessons = window, list(NAMES * 3)
    for reading in stream(lessons)[0].to_numpy().astype(int).tolist():
        if window.push(reading):
            model.teach(window.features, lessons.pop(0))
    assert not lessons and tuple(pushed(model, stream(NAMES * 4, seed=5)[0]).values()) == NAMES * 4


def test_a_saved_model_keeps_its_trigger_when_trained_further(wand):
    more = qceptron.train(recordings(names=(*NAMES, "eight"), seed=4), model=wand)
    assert more.score.by_recording == 1 and more.model.window.levels == wand.window.levels
    assert qceptron.predict(more.model, stream(["eight"] * 9)[0]).novel_rows <= 1


def test_the_trigger_stays_above_heavy_noise():
    def noisy(rows):
        rows[["x", "y", "z"]] += np.random.default_rng(0).normal(0, 80, (len(rows), 3)).round()
        return rows

    model = qceptron.train(noisy(recordings()), events=True).model
    assert tuple(qceptron.predict(model, noisy(stream(NAMES * 4)[0])).predictions) == NAMES * 4


def test_recordings_that_repeat_their_gesture_are_cut():
    parts = (
        stream([name] * 6, seed=at)[0].assign(recording=at, label=name)
        for at, name in enumerate(NAMES * 3)
    )
    result = qceptron.train(data := pd.concat(parts), events=True)
    assert "at 45 pauses" in str(result.notes) and result.score.answered_recordings == 18
    assert tuple(qceptron.predict(result.model, stream(NAMES * 4)[0]).predictions) == NAMES * 4
    assert qceptron.predict(result.model, data).score.by_recording == 1


def test_a_slight_tilt_is_not_novel(wand):
    rows = stream(NAMES * 4)[0]
    tilted = qceptron.predict(wand, rows.assign(x=rows.x + 0.08 * rows.z, z=rows.z - 0.08 * rows.x))
    assert tuple(tilted.predictions) == NAMES * 4 and tilted.novel_rows <= 1


def test_rest_that_the_model_never_had_is_right_with_no_event(wand):
    assert qceptron.predict(wand, recordings(2, (*NAMES, "idle"), seed=7), min_score=1).passed


def test_taps_in_short_recordings():
    random = np.random.default_rng(0)

    def taps(count, before=14):
        knock = np.outer([0.4, 1, 0.3, *[0] * 17] * count, [0, 0, 1200])
        return still(random, before + len(knock)) + np.pad(knock, [(before, 0), (0, 0)])

    parts = (frame(taps(1 + at % 2)).assign(recording=at, label="ab"[at % 2]) for at in range(20))
    model = qceptron.train(pd.concat(parts), events=True).model
    rows = frame(np.concatenate([taps(1 + at % 2, 150) for at in range(10)]))
    assert qceptron.predict(model, rows).predictions == list("ab") * 5
