import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import qceptron
from qceptron.data.load import load
from qceptron.model.scoring import score
from support.commands import ROOM
from support.recordings import save
from support.samples import blobs, plane, tones, write_csv


def test_recall_and_baseline_are_scikit_learns():
    result = qceptron.compare(*blobs(301, spread=2), epochs=3, reject=0.5)
    truth, answers = result.plan.scored.targets[:, 0], result.cost.fixed_predictions[:, 0]
    facts = result.to_json()["score"]
    recall = metrics.recall_score(truth, answers, labels=[0, 1, 2], average=None)
    assert facts["recall"] == dict(zip("012", recall, strict=True))
    assert facts["baseline"] == np.bincount(truth.astype(int)).max() / len(truth)
    assert facts["coverage"] == np.mean(answers >= 0) < 1


def test_a_rare_class_that_is_never_found_is_said_plainly(cli):
    values = np.random.default_rng(0).normal(size=(1200, 4))
    write_csv("d.csv", values, np.where(np.arange(1200) % 100, "fine", "fault"))
    done = cli("train d.csv")
    assert "no better than always guessing 'fine'" in done.out
    assert "never finds class 'fault'" in done.out and re.search(
        r"fault 0.0% \(0% to \d+%\), fine 100.0% \(99%", done.out
    )
    assert "Warning" not in cli("train", ROOM).out


@pytest.mark.parametrize("options", ["--reject 2", "--target co2", "--target co2 --rate 3"])
def test_the_terminal_the_json_and_the_report_say_the_same(cli, options):
    command = "compare", ROOM, f"--epochs 3 {options}"
    said, facts = cli(*command, "--report r.html").out, cli(*command, "--json").json["score"]
    page = html.unescape(Path("r.html").read_text())
    form = "{:.1%}" if facts["metric"] == "accuracy" else "{:.4f}"
    shares = [facts["fixed"], *facts["interval"], *facts.get("recall", {}).values()]
    texts = [*map(form.format, shares), *facts["warnings"]]
    if "coverage" in facts:
        texts += [
            f"{facts['coverage']:.1%}: accuracy leaves out",
            f"scores {facts['baseline']:.1%}",
        ]
    else:
        texts += [f"RMSE {facts['rmse']:.4g}", f"largest error {facts['max_error']:.4g}"]
    assert all(text in said and text in page for text in texts)
    assert ("diverged" in said) == ("--rate 3" in options)


def test_a_plane_through_the_origin_fits_badly_but_has_not_diverged():
    [warning] = qceptron.train(*plane(), bias=False, scale=False, epochs=20).score.warnings
    assert "no better than always guessing the mean" in warning


@pytest.mark.parametrize("classify", [False, True])
def test_the_interval_holds_the_true_score_nineteen_times_in_twenty(classify):
    random, held = np.random.default_rng(0), 0
    for _ in range(200):
        signal, noise = random.normal(size=(2, 60))
        truth, answers, true_score = signal + 0.5 * noise, signal, 0.8
        if classify:
            truth, answers = signal > 0, (signal > 0) ^ (random.random(60) < 0.2)
        low, high = score(load((signal, truth)), answers[:, None] * 1.0).interval
        held += low <= true_score <= high
    assert 180 <= held < 200


def test_the_rows_of_a_recording_count_once(cli):
    values, labels = blobs(400, classes=2, spread=0.2)
    write_csv("d.csv", values, labels, recording=np.arange(400) % 8)
    by_recording = qceptron.train("d.csv", epochs=2).score
    by_row = qceptron.train("d.csv", drop="recording", epochs=2).score
    assert by_recording.value == by_row.value == 1 and by_recording.recordings == 2
    assert by_recording.interval[0] < 0.5 < 0.95 < by_row.interval[0]
    assert "On so few recordings" in by_recording.warnings[0]


def noise_with_copies(seed=0):
    random = np.random.default_rng(seed)
    return np.tile(random.normal(size=(80, 60)).round(1), (5, 1)), np.tile(np.arange(80) % 2, 5)


@pytest.mark.parametrize("seed", range(3))
def test_copies_of_a_row_are_held_out_together(seed):
    result = qceptron.train(*noise_with_copies(seed), epochs=5)
    assert len(result.plan.test) == 100 and 0.2 < result.score.value < 0.8
    assert result.score.interval[1] - result.score.interval[0] > 0.3  # as for 20 rows


def test_copies_in_a_test_file_are_not_trained_on_or_not_called_unseen():
    values, labels = noise_with_copies()
    some = qceptron.train(values, labels, test=(values[:30], labels[:30]), epochs=5)
    assert len(some.plan.train) == 250 and some.score.unseen and some.score.value < 0.8
    every = qceptron.train(values, labels, test=(values[:80], labels[:80]), epochs=5)
    assert every.score.value > 0.95 and not every.score.unseen


@pytest.mark.parametrize(("levels", "columns", "rows"), [(2, 2, 400), (5, 3, 400), (20, 3, 600)])
def test_coarse_readings_that_coincide_are_no_leak(levels, columns, rows):
    values = np.random.default_rng(0).integers(levels, size=(rows, columns))
    labels = values.sum(axis=1) > levels * columns / 2 - 0.75
    plan = qceptron.train(values, labels, epochs=1).plan
    assert len(plan.train) + len(plan.test) == rows and abs(len(plan.test) - rows / 4) <= 1
    assert not any("copies" in note for note in plan.notes)


@pytest.mark.parametrize("command", ["train", "compare", "predict"])
def test_max_error_holds_for_the_whole_answers_of_predict(command):
    values = np.arange(120)[:, None] // 2
    target = 3 * values[:, 0] + np.arange(120) % 2  # the best line is half a unit from each
    options = {"task": "regress", "holdout": 0}
    model = qceptron.train(values, target, **options).model
    worst = max(abs(model.predict([int(x)]) - y) for (x,), y in zip(values, target, strict=True))
    if command == "predict":
        result = qceptron.predict(model, values, target, max_error=0.8)
    else:
        result = getattr(qceptron, command)(values, target, max_error=0.8, **options)
    assert result.score.max_error < 0.8 < worst == result.score.whole_answers.max_error
    assert "whole numbers is 1, over --max-error" in result.failures[0]


def test_a_whole_target_is_predicted_for_rows_that_lack_it():
    x = np.random.default_rng(0).integers(-900, 900, 100)
    model = qceptron.train(x, 3 * x, epochs=3).model
    assert qceptron.predict(model, x).values.ravel() == pytest.approx(3 * x, abs=30)


def test_train_counts_the_inputs_that_clip_in_the_scored_rows(cli):
    x = np.random.default_rng(0).normal(size=200) * np.repeat([1, 50], [150, 50])
    np.savetxt("rows.csv", np.c_[x, 2 * x], delimiter=",", header="x,y", comments="")
    command = "train rows.csv --split time --epochs 1 --window 2 --hop 1"
    facts = cli(command, "--json").json
    assert facts["clipped"] == 0 < facts["scored_clipped"]
    said = f"in the scored rows, {facts['scored_clipped']} inputs clipped (x_"
    assert said in cli(command).out


def test_rows_of_one_class_are_not_compared_with_guessing():
    labels = np.arange(90) % 2
    values = labels + np.random.default_rng(0).normal(0, 0.05, 90)
    model = qceptron.train(values, labels, epochs=3).model
    result = qceptron.predict(model, values[labels == 1], labels[labels == 1]).score
    assert result.value == 1 and not result.warnings


def test_each_figure_has_an_interval_of_its_own():
    classes = qceptron.train(*blobs(301, spread=2), epochs=3, reject=0.5).score.to_json()
    values = qceptron.train(*plane(), epochs=9).score.to_json()
    alarm = qceptron.train(plane()[0], task="novelty").score
    pairs = [(classes["recall"][name], classes["recall_intervals"][name]) for name in "012"]
    pairs += [(classes["coverage"], classes["coverage_interval"])]
    pairs += [(values["rmse"], values["rmse_interval"])]
    pairs += [(alarm.to_json()["false_alarms"], alarm.to_json()["false_alarm_interval"])]
    assert all(low <= figure <= high and 0 < high - low < 0.5 for figure, (low, high) in pairs)
    assert "{:.1%} to {:.1%}".format(*pairs[-1][1]) in alarm.lines()[1]


def test_the_interval_allows_for_errors_that_last():
    random, held = np.random.default_rng(0), 0
    for _ in range(100):
        signal, noise = random.normal(size=600), np.repeat(random.normal(size=20), 30)
        low, high = score(load((signal, signal + 0.5 * noise)), signal[:, None]).interval
        held += low <= 0.8 <= high
    assert held >= 85


@pytest.mark.parametrize("command", ["train data --window 32 --epochs 5 --test", "predict m.qcp"])
@pytest.mark.parametrize("fault", ["one reading", "short spell", "no cells"])
def test_what_could_not_be_scored_is_named_and_counts_as_missed(cli, command, fault):
    values, labels = tones(each=200)
    frame = pd.DataFrame(values, columns=["x", "y"]).assign(label=np.array(list("abc"))[labels])
    save(["log.csv"], lambda _: frame.to_csv(index=False))
    cli("train data --window 32 --epochs 5 -o m.qcp")
    later = frame.assign(x=frame.x + 1)
    later = later.assign(x=later.x.where(labels < 2)) if fault == "no cells" else later[:430]
    later = later[:401] if fault == "one reading" else later
    parts = [later] if fault == "short spell" else [later[later.label == name] for name in "abc"]
    save([f"{n}.csv" for n in range(len(parts))], lambda at: parts[at].to_csv(index=False), "later")
    done = cli(command, "later --min-score 0.95 --json")
    assert done.status == 1 and done.json["score"]["fixed"] == 1
    assert "class 'c'" in done.json["score"]["unscored"] and "missed" in done.json["failures"][0]
    assert cli(command, "later --min-score 0.6").status == 0
