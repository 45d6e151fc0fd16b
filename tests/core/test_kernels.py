import ast
import importlib
import shutil
import subprocess
from array import array
from types import SimpleNamespace

import pytest

import generate_viper
import qemu_board
from qceptron.link import bundle
from qceptron.link.repl import ScriptError
from qceptron_core import Perceptron, layout
from qceptron_core._kernels import portable, selftest, state_portable
from qceptron_core.files.crc import crc24
from qceptron_device import protocol
from support.interpreters import ON_BOARD, UNIX, needs, run_on

SOURCES = bundle.sources()
VIPER = [path for path in SOURCES.values() if path.stem.endswith("viper")]


@pytest.mark.parametrize("interpreter", UNIX)
def test_viper_equals_portable(interpreter):
    script = "import kernel_checks as k; print(k.compare_models('viper', 80), k.compare_wire(500))"
    saturated, _ = run_on(interpreter, script).split()
    assert int(saturated) > 1000


@pytest.mark.parametrize("module", generate_viper.MODULES)
def test_the_generated_stages_are_up_to_date(module):
    assert (generate_viper.KERNELS / f"{module}.py").read_text() == generate_viper.generated(module)


@pytest.mark.parametrize("module", generate_viper.MODULES)
def test_a_self_tests_answer_is_that_of_the_plain_python(module):
    stages = {function.__name__: function for function in generate_viper.MODULES[module]}
    kind = module.removesuffix("_viper")
    assert (
        selftest.digest_of(kind, SimpleNamespace(POWERS=None, **stages)) == selftest.ANSWERS[kind]
    )


@pytest.mark.parametrize("interpreter", UNIX)
def test_every_viper_module_passes_its_self_test(interpreter):
    names = [path.stem for path in VIPER]
    script = f"from qceptron_core.runtime import fastest\nfor n in {names}: print(fastest(n)[0])"
    assert run_on(interpreter, script).split() == names


@pytest.mark.parametrize(
    ("module", "right", "wrong"),
    [
        ("classes", "total + find_errors_share", "total | find_errors_share"),
        ("classes", "second = top", "second = second"),
        ("classes", "recent >> 8", "recent >> 7"),
        ("values", "multiplier >> 1", "multiplier >> 9"),
        ("copies", "value <= high", "value <= high + high"),
        ("memory", "% stored", "% 1"),
    ],
)
def test_a_wrong_generated_module_is_not_used(micropython, tmp_path, module, right, wrong):
    bundle.write_bundle(tmp_path, bundle.Target())
    path = tmp_path / f"qceptron_core/_kernels/{module}_viper.py"
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    script = "from qceptron_core import Perceptron, runtime\n"
    script += "Perceptron(1, 3).teach([5], 1); Perceptron(1, rule='lms').learn([5], 1)\n"
    script += "print(*[name for name, kernel in runtime.verdicts.items() if not kernel])"
    said = subprocess.check_output([micropython, "-c", script], cwd=tmp_path, text=True)
    assert set(said.split()) == {"thumb", f"{module}_viper"}


@pytest.fixture(scope="module")
def microbit():
    needs(
        shutil.which(qemu_board.QEMU) and qemu_board.MICROBIT_FIRMWARE.exists(),
        "QEMU and the micro:bit firmware",
    )
    with qemu_board.microbit() as repl:
        yield repl


def test_thumb_equals_portable(microbit, monkeypatch):
    """Real models' kernel calls are recorded on the host, and replayed on the Cortex-M0."""
    monkeypatch.syspath_prepend(ON_BOARD)
    streams = importlib.import_module("streams")
    random, saturated, run = streams.Random(1), 0, portable.run
    for shape in (streams.SHAPES[n] for n in (4, 8, 9, 13)):
        calls = []

        def record(arena, layer, calls=calls):
            calls.append((list(layer), list(arena)))
            return run(arena, layer)

        with monkeypatch.context() as patch:
            patch.setattr(portable, "run", record)
            model = streams.model_of(shape, 2, rate=0.5)
        for index in range(*model.spans["learned"]):
            model.words[index] = random.edgy(streams.LIMIT - 1)
        model.words[layout.INTERVAL], model.clips[1] = 5, streams.LIMIT - 2
        calls.clear()
        for step in range(8):
            x, y = streams.draw(model, random, streams.LIMIT if step % 2 else 2500)
            x[0] = (x[0], 2**31 - 1, -(2**31))[step % 3]
            model.learn(x, y)

        arena, end = array("i", [0] * len(model.words)), model.spans["errors"][1]
        microbit.run(f"a = None; gc.collect(); a = array('i', [0] * {len(arena)})", 30)
        for layer, before in calls:
            # Only what the other stages have changed is sent.
            changes = [(at, word) for at, word in enumerate(before) if word != arena[at]]
            for start in range(0, len(changes), 12):
                microbit.run(f"for at, word in {changes[start : start + 12]}: a[at] = word", 30)
            arena = array("i", before)
            over = run(arena, array("i", layer))
            said = microbit.run(f"print(run(a, array('i', {layer})), checksum(a, 0, {end}))", 30)
            assert said.split() == [str(int(over)), str(state_portable.checksum(arena, 0, end))]
        state_portable.blend(arena, model.spans["learned"][0], 3, 3)
        microbit.run(f"blend(a, {model.spans['learned'][0]}, 3, 3)", 30)
        state_portable.copy_row(arena, arena, end, 3)
        microbit.run(f"copy_row(a, a, {end}, 3)", 30)
        said = microbit.run("for n in a: print(n)", 30)
        assert list(map(int, said.split())) == list(arena)
        saturated += arena[layout.SATURATED]
    assert saturated > 20


def test_thumb_allocates_nothing(microbit):
    model = Perceptron(2, rule="lms")
    model.span("row")[:] = array("i", (99, -7, 500))
    microbit.run(f"a = array('i', {list(model.words)})", 30)
    microbit.run(f"l = array('i', {list(model._scalers[0])})", 30)
    microbit.run(
        "micropython.heap_lock(); run(address(a), address(l)); micropython.heap_unlock()", 30
    )
    model.learn([99, -7], 500)
    weight = model.spans["weights"][0] + 1
    assert int(microbit.run(f"print(a[{weight}])", 30)) == model.words[weight] != 0


def test_the_microbit_takes_long_code_whole_and_reports_its_errors(microbit):
    assert microbit.run(f"print(len('{'x' * 500}'))", 30) == "500\n"
    with pytest.raises(ScriptError, match="ZeroDivisionError"):
        microbit.run("1 // 0", 30)


@pytest.mark.parametrize(
    ("module", "right", "wrong", "fallback"),
    [
        ("viper", "(gain >> 31 | 1) * value", "value", "portable wire_viper"),
        (
            "viper",
            "saturated += 1\n                left",
            "pass\n                left",
            "portable wire_viper",
        ),
        (
            "viper",
            "value = 0\n                counter",
            "pass\n                counter",
            "portable wire_viper",
        ),
        ("viper", "+ 1\n            ) >> 1", "\n            ) >> 1", "portable wire_viper"),
        ("wire_viper", "bits = 8", "bits = 7", "viper wire_portable"),
    ],
)
def test_a_kernel_that_fails_its_self_test_is_not_used(
    micropython, tmp_path, module, right, wrong, fallback
):
    bundle.write_bundle(tmp_path, bundle.Target())
    path = tmp_path / f"qceptron_core/_kernels/{module}.py"
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    script = "from qceptron_core import Perceptron, frames\n"
    script += "print(Perceptron(1).kernel, frames._wire.__name__.split('.')[-1])"
    said = subprocess.run([micropython, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert said.stdout.strip() == fallback


@pytest.mark.parametrize("path", VIPER, ids=lambda path: path.stem)
def test_viper_avoids_the_known_miscompiles(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.UnaryOp):
            assert isinstance(node.op, ast.Not), f"line {node.lineno} negates or inverts"
        # In a generated module, other names hold Python objects.
        is_pointer = path.stem not in generate_viper.MODULES or "_items" in ast.unparse(node)
        if isinstance(node, ast.Subscript) and is_pointer:
            index = node.slice
            assert isinstance(index, ast.Constant) or index.id.isupper(), f"line {node.lineno}"


@pytest.mark.parametrize("architecture", ["armv6m", "armv7emsp", "xtensa", "xtensawin", "rv32imc"])
def test_board_code_compiles(tmp_path, architecture):
    names = bundle.write_bundle(tmp_path, bundle.Target(True, architecture, True))
    assert all((tmp_path / name).read_bytes()[:2] == b"M\x06" for name in names)
    assert ("qceptron_core/_kernels/thumb.mpy" in names) == architecture.startswith("arm")


def test_repeated_constants_equal_their_originals():
    known = {
        "_" + name: value
        for module in (layout, protocol)
        for name, value in vars(module).items()
        if name.isupper()
    }
    checked = 0
    for path in SOURCES.values():
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", None) in known:
                assert node.value.args[0].value == known[node.targets[0].id], (path, node.lineno)
                checked += 1
    assert checked > 150


def test_the_crc_is_openpgps():
    assert crc24(b"123456789", 9) == 0x21CF02


@pytest.mark.parametrize(("release", "is_tried"), [((1, 25, 0), False), ((1, 26, 0), True)])
def test_viper_source_is_not_compiled_where_that_crashes(monkeypatch, release, is_tried):
    tried, xtensa = [], SimpleNamespace(_mpy=10 << 10, version=release)
    monkeypatch.setattr(selftest, "sys", SimpleNamespace(implementation=xtensa))
    monkeypatch.setattr(selftest, "load", tried.append)
    assert selftest._load_if_sound("window_viper") is None and bool(tried) == is_tried
