"""A core that is wrong on both sides must fail `compare`, at a step and a stage.

Faults go in through the core's calls and words, never its source text.
"""

import re
from array import array
from pathlib import Path

import numpy as np
import pytest

import qceptron
from qceptron_core import Perceptron, configure, knots, layout
from qceptron_core.rules import constraints, exponential
from qceptron_core.teaching import glitches, judging
from qceptron_core.teaching import scaling as own_scaling
from qceptron_core.window import Window
from qceptron_device import commands, wrapper_checks
from qceptron_device.learner import Learner
from support.commands import ROOM
from support.lines import HostedBoard, Line
from support.samples import blobs, plane, write_csv

VALUES = "--target co2"


@pytest.fixture
def around(monkeypatch):
    """Replaces a call by `change(the call, its arguments...)`."""

    def replace(owner, name, change):
        right = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **named: change(right, *given, **named))

    return replace


@pytest.fixture
def compare(cli):
    def run(options="", data=ROOM):
        with Line(HostedBoard()) as line:
            return cli("compare", data, f"--device {line.url} --epochs 3 --json {options}")

    return run


def stage_of(done):
    assert done.status == 1 and done.json["identical"] and not done.json["passed"]
    found = done.json["first_unexplained"]
    assert found["step"] >= 1 and f"step {found['step']:,}" in done.json["failures"][0]
    return found["stage"]


def with_stale_outputs(predict, model, x):
    stale = array("i", model.scores)
    predict(model, x)
    model.scores[:] = stale
    return model.latest_answer()


def from_raw_weights(predict, model, x):
    if "means" not in model.spans:
        return predict(model, x)
    means = array("i", model.span("means"))
    model.span("means")[:] = model.span("weights")
    answer = predict(model, x)
    model.span("means")[:] = means
    return answer


def changed_values(change):
    def wrong(predict, model, x):
        answer = predict(model, x)
        return change(model, answer) if model.targets == ("co2",) else answer

    return wrong


def learning_too(predict, model, x):
    model.span("weights")[0] += 1
    return predict(model, x)


ANSWERS = {
    "inverted": (
        lambda call, m, x: 1 - call(m, x) if len(m.classes) == 2 else call(m, x),
        "",
        "answer",
    ),
    "constant": (lambda call, m, x: call(m, x) * 0 if m.classes else call(m, x), "", "answer"),
    "no forward pass": (lambda call, m, x: m.latest_answer(), "", "scaled input"),
    "no output layer": (with_stale_outputs, "--hidden 4", "net input"),
    "raw weights": (from_raw_weights, "--rule averaged", "net input"),
    "doubled": (changed_values(lambda m, y: 2 * y), VALUES, "answer"),
    "centre lost": (
        changed_values(lambda m, y: y - m.span("table")[-5] - m.span("table")[-3]),
        VALUES,
        "answer",
    ),
    "changes a weight": (learning_too, "", "effect on the model"),
}


@pytest.mark.parametrize("fault", ANSWERS)
def test_a_wrong_answer(compare, around, fault):
    change, options, stage = ANSWERS[fault]
    around(Perceptron, "predict", change)
    done = compare(options)
    assert stage_of(done) == stage and done.json["first_unexplained"]["step"] > done.json["steps"]


def test_scores_come_from_what_predict_returns(around):
    values, labels = blobs(classes=2)
    around(Perceptron, "predict", lambda call, *given: 1 - call(*given))
    result = qceptron.train(values, labels, epochs=3)
    assert (
        result.score.value < 0.1
        and qceptron.predict(result.model, values, labels).score.value < 0.1
    )
    assert qceptron.PerceptronClassifier(epochs=3).fit(values, labels).score(values, labels) < 0.1


def test_a_wrong_second_target_on_the_device_alone(compare, monkeypatch):
    class Faulty(Perceptron):
        def predict(self, x):
            answers = super().predict(x)
            answers[1] += 1
            return answers

    monkeypatch.setattr(commands, "Perceptron", Faulty)
    values, target = plane()
    done = compare("--target y --target z", write_csv("d.csv", values, target, z=-target))
    found = done.json["first_mismatch"]
    assert (done.status, found["what"], found["step"]) == (
        1,
        "the hash of all targets' answers",
        done.json["steps"] + 1,
    )


SETTINGS = [
    ("halvings", 0, "", "halvings"),
    ("interval", 2, "", "interval"),
    ("rate", 1.001, "", "rate"),
    ("margin", 2, "--rule margin --margin 0.5", "margin"),
    ("reject", 2, "--reject 0.5", "reject"),
    ("damping", 8, f"{VALUES} --rule nlms", "damping"),
    ("offset", -1, "--offset 0.5", "weights"),
    ("zero_is_mistake", 0, "--rule perceptron --zero-is-mistake", "margin"),
    ("seed", 2, "--hidden 2 --seed 3", "hidden weights"),
    ("mask", None, "--connect room=light", "mask"),
]


@pytest.mark.parametrize(("name", "factor", "options", "stage"), SETTINGS)
def test_a_setting_that_the_core_gets_wrong(compare, around, name, factor, options, stage):
    def wrong(build, model, *given, **named):
        if name in named:
            named[name] = factor and named[name] * factor
        build(model, *given, **named)

    around(Perceptron, "__init__", wrong)
    assert stage_of(compare(options)) == f"starting {stage}"


def test_a_failure_gives_the_value_and_the_right_one(compare, around):
    around(configure, "set_reject", lambda *_: None)
    first = compare("--reject 0").json["failures"][0]
    assert first.startswith("1 unexplained update,") and first.endswith("reject has 0, not 1")
    around(Perceptron, "predict", lambda call, *given: call(*given) + 7)
    assert re.search(r"its answer is [78], not [01]$", compare().json["failures"][0])


def test_a_report_survives_an_answer_that_is_no_class(compare, around):
    around(Perceptron, "predict", lambda call, *given: call(*given) + 7)
    assert stage_of(compare("--report r.html")) == "answer"
    assert "its answer is" in Path("r.html").read_text()


def test_negated_starting_weights(compare, around):
    around(
        configure,
        "set_weights",
        lambda call, model, rows, *more: call(model, -np.array(rows), *more),
    )
    assert stage_of(compare("--init 1,0,0,2")) == "starting weights"


def test_a_narrowed_clip_range(compare, around):
    def narrowed(call, model, column, centre, multiplier, shift, *_):
        reach = (128 << shift) // multiplier
        call(model, column, centre, multiplier, shift, centre - reach, centre + reach)

    around(configure, "set_scaling", narrowed)
    assert stage_of(compare()) == "starting scaling"


@pytest.mark.parametrize(("word", "stage"), [(layout.REJECT, "reject"), (-2, "weights")])
def test_a_saved_model_is_read_from_its_file(cli, compare, around, word, stage):
    def wrong(call, *given):
        model = call(*given)
        model.span("state")[word] &= 0xFFFF
        return model

    cli("train", ROOM, "--epochs 2 --reject 1 -o m.qcp")
    assert compare("--model m.qcp --rate 0.1 --halvings 2").status == 0
    around(Perceptron, "from_bytes", wrong)
    assert stage_of(compare("--model m.qcp")) == f"starting {stage}"


@pytest.mark.parametrize("options", ["", VALUES])
@pytest.mark.parametrize("threshold", [1, 0.5, 0], ids=["up", "nearest", "down"])
def test_a_gain_that_is_not_rounded_at_random(compare, around, threshold, options):
    def wrong(learn, model, x, y):
        model.words[layout.DITHER] = (int(threshold * layout.WORD_LIMIT) - 331804471) % 2**29
        learn(model, x, y)

    around(Perceptron, "learn", wrong)
    assert stage_of(compare(f"--epochs 5 {options}")) == "gain rounding"


@pytest.mark.parametrize("bits", [8, 14])
def test_short_weights_that_are_floored(compare, around, bits):
    def floored(shorten, layer, spare):
        weights = np.asarray(layer.weights)
        weights &= -1 << (30 - bits)
        shorten(layer, spare)

    around(constraints, "shorten", floored)
    assert stage_of(compare(f"--weight-bits {bits}")) == "weight rounding"


@pytest.mark.parametrize("entry", [1, 16, 31])
def test_one_entry_of_the_exp_table(compare, monkeypatch, entry):
    powers = array("H", exponential.POWERS)
    powers[entry] = round(powers[entry] * 1.003)
    monkeypatch.setattr(exponential, "POWERS", powers)
    assert stage_of(compare(data=write_csv("d.csv", *blobs(400)))) == "error"


def fail(*_):
    raise RuntimeError("broken")


@pytest.mark.parametrize("change", [fail, lambda *_: 0], ids=["raises", "does nothing"])
@pytest.mark.parametrize(
    ("owner", "name", "stage"),
    [
        (Perceptron, "teach", "teach"),
        (Perceptron, "learn_rows", "learn_rows"),
        (Perceptron, "learn_real", "the _real calls"),
        (Perceptron, "predict_real", "the _real calls"),
        (Perceptron, "sample_from", "the _real calls"),
        (Perceptron, "add_class", "add_class and forget"),
        (Perceptron, "forget", "add_class and forget"),
        (Learner, "novelty", "add_class and forget"),
        (Perceptron, "trim", "trim"),
        (Perceptron, "trim_real", "trim"),
        (Perceptron, "untrim", "trim"),
        (Window, "push", "Window.push"),
        (Learner, "learn", "Learner"),
        (Learner, "teach", "Learner"),
        (Learner, "predict", "Learner"),
    ],
)
def test_a_call_that_is_not_streamed(compare, around, owner, name, stage, change):
    around(owner, name, change)
    assert stage_of(compare("--epochs 1")) == stage


def test_a_teach_that_raises_fails_a_taught_run_too(compare, around):
    around(Perceptron, "teach", fail)
    assert stage_of(compare("--teach")) == "teach"


@pytest.mark.parametrize("side", ["device", "both"])
@pytest.mark.parametrize(("name", "steps"), [("learn", 40), ("predict", 300)])
def test_a_call_that_raises_in_mid_run_is_named(compare, monkeypatch, side, name, steps):
    right = getattr(Perceptron, name)

    def wrong(model, *given):
        return fail() if model.steps == steps else right(model, *given)

    if side == "both":
        monkeypatch.setattr(Perceptron, name, wrong)
    else:
        monkeypatch.setattr(commands, "Perceptron", type("Faulty", (Perceptron,), {name: wrong}))
    done = compare("--epochs 1")
    assert done.status == 1 and done.json["first_mismatch"]["step"] == steps + 1
    assert f"{name} raised RuntimeError('broken') on the device" in done.json["failures"][0]


def test_a_device_with_no_room_for_a_check_says_so(compare, monkeypatch):
    def run(call, kernel):
        if call == 3:
            raise MemoryError
        return 0, ""

    monkeypatch.setattr(wrapper_checks, "run", run)
    done = compare("--epochs 1")
    assert done.status == 0 and done.json["unchecked"] == ["Learner"]


def test_a_lesson_that_is_not_its_audited_steps(compare, around):
    def one_more(teach, model, x, y):
        teach(model, x, y)
        if model.steps > 50:
            model.learn(x, y)

    around(Perceptron, "teach", one_more)
    assert stage_of(compare("--teach --epochs 1", write_csv("d.csv", *blobs(20)))) == "rehearsal"


def test_a_memory_that_differs_on_the_device_alone(compare, monkeypatch):
    class Faulty(Perceptron):
        def teach(self, x, y):
            super().teach(x, y)
            self.memory[-2] ^= self.steps > 50

    monkeypatch.setattr(commands, "Perceptron", Faulty)
    done = compare("--teach")
    assert done.status == 1 and "memory" in done.json["first_mismatch"]["what"]


def first_level_for_all(trim, model, samples, levels):
    several = len(model.targets) > 1
    trim(model, samples, [[level[0]] * len(level) for level in levels] if several else levels)


def without_the_centre(trim, model, samples, levels):
    low, _, middle = model.span("table")[-5:-2]
    several = len(model.targets) > 1
    trim(model, samples, [[a, b + low + middle] for a, b in levels] if several else levels)


def with_light_rows(add_class, model, name):
    index = add_class(model, name)
    width = len(model.features) + 1
    for at in range(len(model.classes) + width, len(model.memory), width):
        model.memory[at] %= 256
    return index


def above_the_others(add_class, model, name):
    index = add_class(model, name)
    if index > 2:
        model.span("weights")[-len(model.features) - 1] += 1 << 25
    return index


def with_learned_classes(forget, model, y):
    model.profile[layout.TAUGHT_STEPS] = model.steps
    forget(model, y)


def without_the_trim(to_bytes, model):
    model.untrimmed, kept = b"", model.untrimmed
    data, model.untrimmed = to_bytes(model), kept
    return data


@pytest.mark.parametrize(
    ("owner", "name", "change", "stage"),
    [
        (Perceptron, "trim", first_level_for_all, "trim"),
        (Perceptron, "trim", without_the_centre, "trim"),
        (Perceptron, "to_bytes", without_the_trim, "trim"),
        (Perceptron, "add_class", with_light_rows, "add_class and forget"),
        (Perceptron, "add_class", above_the_others, "add_class and forget"),
        (Perceptron, "forget", with_learned_classes, "add_class and forget"),
        (glitches, "admit", lambda admit, *given: admit(*given) or True, "teach"),
    ],
)
def test_faults_in_the_field_calls(compare, around, owner, name, change, stage):
    around(owner, name, change)
    assert stage_of(compare("--epochs 1", write_csv("d.csv", *blobs(20)))) == stage


def test_weights_that_do_not_follow_a_late_rescaling(compare, around):
    around(own_scaling, "widen", lambda widen, lesson, _: widen(lesson, False))
    assert stage_of(compare("--teach", write_csv("d.csv", *blobs(8)))) == "weights"


def test_the_users_own_file_must_come_back_whole(compare, around):
    model = qceptron.train(*plane(40), epochs=1).model
    model.unit_names = {"x1": "mV"}
    qceptron.save_model(model, "m.qcp")
    assert compare("--model m.qcp", data := write_csv("d.csv", *plane(20))).status == 0
    around(Perceptron, "to_bytes", lambda save, one: one.unit_names.clear() or save(one))
    assert stage_of(compare("--model m.qcp", data)) == "file"


def with_shifted_share(share, curves, x, low, high):
    return share(curves, x + 2, low, high)


def never_falling(persists, lesson, novelty):
    return persists(lesson, 999 if lesson.alarm[layout.TALLY] else novelty)


@pytest.mark.parametrize(
    ("owner", "name", "change", "stage"),
    [
        (knots, "upper_share", with_shifted_share, "share of a knot"),
        (knots, "store", lambda *_: None, "update"),
        (judging, "persists", never_falling, "alarm"),
        (judging, "follow", lambda *_: None, "alarm"),
        (judging, "squares", lambda squares, *given: 65536 - squares(*given), "blame"),
        (judging, "probability", lambda sure, net, logit: sure(net, logit // 2), "confidence"),
        (judging, "is_reached", lambda *_: True, "confidence"),
    ],
)
def test_faults_in_curves_and_alarms(compare, around, owner, name, change, stage):
    around(owner, name, change)
    data = write_csv("d.csv", *blobs(60, 40 if name == "is_reached" else 4, spread=2))
    assert stage_of(compare("--curves 4 --follow 2", data)) == stage
