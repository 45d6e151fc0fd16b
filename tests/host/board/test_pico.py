"""Stock Pico firmware under rp2040py. It runs some thousand times slower than the chip."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import serial

import heap_use
import qceptron
from qceptron.link.device import connect
from qceptron.link.lockstep import Lockstep
from qceptron.link.repl import RawRepl
from qceptron.link.streaming import first_wrong_sample
from support.commands import ROOT
from support.interpreters import ON_BOARD
from support.samples import blobs, tones, write_csv

FIRMWARE = os.environ.get("QCEPTRON_PICO_UF2")
PATIENCE = 900
pytestmark = [
    pytest.mark.skipif(not FIRMWARE, reason="set QCEPTRON_PICO_UF2 to a Pico firmware file"),
]

LEARNING = """
from qceptron_device.learner import Learner
with Learner() as learner:
    x = learner.model.new_sample()
    while True:
        learner.teach(x, 1)
        print("learned", learner.model.steps)
"""


@contextmanager
def emulated_pico(image, log):
    program = Path(sys.executable).with_name("rp2040py")
    command = [
        program,
        "micropython",
        "--image",
        FIRMWARE,
        "--pty",
        "--littlefs",
        image,
        "--dump-fs",
        image,
    ]
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, stdin=subprocess.PIPE, stderr=stderr) as pico,
    ):
        try:
            while not (found := re.search(r"/dev/\S+(?= )", log.read_text())):
                assert pico.poll() is None, log.read_text()
                time.sleep(0.1)
            time.sleep(3)  # its USB console is not up when the port is
            yield found[0]
        finally:
            pico.terminate()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The flash of a Pico that qceptron has been installed on."""
    folder = tmp_path_factory.mktemp("pico")
    with emulated_pico(folder / "flash.img", folder / "log") as port:
        with pytest.raises(qceptron.DeviceError, match="not installed"):
            qceptron.compare(*blobs(), device=port)
        result = qceptron.flash(port)
    print(result)
    assert (result.platform, result.kernel, result.compiled) == ("rp2", "thumb", True)
    return (folder / "flash.img").read_bytes()


@pytest.fixture
def power_on(installed, tmp_path):
    (tmp_path / "flash.img").write_bytes(installed)
    return lambda: emulated_pico(tmp_path / "flash.img", tmp_path / "log")


def mpremote(port, *arguments):
    subprocess.run(
        [sys.executable, "-m", "mpremote", "connect", port, *arguments], check=True, timeout=300
    )


def next_number_after(port, word):
    with serial.Serial(port, timeout=120) as console:
        assert console.read_until(word).endswith(word)
        return int(console.readline())


@contextmanager
def raw_repl(port):
    with serial.Serial(port, timeout=0.05) as console:
        repl = RawRepl(console)
        repl.enter(30)
        repl.soft_reset(30)
        yield repl


def test_the_journey(cli, power_on):
    write_csv("d.csv", *blobs(24, 3, 2))
    Path("main.py").write_text(LEARNING)
    cli("train d.csv --epochs 5 --rehearsal 2 -o room.qcp")
    with power_on() as port:
        assert cli(f"flash --model room.qcp --device {port}").status == 0
        mpremote(port, "cp", "main.py", ":main.py", "+", "reset")
        before = next_number_after(port, b"learned")

        result = cli(f"compare d.csv --epochs 2 --json --device {port}").json
        assert result["passed"] and result["device"]["kernel"] == "thumb"
        assert result["digest"] == qceptron.compare("d.csv", epochs=2).digest
        after = next_number_after(port, b"learned")
        assert after > before > 90

        assert cli(f"pull -o learned.qcp --device {port}").status == 0
        pulled = qceptron.load_model("learned.qcp").steps
        assert pulled >= after
    with power_on() as port:
        assert next_number_after(port, b"learned") > pulled
        assert cli(f"predict d.csv --json --device {port}").json["passed"]
        assert next_number_after(port, b"learned") > pulled
        mpremote(port, "ls")


def test_every_native_module_is_used_and_gives_the_hosts_features(power_on):
    with power_on() as port, connect(port, timeout=30) as device:
        assert all(device.self_tests().values())
        plan = qceptron.train(*tones(2, 100), window=32, bands=8, rehearsal=0).plan
        assert not first_wrong_sample(Lockstep(device, plan.model), plan.signals.train)


def test_a_reset_in_mid_run(power_on):
    data = blobs(24, 3, 2)
    with power_on() as port:

        def interrupt_and_reset(done, _):
            if done == 10:
                with serial.Serial(port) as console:
                    console.write(b"\x03")
                    time.sleep(3)
                    console.write(b"\x03import machine; machine.reset()\x04")

        result = qceptron.compare(*data, device=port, epochs=2, progress=interrupt_and_reset)
    assert (
        result.passed
        and result.recoveries
        and result.digest == qceptron.compare(*data, epochs=2).digest
    )


@pytest.mark.parametrize("kernel", ["thumb", "viper"])
def test_a_kernel_equals_portable_and_allocates_nothing(power_on, kernel):
    with power_on() as port:
        mpremote(
            port,
            "cp",
            *(ON_BOARD / f"{n}.py" for n in ("streams", "kernel_checks", "heap_checks")),
            ":",
        )
        with raw_repl(port) as repl:
            repl.run("from kernel_checks import *; from heap_checks import *", PATIENCE)
            shapes = "[SHAPES[n] for n in (3, 9, 12)]"
            script = f"print(compare_models({kernel!r}, 8, {shapes}, FORMATS[1:2]))"
            assert int(repl.run(script, PATIENCE)) > 5
            for shape in (8, 9):
                model = f"model_of(SHAPES[{shape}], kernel={kernel!r})"
                repl.run(f"at_extremes({model}, Random(1))", PATIENCE)
            assert repl.run("print(lock_catches_a_big_int())", PATIENCE).strip() == "True"


OVER = pytest.mark.xfail(strict=True, reason="viper's code is larger than the limit allows")


@pytest.mark.parametrize("kernel", ["thumb", pytest.param("viper", marks=OVER)])
def test_heap_limits(power_on, kernel):
    with power_on() as port, raw_repl(port) as repl:
        core, agent = heap_use.parse(
            "".join(repl.run(s, PATIENCE) for s in heap_use.scripts(None, kernel))
        )
    print(f"{kernel}: {core} bytes for the core, {agent} with the agent")
    assert 4000 < core <= 22 * 1024 and core < agent <= 36 * 1024


def test_the_adc_example_learns_on_real_peripherals(power_on):
    example = (ROOT / "device/examples/learn_from_adc.py").read_text()
    # The emulator's pulled-down pin reads as a pressed button.
    example = example.replace(
        "Pin(first, Pin.IN, Pin.PULL_UP)", "Pin(first, Pin.IN, Pin.PULL_DOWN)"
    )
    with power_on() as port:
        with raw_repl(port) as repl:
            repl.start(example, PATIENCE)
            time.sleep(60)
        model = qceptron.pull(port, timeout=30)
    assert model.steps > 0 and model.predict([0, 0]) == 0
