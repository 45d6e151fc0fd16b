import re
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import c_speed
import c_targets
import qceptron
from qceptron.board.timing import default_classifier
from qceptron.exporting.header import header_text
from qceptron.link import compiled
from qceptron_core import Perceptron
from qceptron_core.window import Window
from support.c_programs import program, self_tests, table
from support.commands import ROOM
from support.samples import blobs, plane, tones, write_csv


@pytest.fixture(scope="module")
def model():
    return qceptron.train(*blobs(), epochs=3).model


def test_the_header_is_plain_c_with_only_what_the_model_needs(model):
    text = header_text(model, "gest")
    assert re.findall(r"#include (.*)", text) == ["<stdint.h>", "<string.h>"]
    assert not re.search(r"\b(float|double|malloc|qc_\w+|QC_\w+)\b", text) and text.isascii()
    assert not re.search("hidden|window|mask|average|ratio|sigmoid", text)
    assert "powers" not in header_text(Perceptron(2, rule="lms"), "gest")


def test_no_readings_are_undefined_and_a_wrong_label_changes_nothing(tmp_path, model):
    windowed = Perceptron(12, 2, rule="nlms")
    windowed.window = Window(1, 9, 1, bands=8)
    body = """
    const int32_t edges[] = {INT32_MIN, INT32_MAX, -536870913, 536870912, 0, -1, INT32_MAX};
    a_t a, before; b_t b; b_window_t w;
    a_init(&a); b_init(&b); b_window_init(&w);
    for (int step = 0; step < 2000; step++) {
        int32_t x[12], y[2] = {536870912, -536870912};
        for (int at = 0; at < 12; at++) x[at] = edges[(step * step / 3 + at * step) % 7];
        if (a_learn(&a, x, step % 3) || b_learn(&b, x, y) || a_novelty(x) < 0) return 1;
        a_predict(&a, x);
        b_predict(&b, x, y);
        if (b_window_push(&w, x)) b_predict(&b, w.features, y);
    }
    memcpy(&before, &a, sizeof a);
    say(a_learn(&a, edges, 3)); say(a_learn(&a, edges, -1)); say(a_learn(&a, edges, 65536));
    say(b_learn(&b, w.features, edges));
    say(memcmp(&before, &a, sizeof a));
    memset(&a, 0x80, sizeof a);
    say(a_checksum(&a) >= 0);"""
    said = c_targets.HOST.run(program(tmp_path, {"a": model, "b": windowed}, body))
    assert said == [-1, -1, -1, -1, 0, 1]


def test_names_stay_text(tmp_path):
    names = ['"};*/ #error', "é\\\n??/", "qc_t QC_RATE", "${x}{% y %}@DEFINES@", "\x017", "a//b"]
    model = Perceptron(6, features=names, targets=["*/"], classes=names)
    body = """
    static const char *const inputs[] = ODD_INPUT_NAMES, *const targets[] = ODD_TARGET_NAMES;
    for (int y = 0; y < 6; y++) {
        for (const char *at = odd_name_of(y); *at; at++) say((uint8_t)*at);
        say(strcmp(inputs[y], odd_name_of(y)));
    }
    say(strcmp(targets[0], "*/") || strcmp(odd_name_of(ODD_UNSURE), "unsure"));"""
    said = c_targets.HOST.run(program(tmp_path, {"odd": model}, body))
    assert bytes(said).decode() == "\0".join(names) + "\0\0"


def test_units_turn_values_into_readings(tmp_path, model):
    body = """
    const double units[] = M_UNITS, origins[] = M_ORIGINS;
    for (int at = 0; at < M_INPUTS; at++) say((int32_t)((1.25 - origins[at]) / units[at] + 0.5));"""
    said = c_targets.HOST.run(program(tmp_path, {"m": model}, body))
    assert said == list(model.sample_from([1.25] * 4))


@pytest.mark.parametrize("level", ["-O0", "-Os"])
def test_the_self_test_costs_nothing_unless_it_is_called(tmp_path, model, level):
    text, sizes = header_text(model, "m"), []
    for header in (text, text[: text.index("/* A reading in or just around")] + "#endif\n"):
        source = (
            header + "int32_t f(const int32_t *x) { m_t m; m_init(&m); return m_predict(&m, x); }"
        )
        command = ["gcc", level, "-x", "c", "-c", "-", "-o", tmp_path / "m.o"]
        subprocess.run(command, input=source, text=True, check=True)
        sizes.append(subprocess.check_output(["size", tmp_path / "m.o"]))
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize(
    "place",
    [
        r"weights\[\w+\] \w+ = \{\s+-?",
        r"powers\[33\] \w+ = \{\s+32768, ",
        r"profile\[\w+\].*= \{\s+",
        r"UNSURE \(-",
        "define \\w+_RESTART_INTERVAL ",
        r"\(miss - recent\) >> ",
    ],
)
def test_one_changed_constant_fails_the_self_test_and_compare(tmp_path, monkeypatch, model, place):
    def changed(text):
        return re.sub(rf"({place})(\d+)", lambda found: f"{found[1]}{int(found[2]) + 1}", text)

    source = self_tests(tmp_path, {"m": model})
    (tmp_path / "m.h").write_text(changed((tmp_path / "m.h").read_text()))
    assert c_targets.Target(("gcc",)).run(source) == [1]
    monkeypatch.setenv("CFLAGS", "-O0")
    monkeypatch.setattr(compiled, "header_text", lambda *given: changed(header_text(*given)))
    result = qceptron.compare(*blobs(), model=model, epochs=1, device="c")
    assert not result.passed and "self-test" in " ".join(result.failures)
    if place.startswith("weights"):
        assert result.first_mismatch.step == 1 and "weight bias -> 0" in result.failures[0]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (blobs(), {"reject": 1}),
        (blobs(4, classes=2), {}),
        (blobs(), {"hidden": 3, "weight_bits": 14}),
        ((plane()[0], np.rint(np.c_[plane()[1], -plane()[1]] * 9)), {"task": "regress"}),
        (tones(2, 300), {"window": 50, "hop": 77}),
        ((tones(1, 300)[0], tones(1, 300)[0][:, 0] / 3), {"lags": 4}),
        ((blobs()[0],), {"task": "novelty"}),
    ],
)
def test_compare_gives_the_same_model_in_c(monkeypatch, data, options):
    monkeypatch.setenv("CFLAGS", "-O0 -Wall -Wextra -Wconversion -Werror")
    result = qceptron.compare(*data, device="c", epochs=3, **options)
    assert result.passed and result.identity.runtime == "c", result.failures
    assert result.model.to_bytes() == qceptron.train(*data, epochs=3, **options).model.to_bytes()


def test_predict_in_c(cli):
    data = write_csv("d.csv", *plane())
    cli("train d.csv --epochs 3 -o m.qcp")
    assert cli("predict m.qcp d.csv --device c").out == cli("predict m.qcp", data).out


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"PATH": "/nowhere"}, "needs a C compiler"),
        ({"CC": "no-such-cc"}, "CC names no-such-cc"),
        ({"CC": 'gcc "'}, "cannot read CC"),
        ({"CFLAGS": "-fno-such-flag"}, "could not build"),
    ],
)
def test_trouble_with_the_compiler_is_the_devices(cli, monkeypatch, variables, cause):
    monkeypatch.delenv("CC", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    done = cli("compare", ROOM, "--epochs 1 --device c")
    assert done.status == 3 and cause in done.err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train d.csv -o model.h", "qceptron export model.qcp -o model.h"),
        ("compare d.csv -o model.H", "qceptron export"),
        ("export m.qcp -o d.csv", "name a .h file"),
        ("export m.qcp -o 3axis.h", "must start with a letter"),
        ("export m.qcp -o int32.h", "has int32_t"),
        ("export d.csv -o m.h", "not a qceptron model"),
        ("compare d.csv --device c --kernel viper", "needs MicroPython"),
        ("export m.qcp -o m.h --spare 2", "go with --teach"),
        ("export m.qcp -o m.h --teach --spare 1,2", "'1' is taken"),
        ("export m.qcp -o m.h --teach --spare -1", "a number of them"),
        ("export m.qcp -o m.h --teach --chip z80", "choose one of"),
        ("export m.qcp -o m.h --teach --chip attiny85", "too big for the RAM"),
        ("export m.qcp -o m.h --teach --spare 62", "must be from 1 to 64"),
        ("predict d.csv --device c", "stores no model"),
        ("bench --device c", "goes with compare"),
    ],
)
def test_refusals(cli, model, command, cause):
    write_csv("d.csv", *blobs())
    qceptron.save_model(model, "m.qcp")
    done = cli(command)
    assert done.status == 2 and cause in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["d.csv", "m.qcp"]


def test_the_files_name_gives_the_prefix(tmp_path, model):
    assert qceptron.export(model, tmp_path / "my model-2.h") == "my_model_2"


def test_only_an_exported_header_is_replaced(tmp_path, model):
    for _ in range(2):
        qceptron.export(model, tmp_path / "config.h")
    (tmp_path / "config.h").write_text("#define LED 13")
    with pytest.raises(qceptron.InputError, match="not an exported model"):
        qceptron.export(model, tmp_path / "config.h")
    assert (tmp_path / "config.h").read_text() == "#define LED 13"


def test_a_default_model_fits_the_sketch_on_an_uno(chips, tmp_path):
    flash, ram = c_speed.added_to_sketch(default_classifier(12, 3), tmp_path)
    assert 1000 < flash <= 5 * 1024 and 200 < ram <= 600


@pytest.mark.parametrize("chip", c_speed.CHIPS)
def test_the_benchmark_times_the_same_model_in_floats(chips, tmp_path, chip):
    *times, agreed = c_speed.timings(default_classifier(12, 3), c_speed.CHIPS[chip], tmp_path)
    print(f"{chip}: learn {times[0]} / {times[1]}, predict {times[2]} / {times[3]}")
    assert agreed >= 95 and times[0] > times[2] > 0


@pytest.mark.parametrize(
    ("right", "wrong", "stage"),
    [
        ("names[y]", "names[MODEL_CLASSES - 1 - y]", "names"),
        ("#define MODEL_UNITS ", "#define MODEL_UNITS MODEL_ORIGINS\n#define UNUSED ", "units"),
        ("m->header[MODEL_RATE_SHIFT] -= m->header[MODEL_RESTART];", "", "self-test"),
    ],
)
def test_compare_reads_the_names_the_units_and_a_restart(monkeypatch, right, wrong, stage):
    monkeypatch.setattr(compiled, "header_text", lambda *a: header_text(*a).replace(right, wrong))
    result = qceptron.compare(*blobs(40), device="c", epochs=4, halvings=2)
    assert result.first_unexplained.stage == stage


def test_a_header_that_hangs_is_stopped(monkeypatch):
    hang = "static inline int model_self_test(void) {"
    text = lambda *given: header_text(*given).replace(hang, hang + "for (;;);")  # noqa: E731
    monkeypatch.setattr(compiled, "header_text", text)
    with pytest.raises(qceptron.DeviceError, match=r"no answer in 0\.2 s"):
        qceptron.compare(*blobs(40), device="c", epochs=1, timeout=0.2)


def test_compare_teaches_in_c(monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0 -Wall -Wextra -Wconversion -Werror")
    result = qceptron.compare(*blobs(30, classes=2), device="c", teach=True)
    assert result.passed and result.steps > 300, result.failures


def test_a_class_set_aside_never_wins_until_it_is_taught(tmp_path, model):
    values = np.r_[blobs()[0][:60], blobs(9, classes=1, seed=5)[0] * 0.3 + [4, 4, -4, 4]]
    rows = table(model.sample_from(row) for row in values)
    body = f"""
    static const int32_t rows[][4] = {rows};
    static m_t m;
    m_init(&m);
    for (int at = 0; at < 69; at++) say(m_predict(&m, rows[at]));
    for (int at = 60; at < 65; at++) m_teach(&m, rows[at], 4);
    for (int at = 0; at < 69; at++) say(m_predict(&m, rows[at]));
    say(m_teach(&m, rows[0], 5)); say(strcmp(m_name_of(4), "spare2")); say(m_self_test());"""
    *said, wrong, named, tested = c_targets.HOST.run(
        program(tmp_path, {"m": model}, body, teach=True, spare=2)
    )
    before, after = np.reshape(said, (2, -1))
    assert before.tolist() == [model.predict(model.sample_from(row)) for row in values]
    assert (after[60:] == 4).all() and np.mean(after[:60] == before[:60]) > 0.9
    assert (wrong, named, tested) == (-1, 0, 0)


@pytest.mark.parametrize("target", [c_targets.HOST, c_targets.AVR], ids=["sanitizers", "avr"])
def test_trims_are_the_cores_for_noisy_and_for_wrong_references(chips, tmp_path, target):
    random, body, wanted = np.random.default_rng(0), "static m_t m; m_init(&m);", []
    model = qceptron.train(*plane(inputs=1), epochs=3).model
    twin = qceptron.load_model(model)
    for count, gain, noise in product((1, 3, 7), (1, 1.3, -1), (0, 3000)):
        samples = random.integers(-20000, 20000 + 10**6 * (count == 3 == noise / 1000), (count, 1))
        levels = [round(200_000 + gain * (model.predict(x) - 200_000)) for x in samples.tolist()]
        levels += random.integers(-noise, noise + 1, count)
        try:
            wanted.append(twin.trim(samples.tolist(), levels.tolist()))
        except ValueError:
            wanted.append(-1)
        wanted += twin.span("weights")
        body += f"""{{ static const int32_t rows[2][{count}] = {table([samples[:, 0], levels])};
        check(&m, rows[0], rows[1], {count}); }}"""
    source = program(tmp_path, {"m": model}, body, teach=True)
    check = """static void check(m_t *m, const int32_t *x, const int32_t *y, int count) {
        say(m_trim(m, x, y, count)); say(m->weights[0]); say(m->weights[1]); }\nint main"""
    source.write_text(source.read_text().replace("int main", check))
    assert target.run(source) == wanted and {*wanted[::3]} == {-1, 0, 1}
