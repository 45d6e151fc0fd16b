"""Each kernel gives the portable one's results, and native code that is wrong is not used."""

import subprocess

import pytest

from qceptron.translate.bundle import Target, files_for, write_bundle
from qceptron_core.files.crc import CRC_START, crc24
from support.interpreters import UNIX, run_on, run_on_cortex_m3, unix_target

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
        ("kernels", "= (-536870911)", "= 536870911", "logistic lms general_pa general_logistic"),
        ("kernels", ">> 12)", ">> 11)", "logistic general_logistic"),
        ("kernels", "23637", "23000", "logistic general_logistic"),
        ("kernels", ">> 8) * 4))", ">> 8) * 4 + 4))", "logistic lms general_pa general_logistic"),
        ("general", "65536", "6553", "general_pa"),
        ("extras", "1048575", "1048574", "basics"),
        ("extras", "(16 - ", "(15 - ", "units"),
        ("extras", "& 127", "& 63", "frames"),
        ("windows", "(-536870912)", "(-536870911)", "lags"),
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


def test_the_crc_is_openpgps():
    assert crc24(CRC_START, b"123456789", 9) == 0x21CF02


@pytest.mark.parametrize(("release", "is_tried"), [((1, 25, 0), False), ((1, 26, 0), True)])
def test_viper_source_is_not_run_where_that_crashes(release, is_tried):
    guard = files_for(Target(architecture="xtensawin"))["qceptron_core/windows.py"].splitlines()[1]
    condition = guard.decode().removeprefix("assert ").replace("sys.implementation.version", "v")
    assert eval(condition, {"v": release}) == is_tried
