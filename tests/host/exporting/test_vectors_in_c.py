"""The fixed vectors in C, and each of their models' self-tests on a 16-bit and a 32-bit chip."""

import json
import runpy

import numpy as np
import pytest

import c_targets
import qceptron
from qceptron_core import Perceptron
from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window
from support.c_programs import program, self_tests, table
from support.interpreters import ON_BOARD, VECTORS
from support.samples import blobs, tones

REPLAY = runpy.run_path(ON_BOARD / "replay.py")
build = REPLAY["build"]
ALL = [json.loads(line) for line in VECTORS.read_text().splitlines()]
CASES = [case for case in ALL if all(one.get("call", "learn") == "learn" for one in case["stages"])]
FIELDS = {"weights": "weights", "hidden_weights": "hidden_weights", "averaged_weights": "means"}

LEARNING = """{{
static const int32_t rows[{count}][{width}] = {rows};
int32_t y[{N}_TARGETS];
for (int pass = 0; pass < {passes}; pass++)
    for (int at = 0; at < {count}; at++) if ({n}_learn(&m, rows[at], {target})) return 1;
{fields}
for (int at = 0; at < {N}_OUTPUTS; at++) say(m.scores[at]);
for (int at = 0; at < {N}_INPUTS; at++) say(m.clips[at]);
say(m.header[{N}_SATURATED]);
say(m.header[{N}_STEPS_LOW] + m.header[{N}_PHASE]);
for (int at = 0; at < {count}; at++) {{
    {predict};
    for (int target = 0; target < {N}_TARGETS; target++) say(y[target]);
}}
for (int at = 0; at < {N}_OUTPUTS; at++) say(m.scores[at]);
}}"""
FIELD = """for (unsigned at = 0; at < sizeof m.{0} / 4; at++) say(m.{0}[at]);"""
PUSHING = """{{
static const int32_t rows[{count}][{width}] = {rows};
{n}_window_reset(&w);
for (int at = 0; at < {count}; at++) {{
    if (!{n}_window_push(&w, rows[at])) continue;
    say(at);
    for (int feature = 0; feature < {N}_INPUTS; feature++) say(w.features[feature]);
}}
say(w.clipped);
}}"""


def with_window(window):
    model = Perceptron(len(window.features))
    model.window = window
    return model


def model_of(case):
    return with_window(Window(**case["window"])) if "window" in case else build(case, "portable")


def replay_in_c(name, case, model):
    """The code that replays a case, and the numbers that it must say."""
    code, numbers, several = [], [], len(model.targets) > 1
    for stage, expected in zip(case["stages"], case["expected"], strict=True):
        rows = stage["rows"]
        names = {"n": name, "N": name.upper(), "count": len(rows), "width": len(rows[0])}
        if "window" in case:
            code.append(PUSHING.format(rows=table(rows), **names))
            for end, features in zip(expected["ends"], expected["features"], strict=True):
                numbers += [end, *features]
            numbers.append(expected["clipped"])
            continue
        kinds, inputs = [kind for kind in FIELDS if kind in expected], len(model.features)
        call = (
            f"{name}_predict(&m, rows[at], y)" if several else f"*y = {name}_predict(&m, rows[at])"
        )
        code.append(
            LEARNING.format(
                rows=table(rows),
                passes=stage["passes"],
                target=f"rows[at] + {inputs}" if several else f"rows[at][{inputs}]",
                fields="\n".join(FIELD.format(FIELDS[kind]) for kind in kinds),
                predict=call,
                **names,
            )
        )
        for kind in (
            *kinds,
            "scores",
            "clips",
            "saturated",
            "steps",
            "answers",
            "last_answer_scores",
        ):
            numbers += np.ravel(expected[kind]).tolist()
    start = (
        f"{name}_window_t w; {name}_window_init(&w);"
        if "window" in case
        else f"{name}_t m; {name}_init(&m);"
    )
    return "{" + start + "\n".join(code) + "}\n", numbers


@pytest.mark.long
def test_the_vectors_give_their_results_under_the_sanitizers(tmp_path):
    """All of the models live in one program."""
    models = {f"m{at}": model_of(case) for at, case in enumerate(CASES)}
    replays = [
        replay_in_c(name, case, models[name]) for name, case in zip(models, CASES, strict=True)
    ]
    said = c_targets.HOST.run(program(tmp_path, models, "".join(code for code, _ in replays)))
    for case, (_, numbers) in zip(CASES, replays, strict=True):
        assert said[: len(numbers)] == numbers, case["name"]
        del said[: len(numbers)]
    assert not said and len(CASES) >= 69


def one_of_each_shape():
    """A model for each choice of code, with weights that have learned something."""
    models = {}
    for case in CASES:
        if "window" not in case and len(case["stages"][0]["rows"][0]) < 12:
            model = model_of(case)
            for row in case["stages"][0]["rows"]:
                x, y = row[: len(model.features)], row[len(model.features) :]
                model.learn(x, y if len(y) > 1 else y[0])
            given = model.settings
            kind = given["rule"], given["activation"], given["independent"], bool(given["hidden"])
            models.setdefault((*kind, bool(model.mask), given["weight_bits"] < 30), model)
    trained = qceptron.train(*blobs(inputs=12), epochs=2).model
    signal = qceptron.train(*tones(2, 200, axes=1), window=24, bands=4, epochs=2).model
    others = [trained, signal, with_window(Window(2, 5, 3)), with_window(DelayLine(2, 3))]
    return {f"m{at}": model for at, model in enumerate([*models.values(), *others])}


@pytest.mark.parametrize(
    ("target", "at_once"),
    [(c_targets.HOST_CPP, 99), (c_targets.CORTEX_M0, 99), (c_targets.AVR, 1)],
    ids=["c++", "cortex-m0", "atmega328p"],
)
def test_each_self_test_passes(chips, tmp_path, target, at_once):
    models = list(one_of_each_shape().items())
    for start in range(0, len(models), at_once):
        some = dict(models[start : start + at_once])
        assert target.run(self_tests(tmp_path, some)) == [0] * len(some), list(some)
    assert len(models) > 20


TEACHING = """{{
static const int32_t rows[{count}][{width}] = {rows};
int32_t y[{N}_TARGETS];
{call}
{fields}
for (int at = 0; at < {N}_OUTPUTS; at++) say(m.scores[at]);
for (int at = 0; at < {N}_INPUTS; at++) say(m.clips[at]);
for (int at = 0; at < {count}; at++) {{
    {predict};
    for (int target = 0; target < {N}_TARGETS; target++) say(y[target]);
}}
{judging}
}}"""
CALLS = {
    "teach": """for (int pass = 0; pass < {passes}; pass++)
        for (int at = 0; at < {count}; at++) {n}_teach(&m, rows[at], rows[at][{N}_INPUTS]);
say({n}_checksum(&m));""",
    "trim": """static const int32_t x[] = {samples}, levels[] = {levels};
        say({n}_trim(&m, x, levels, sizeof x / 4 / {N}_INPUTS));""",
    "untrim": "{n}_untrim(&m);",
}
JUDGING = """for (int at = 0; at < {count}; at++) {{
    {n}_predict(&m, rows[at]);
    say({n}_confidence(&m)); say({n}_blame(&m, rows[at])); say({n}_alarm(&m, rows[at]));
}}"""


def taught_in_c(name, model, stage, expected):
    """The code for a stage, and what it must say. The model takes the stage too."""
    rows, call, numbers = stage["rows"], stage["call"], []
    names = {"n": name, "N": name.upper(), "count": len(rows), "width": len(rows[0])}
    twin, several = qceptron.load_model(model), len(model.targets) > 1
    if call == "teach":
        twin.words[:] = model.words
        for *x, y in rows * stage["passes"]:
            twin.teach(x, y)
        numbers.append(twin.checksum())
    elif call == "trim":
        flat = (table([np.ravel(given)])[1:-1] for given in stage["arguments"])
        names |= dict(zip(("samples", "levels"), flat, strict=True))
        numbers.append(twin.trim(*stage["arguments"]))
    kinds = [kind for kind in FIELDS if kind in expected]
    for kind in (*kinds, "scores", "clips", "answers", *["judged"] * ("judged" in expected)):
        numbers += np.ravel(expected[kind]).tolist()
    code = TEACHING.format(
        rows=table(rows),
        call=CALLS[call].format(passes=stage.get("passes"), **names),
        fields="\n".join(FIELD.format(FIELDS[kind]) for kind in kinds),
        predict=f"{name}_predict(&m, rows[at], y)"
        if several
        else f"*y = {name}_predict(&m, rows[at])",
        judging=JUDGING.format(**names) * ("judged" in expected),
        **names,
    )
    return code, numbers


@pytest.mark.long
def test_the_vectors_of_lessons_and_trims_give_their_results_under_the_sanitizers(tmp_path):
    """C's classes are fixed, so a model is exported again after Python has changed those."""
    models, replays = {}, []
    for case in (case for case in ALL if case not in CASES):
        model, name = build(case, "portable"), None
        for stage, expected in zip(case["stages"], case["expected"], strict=True):
            if stage["call"] not in CALLS:
                name = None
            elif not name:
                models[name := f"m{len(models)}"] = qceptron.load_model(model)
                replays.append((name, f"}} {{ static {name}_t m; {name}_init(&m);", []))
            if name:
                replays.append((case["name"], *taught_in_c(name, model, stage, expected)))
            REPLAY["_train"](model, stage)
    source = program(
        tmp_path, models, "{" + "".join(code for _, code, _ in replays) + "}", teach=True
    )
    said = c_targets.HOST.run(source)
    for name, _, numbers in replays:
        assert said[: len(numbers)] == numbers, name
        del said[: len(numbers)]
    assert not said and len(replays) - len(models) >= 38
