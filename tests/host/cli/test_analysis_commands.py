import json
import subprocess
import sys
from pathlib import Path

import pytest

from qceptron.cli import run

EXAMPLES = Path(__file__).parents[3] / "examples"
AND, XOR, ROOM = (str(EXAMPLES / f"{name}.csv") for name in ("and", "xor", "room"))
Capture = pytest.CaptureFixture[str]


def output(capsys: Capture, *arguments: str) -> str:
    assert run(list(arguments)) == 0
    return capsys.readouterr().out


def test_check_exits_0_for_either_answer(capsys: Capture) -> None:
    facts = json.loads(output(capsys, "check", AND, "--json"))
    assert facts["separable"] is True and facts["margin"] == pytest.approx(0.7071, rel=1e-3)
    assert json.loads(output(capsys, "check", AND, "--no-bias", "--json"))["separable"] is False
    text = output(capsys, "check", XOR)
    assert text.startswith("Not separable") and "rows 2, 3, 4, 5" in text and "--hidden" in text


def test_check_of_real_targets(capsys: Capture) -> None:
    facts = json.loads(output(capsys, "check", XOR, "--task", "regress", "--json"))
    assert facts["solvable"] is False
    assert "1 in row 3" in output(capsys, "check", XOR, "--activation", "tanh")


def test_the_options_from_sweep_repeat_its_score_in_train(capsys: Capture) -> None:
    common = [ROOM, "--epochs", "2", "--json"]
    swept = json.loads(output(capsys, "sweep", *common, "--input-bits", "3,8"))
    trained = json.loads(output(capsys, "train", *common, *swept["options"].split()))
    assert trained["score"]["fixed"] == swept["score"]["fixed"] >= swept["score"]["float"] - 0.01
    assert swept["options"] in output(capsys, "sweep", *common[:-1], "--input-bits", "3,8")


def test_demo_of_a_file(capsys: Capture) -> None:
    arguments = ["demo", AND, "--init", "0.3,-0.1", "--offset", "0.2", "--rate", "0.1"]
    text = output(capsys, *arguments)
    assert "converged in epoch 5 at (0.1, 0.1)" in text and "x2 = -x1 + 2" in text
    (lesson,) = json.loads(output(capsys, *arguments, "--json"))["lessons"]
    assert text.count("  tie\n") == sum(step["tie"] for step in lesson["steps"]) == 5
    text = output(capsys, "demo", XOR)
    assert "never converges" in text and "rows 2, 3, 4, 5" in text and "4 of 4 rows" in text


def test_demo_keeps_a_column_that_looks_like_an_id(tmp_path: Path, capsys: Capture) -> None:
    (path := tmp_path / "marks.csv").write_text("id,hours,pass\n1,0,no\n2,1,no\n3,5,yes\n")
    (lesson,) = json.loads(output(capsys, "demo", str(path), "--json"))["lessons"]
    assert lesson["features"] == ["id", "hours"] and lesson["converged"]


@pytest.mark.parametrize("command", ["compare", "check", "sweep"])
def test_a_report_never_replaces_the_data(command: str, tmp_path: Path, capsys: Capture) -> None:
    (path := tmp_path / "rows.csv").write_text(text := Path(AND).read_text())
    assert run([command, str(path), "--report", str(path), "--json"]) == 2
    assert "an input" in json.loads(capsys.readouterr().out)["error"]
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["sweep", AND, "--input-bits", "4-8"], "commas"), (["demo", "--rate", "2"], "demo FILE")],
)
def test_bad_usage(arguments: list[str], message: str, capsys: Capture) -> None:
    assert run(arguments) == 2
    assert message in capsys.readouterr().err


def test_help_imports_nothing_heavy() -> None:
    script = (
        "import sys; from qceptron.cli import run; run(['--help']); run(['sweep', '--help']); "
        "print(sorted({'numpy', 'scipy', 'matplotlib', 'jinja2'} & set(sys.modules)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "--tolerance" in printed and printed.endswith("[]\n")
