"""Each kernel gives the portable one's results, and native code that is wrong is not used."""

import importlib
import shutil
import subprocess

import pytest

import qemu_board
import thumb_counts
from qceptron.link.repl import ScriptError
from qceptron.translate.bundle import Target, files_for, write_bundle
from qceptron_core import Perceptron, integers, layout, step
from qceptron_core.files.crc import CRC_START, crc24
from qceptron_core.rules import averaging
from support.interpreters import ON_BOARD, UNIX, needs, run_on, run_on_cortex_m3, unix_target

USE_EVERYTHING = """
from qceptron_core import Perceptron, verdicts
from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window
from qceptron_device import agent
model = Perceptron(1, 3)
model.teach([5], 1); model.predict_real([5])
for settings in ({"rule": "lms"}, {"rule": "pa"}, {"hidden": 2}):
    Perceptron(1, **settings)
print(*[name for name in verdicts if not verdicts[name] and name != "thumb"])
print(len(verdicts), model.kernel)
"""


@pytest.mark.parametrize("interpreter", UNIX)
def test_viper_equals_portable(interpreter):
    script = "import kernel_checks as k; print(k.compare_models('viper', 80))"
    assert int(run_on(interpreter, script)) > 1000


@pytest.mark.parametrize("kernel", ["thumb", "viper"])
def test_a_kernel_equals_portable_on_a_cortex_m3(kernel):
    script = f"import kernel_checks as k; print(k.compare_models({kernel!r}, 20))"
    assert int(run_on_cortex_m3(script)) > 200


@pytest.mark.parametrize("interpreter", UNIX)
def test_all_native_code_passes_its_self_test(interpreter):
    assert run_on(interpreter, USE_EVERYTHING).splitlines() == ["", "12 viper"]


@pytest.mark.parametrize(
    ("module", "right", "wrong", "refused"),
    [
        ("kernels", "+ 1) >> 1)", "+ 0) >> 1)", "logistic lms general_pa general_logistic"),
        ("kernels", "= (-536870911)", "= 536870911", "logistic lms general_logistic"),
        ("logistic", ">> 8)", ">> 7)", "logistic"),
        ("logistic", "23637", "23000", "logistic"),
        ("lms", ">> 1)", ">> 9)", "lms"),
        ("general", "65536", "6553", "general_pa"),
        ("extras", "1048575", "1048574", "basics"),
        ("extras", "round((", "round(-(", "units"),
        ("extras", "& 127", "& 63", "frames"),
        ("extras", "(-536870912)", "(-536870911)", "lags"),
        ("lessons", ">> 14", ">> 13", "lessons"),
        ("windows", "7177", "6000", "windows"),
    ],
)
def test_native_code_that_is_wrong_is_not_used(
    micropython, tmp_path, module, right, wrong, refused
):
    write_bundle(tmp_path, unix_target())
    path = tmp_path / f"qceptron_core/{module}.py"
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    said = subprocess.check_output([micropython, "-c", USE_EVERYTHING], cwd=tmp_path, text=True)
    failed, last = said.splitlines()
    assert {name.removeprefix("viper_") for name in failed.split()} == set(refused.split())
    assert last.endswith("portable" if "logistic" in refused.split() else "viper")


@pytest.fixture(scope="module")
def microbit():
    needs(
        shutil.which(qemu_board.QEMU) and qemu_board.MICROBIT_FIRMWARE.exists(),
        "QEMU and the micro:bit firmware",
    )
    with qemu_board.microbit() as repl:
        yield repl


def kernel_calls(model, monkeypatch):
    """From now on, it gets each call's text, and the model's words before and after that call."""
    calls, network = [], model.network

    def recorded(function):
        def call(record):
            before = list(model.words)
            function(record)
            name = next(
                (n for n in ("output", "hidden") if getattr(network, n, 0) is record), "network"
            )
            calls.append((f"{function.__name__}({name})", before, list(model.words)))

        return call

    for function in (step.forward, step.update, step.backpropagate):
        monkeypatch.setattr(step, function.__name__, recorded(function))
    return calls


def test_thumb_equals_portable(microbit, monkeypatch):
    """Real models' kernel calls are recorded on the host, and replayed on the Cortex-M0."""
    monkeypatch.syspath_prepend(ON_BOARD)
    streams = importlib.import_module("streams")
    random, saturated, made = streams.Random(1), 0, set()
    for shape in (streams.SHAPES[n] for n in (4, 8, 9, 13)):
        model = streams.model_of(shape, 2, rate=0.5)
        for index in range(*model.spans["learned"]):
            model.words[index] = random.edgy(streams.LIMIT - 1)
        model.words[layout.INTERVAL], model.clips[1] = 5, streams.LIMIT - 2
        with monkeypatch.context() as patch:
            calls = kernel_calls(model, patch)
            for turn in range(8):
                x, y = streams.draw(model, random, streams.LIMIT if turn % 2 else 2500)
                x[0] = (x[0], 2**31 - 1, -(2**31))[turn % 3]
                model.learn(x, y)

        thumb_counts.mirror(microbit, model)
        words, end = list(range(len(model.words))), model.spans["row"][0]
        for call, before, after in calls:
            thumb_counts.send(microbit, [(at, n) for at, n in enumerate(before) if n != words[at]])
            words = after
            said = microbit.run(f"n = {call}; print(checksum(a, {end}))", 30)
            assert int(said) == integers.checksum(words, end), call
            if call.startswith("back"):  # its results lie beyond the row, which no checksum covers
                assert microbit.run("print(a[-2], a[-1])", 30).split() == [*map(str, words[-2:])]
            made.add(call)
        first = model.spans["learned"][0]
        means = words[first : first + 3]
        averaging.blend(means, words[first + 3 :], 3, 3)
        words[first : first + 3] = words[:3] = means
        microbit.run(f"n = blend(A // 4 + {first}, A // 4 + {first + 3}, 3, 3)", 30)
        microbit.run(f"n = copy(A // 4, A // 4, {first}, 3)", 30)
        assert list(map(int, microbit.run("for n in a: print(n)", 30).split())) == words
        saturated += words[layout.SATURATED]
    assert saturated > 20 and len(made) == 5


def test_thumb_allocates_nothing(microbit):
    model = Perceptron(2, rule="lms")
    model.learn([99, -7], 500)
    thumb_counts.mirror(microbit, model)
    thumb_counts.send(microbit, list(enumerate(model.words)))
    locked = "micropython.heap_lock(); n = forward(output); n = update(output)"
    microbit.run(locked + "; n = micropython.heap_unlock()", 30)
    weight, before = model.spans["weights"][0] + 1, list(model.words)
    step.update(model.network.output)
    assert int(microbit.run(f"print(a[{weight}])", 30)) == model.words[weight] != before[weight]


def test_the_microbit_takes_long_code_whole_and_reports_its_errors(microbit):
    assert microbit.run(f"print(len('{'x' * 500}'))", 30) == "500\n"
    with pytest.raises(ScriptError, match="ZeroDivisionError"):
        microbit.run("1 // 0", 30)


def test_the_crc_is_openpgps():
    assert crc24(CRC_START, b"123456789", 9) == 0x21CF02


@pytest.mark.parametrize(("release", "is_tried"), [((1, 25, 0), False), ((1, 26, 0), True)])
def test_viper_source_is_not_run_where_that_crashes(release, is_tried):
    guard = files_for(Target(architecture="xtensawin"))["qceptron_core/windows.py"].splitlines()[1]
    condition = guard.decode().removeprefix("assert ").replace("sys.implementation.version", "v")
    assert eval(condition, {"v": release}) == is_tried
