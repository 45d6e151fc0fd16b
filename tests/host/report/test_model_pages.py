"""The pages of `train` and `predict` answer their readers' questions, with the JSON's figures."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qceptron
from qceptron.report import boundary
from qceptron_core import Perceptron
from support import movements
from support.samples import blobs, plane, tones

ODD = "<img src=x onerror=alert(1)>$^$"


def rows_of(page, title):
    rows = page.locator(f"section:has(h2:text('{title}')) tr:has(td)").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def headings(page):
    return page.locator("h2").all_inner_texts()


def test_a_reader_can_name_the_recordings_that_went_wrong(cli, visit):
    random = np.random.default_rng(0)
    for folder, label, made in [
        *[("old", name, name) for name in movements.NAMES * 6],
        *[("new", name, name) for name in movements.NAMES],
        ("new", "jab", "back"),
        ("new", "back", "idle"),
    ]:
        (place := Path(folder, label)).mkdir(parents=True, exist_ok=True)
        take = movements.frame(movements.movement(random, made)).rename(columns={"x": ODD})
        take.to_csv(place / f"{made}{len(list(place.iterdir()))}.csv", index=False)
    facts = cli("train old --test new --events --sample-rate 50 --json --report g.html").json
    page, wrong = visit(Path("g.html").resolve()), facts["score"]["wrong_recordings"]
    assert [(one["file"], one["label"], one["answer"]) for one in wrong] == [
        ("back/idle1.csv", "back", "no event"),
        ("jab/back1.csv", "jab", "back"),
    ]
    assert page.inner_text("h1").startswith("3 of 5 unseen recordings got the right answer")
    named = "{file}, rows {row} to {last_row}"
    listed = [[named.format(**one), one["label"], one["answer"]] for one in wrong]
    assert rows_of(page, "went wrong") == listed
    tiles = page.locator("figure b").all_inner_texts()
    assert tiles == [*(row[0] for row in listed), *facts["classes"]]
    assert page.locator("polyline").count() == 3 * len(tiles)
    assert "unseen events" in page.inner_text("header") and ODD in page.inner_text(".legend")

    ranking = [[name, "", f"{100 * loss:.1f}"] for name, loss in facts["ranking"].items()]
    assert rows_of(page, "matters most") == ranking
    delay, size = facts["window"]["delay_readings"], dict(rows_of(page, "Delay and size"))
    assert size["Answer after a movement"] == f"{delay} readings, or {delay / 50:.3g} s"
    assert size["Free heap, MicroPython"] == f"about {facts['ram_bytes']:,} bytes"
    assert size["RAM in C"] == f"about {facts['size']['c']['ram']:,} bytes"
    assert page.evaluate(
        "[...document.querySelectorAll('.scrolls')].every(b => b.scrollWidth <= b.clientWidth)"
    )


def pump(day, rows=400):
    random = np.random.default_rng(day)
    times = pd.date_range(f"2026-03-0{day} 08:00", periods=rows, freq="s")
    columns = {"shake": random.normal(200, 20, rows), ODD: random.normal(2400, 100, rows)}
    return pd.DataFrame({"time": times} | {name: one.round() for name, one in columns.items()})


def test_a_reader_can_tell_when_the_alarm_rang_and_why(show, undrawn):
    later = pump(2)
    later.loc[100:150, "shake"] += 150
    later.loc[300:340, ODD] -= 900
    trained = qceptron.train(pump(1), task="novelty", test=later, persistence=5)
    for result in (trained, qceptron.predict(trained.model, later)):
        page, alarms = show(result), result.to_json()["alarms"]
        assert [(one["time"], one["blame"]) for one in alarms] == [
            ("2026-03-02 08:01:44", "shake"),
            ("2026-03-02 08:05:04", ODD),
        ]
        assert page.inner_text("h1").startswith("The alarm rang 2 times in 400 ")
        assert rows_of(page, "When the alarm rang") == [
            [str(number), *(str(one[key]) for key in ("time", "row", "rows", "blame"))]
            for number, one in enumerate(alarms, 1)
        ]
        assert headings(page)[2:] == ["To blame: shake", f"To blame: {ODD}"]
    axes = undrawn["Novelty against the alarm level"]
    assert axes.lines[0].get_ydata().tolist() == result.to_json()["novelty"]
    starts = [path.vertices[:, 0].min() + 0.5 for path in axes.collections[0].get_paths()]
    assert starts == [104, 304]
    band = undrawn["To blame: shake"].patches[0].get_bbox()
    assert (band.y0, band.y1) == pytest.approx((160, 240), abs=6)


def test_a_gap_in_time_and_a_new_file_are_marked(cli, undrawn):
    pump(1).to_csv("well.csv", index=False)
    pump(2).drop(range(100, 250)).to_csv("gappy.csv", index=False)
    cli("train well.csv --task novelty -o m.qcp")
    cli("predict m.qcp well.csv gappy.csv -o out.csv --report page.html")
    lines = undrawn["Novelty against the alarm level"].lines
    assert [line.get_xdata()[0] for line in lines if line.get_color() == "black"] == [99.5, 249.5]
    assert "in turn: 'gappy.csv', 'well.csv'" in html.unescape(Path("page.html").read_text("utf-8"))


@pytest.mark.parametrize("named", [lambda at: at + 10, "take {}".format])
def test_a_wrong_recording_has_the_name_that_its_file_gives_it(named, show, undrawn):
    random, labels = np.random.default_rng(0), movements.NAMES * 5
    rows = pd.concat(
        movements.frame(movements.movement(random, name)).assign(recording=named(at), label=name)
        for at, name in enumerate(labels)
    )
    model = qceptron.train(rows, events=True, holdout=0).model
    rows.loc[rows.recording == named(labels.index("jab")), "label"] = "back"
    result = qceptron.predict(model, rows)
    [wrong] = result.to_json()["score"]["wrong_recordings"]
    assert wrong["group"] == f"recording {named(labels.index('jab'))}"
    assert rows_of(show(result), "went wrong")[0][0].startswith(wrong["group"] + ", rows ")


def test_an_events_row_is_that_of_its_time():
    data, y, options = KINDS["events"]
    model = qceptron.train(data, y, epochs=1, sample_rate=50, **options).model
    events = qceptron.predict(model, movements.stream(["jab", "back"])[0]).events
    first = qceptron.predict(model, movements.stream(["jab"])[0]).stream.raw.file_rows[0]
    assert [(one["first_row"] - first) / 50 for one in events] == [one["seconds"] for one in events]
    assert len(events) == 2


def test_an_alarm_that_is_compared_has_no_flat_charts_and_no_matrix(show, undrawn):
    fault = pump(2, 60).assign(shake=900)
    page = show(qceptron.compare(pump(1, 80), task="novelty", test=fault))
    assert not re.search("Confusion|Learning|Weights|never finds", page.inner_text("body"))
    assert "Every row is novel" in page.inner_text("header") and "To blame: shake" in headings(page)


def test_a_curve_lies_over_its_data_in_the_targets_units(show, undrawn):
    counts = np.random.default_rng(0).permutation(np.arange(100, 900, 4))
    degrees = (40 * np.log(counts)).round(2)
    data = pd.DataFrame({"adc": counts, "heat": [f"{value} K" for value in degrees]})
    result = qceptron.train(data, curves=9)
    page, score = show(result), result.to_json()["score"]
    assert page.inner_text("h1") == f"It misses 'heat' (K) by about {score['rmse']:.4g}."
    *points, line = undrawn["How heat follows adc"].lines
    drawn = np.concatenate([one.get_xydata() for one in points])
    assert sorted(map(tuple, drawn.round(2))) == sorted(zip(counts, degrees, strict=True))
    answers = [result.model.predict_real([x]) for x in line.get_xdata()]
    assert line.get_ydata() == pytest.approx(answers, abs=0.1)
    misses = undrawn["Residuals of heat"].lines[0].get_ydata()
    assert np.abs(misses).max() == score["max_error"] and len(misses) == score["rows"]


def test_each_class_has_its_tone_in_the_spectrum(undrawn, tmp_path):
    options = {"window": 64, "features": "bands", "sample_rate": 100, "epochs": 1}
    qceptron.train(*tones(3, 400, axes=1), report=tmp_path / "r.html", **options)
    [axes] = [axes for title, axes in undrawn.items() if title.startswith("Spectrum")]
    peaks = [line.get_xdata()[line.get_ydata().argmax()] for line in axes.lines]
    assert peaks == pytest.approx(np.array([0.5, 0.9, 1.3]) * 100 / (2 * np.pi), abs=1)


def test_the_commands_repeat_a_training_and_a_prediction(cli, undrawn):
    pd.DataFrame(np.c_[blobs(60)]).rename(columns="c{}".format).to_csv("rows.csv", index=False)
    for line in (
        "train rows.csv -o m.qcp --epochs 2",
        "predict m.qcp rows.csv -o out.csv --reject 1 --alarm",
    ):
        cli(line, "--report r.html")
        text = html.unescape(Path("r.html").read_text(encoding="utf-8"))
        assert f"<pre>qceptron {line}</pre>" in text and "run it where they are" in text
    assert cli("train rows.csv --report rows.csv").status == 2


SIGNAL = tones(1, 200, axes=1)[0]
KINDS = {
    "targets": (blobs()[0], np.c_[blobs()[0] > 0], {}),
    "values": (*plane(inputs=8), {"hidden": 2}),
    "filter": (SIGNAL, SIGNAL[:, 0] / 3, {"lags": 3}),
    "window of values": (SIGNAL, np.arange(200) / 7, {"window": 8, "features": "bands"}),
    "window of novelty": (SIGNAL, None, {"window": 8, "task": "novelty"}),
    "two inputs": (*blobs(inputs=2), {"reject": 1}),
    "events": (movements.recordings(4), None, {"events": True}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_has_a_page_with_labels_and_without(kind, show, undrawn):
    data, y, options = KINDS[kind]
    trained = qceptron.train(data, y, epochs=1, **options)
    bare = movements.stream(["jab", "back"])[0] if kind == "events" else data
    for result in (
        trained,
        qceptron.predict(trained.model, data, y),
        qceptron.predict(trained.model, bare),
    ):
        page = show(result)
        assert headings(page) and not re.search(r"\b(nan|None\b[^ ])", page.inner_text("body"))
    if kind == "events":
        events = [[str(one["first_row"]), one["answer"]] for one in result.to_json()["events"]]
        assert rows_of(page, "movement began") == events and len(events) == 2
        assert (
            show(qceptron.predict(trained.model, bare[:90])).inner_text("h1") == "Found 0 events."
        )


def test_the_unsure_band_is_where_the_model_is_unsure(show, undrawn):
    result = qceptron.train(*blobs(inputs=2, classes=2, spread=1.5), epochs=3, reject=1, holdout=0)
    drawn = boundary.of_model(result.model, result.plan.train)
    [[[bias, *weights]]] = drawn["frames"][0]["fixed"]
    within = np.abs(np.array(drawn["points"])[:, :2] @ weights + bias) < drawn["reject"]
    assert 1 - within.mean() == pytest.approx(result.score.coverage) and within.any()
    greys = """() => {
        const pen = document.querySelector('canvas').getContext('2d');
        const { data } = pen.getImageData(140, 30, 790, 580);
        return data.filter((alpha, at) => at % 4 == 3 && Math.abs(alpha - 77) < 2).length;
    }"""
    assert show(result).evaluate(greys) > 5000


def test_a_lessons_caption_agrees_with_its_picture():
    """Each frame but a lesson's first starts from the one before, so that shows what it says."""
    values, labels = blobs(16, inputs=2, classes=2, spread=2)
    blank = Perceptron(2, features=["x1", "x2"])
    result = qceptron.compare((values * 90).round(), labels, model=blank, teach=True, holdout=0)
    frames, shots = boundary.of_comparison(result)["frames"], result.history.snapshots
    judged = []
    for before, frame, earlier, shot in zip(frames, frames[1:], shots, shots[1:], strict=False):
        if "rehearses" in frame["label"] and shot.step == earlier.step + 1:
            [[*point, label]], [[[bias, *weights]]] = frame["ringed"], before["fixed"]
            if abs(net := np.dot(point, weights) + bias) > 0.02:
                assert ((net >= 0) != label) == ("wrongly" in frame["label"])
                judged.append("wrongly" in frame["label"])
    assert len(judged) > 100 and 0 < sum(judged) < len(judged)


def test_a_sweep_says_that_its_answer_is_at_the_edge(show):
    page = show(qceptron.sweep(*blobs(), input_bits=(8, 12), weight_bits=(4, 16), epochs=2))
    assert "No inputs under 8 bits were tried" in page.inner_text("header")
    assert "-bit" not in page.inner_text("footer") and "-o new.qcp" in page.inner_text("#commands")


def test_long_names_stay_apart_and_whole_on_a_phone(show, undrawn):
    names = [f"walking_upstairs_with_{load}_on_a_wet_day" for load in ("a_bag", "a_box", "a_cat")]
    values, labels = blobs(inputs=1)
    page = show(qceptron.compare(values, np.array(names)[labels], epochs=1))
    legend = page.locator("section:has(h2:text('Weights')) .legend span").all_inner_texts()
    assert len(set(legend)) == 6 and all(label.split(":")[0] in names for label in legend)
    broken = """() => [...document.querySelectorAll('td, th, h1, li')]
    .flatMap(box => [...box.childNodes]).flatMap(text => {
        const range = document.createRange();
        return [...(text?.data ?? '').matchAll(/[a-z\\d.,%]+/gi)].filter(word => {
            range.setStart(text, word.index); range.setEnd(text, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(word => word[0]);
    })"""
    assert page.evaluate(broken) == []
