import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import qceptron
from qceptron.cli import run
from qceptron.comparison.history import History
from qceptron.comparison.result import Comparison
from qceptron.link.mismatch import Difference, Mismatch
from qceptron.report import boundary

COLUMN, LABEL = "<script>alert(1)</script>$^$", "</script><img src=x onerror=alert(2)>"
AGREES_BUT = "The device's 180 steps agree with the float maths, but the model is no better"
X = np.random.default_rng(0).normal([20, 500], [2, 90], (120, 2)).round(2)
LEAD = (X[:, 0] - 20) / 2 + (X[:, 1] - 500) / 90
TARGETS = {
    "two": np.where(LEAD > 0, LABEL, "b"),
    "three": np.array([LABEL, "b", "c"])[np.digitize(LEAD, [-1, 1])],
    "mixed": np.where(np.abs(LEAD) > 1, LABEL, "b"),
    "real": LEAD**3,
}


def frame(kind: str) -> pd.DataFrame:
    return pd.DataFrame({COLUMN: X[:, 0], "_光": X[:, 1], COLUMN + "y": TARGETS[kind]})


@pytest.fixture(scope="module")
def compared() -> Comparison:
    return qceptron.compare(frame("two"), epochs=3, rule="perceptron")


@pytest.mark.parametrize(
    ("arguments", "kind", "verdict", "heading"),
    [
        ("compare --epochs 2", "three", "Pass", "Confusion matrix"),
        ("compare --epochs 2 --hidden 4 --reject 0.5", "mixed", AGREES_BUT, "Rows and boundary"),
        ("compare --epochs 2", "real", AGREES_BUT, "Residuals"),
        ("check", "two", "Separable", "Rows and boundary"),
        ("check", "mixed", "Not separable", "Rows and boundary"),
        ("check", "real", "Not solvable", "Residuals"),
        ("sweep --epochs 2 --input-bits 8 --weight-bits 6,30", "two", "8-bit inputs", "Score"),
    ],
)
def test_pages_work_offline_and_names_stay_text(
    arguments: str, kind: str, verdict: str, heading: str, tmp_path: Path, visit: Any
) -> None:
    data, report = tmp_path / "rows.csv", tmp_path / "report.html"
    frame(kind).to_csv(data, index=False)
    assert run([*arguments.split(), str(data), "--report", str(report)]) == 0
    page = visit(report)
    text = page.inner_text("body")
    assert text.startswith(verdict) and heading in text and COLUMN in text
    assert page.locator("script").count() == 2 * page.locator("canvas").count()
    assert page.locator("[onerror]").count() == 0
    assert str(tmp_path) not in report.read_text(encoding="utf-8")


def test_the_slider_steps_through_updates(compared: Comparison, tmp_path: Path, visit: Any) -> None:
    qceptron.write_report(compared, report := tmp_path / "report.html")
    page, pictures, labels = visit(report), set(), []
    assert LABEL in page.inner_text(".legend")
    for key in ("Home", "ArrowRight", "End"):
        page.press("input", key)
        pictures.add(page.evaluate("document.querySelector('canvas').toDataURL()"))
        labels.append(page.inner_text("output"))
    assert len(pictures) == 3
    assert labels[0] == "Before the first step" and labels[2].startswith("After step 270 of 270")


def test_the_drawn_boundary_is_the_models(compared: Comparison) -> None:
    drawn = boundary.of_comparison(compared)
    points, last = np.array(drawn["points"]), drawn["frames"][-1]
    ((bias, *weights),) = last["fixed"][0]
    right = np.mean((points[:, :2] @ weights + bias >= 0) == points[:, 2])
    data = compared.plan.train
    assert data.targets is not None
    answers = [compared.model.predict_real(row) != LABEL for row in data.values.tolist()]
    assert right == np.mean(answers == data.targets[:, 0]) > 0.9


def test_a_failure_leads_the_page(compared: Comparison, tmp_path: Path) -> None:
    mismatch = Mismatch(1, 7, Difference("weight 2", 5, 6))
    failed = replace(compared, first_mismatch=mismatch, cost=None, history=History(10))
    failed.history.snapshots += compared.history.snapshots[:1]
    qceptron.write_report(failed, report := tmp_path / "report.html")
    assert re.search("<h1>Fail: .*weight 2", report.read_text(encoding="utf-8"))


def test_a_million_steps_stay_under_5_mb(compared: Comparison, tmp_path: Path) -> None:
    # Noise is the worst case, as no curve can be simplified.
    random, history = np.random.default_rng(0), History(10**6, done=10**6)
    history.verdicts[:] = random.integers(0, 4, 10**6)
    for series in (history.bound_share, history.fixed_loss, history.float_loss):
        series[:] = random.random(10**6)
    for step in range(0, 10**6 + 1, 2000):
        fixed, exact = random.normal(size=(2, 1, 3))
        last = compared.history.snapshots[-1]
        history.snapshots.append(replace(last, step=step, fixed=fixed, float=exact))
    qceptron.write_report(replace(compared, history=history), report := tmp_path / "report.html")
    assert report.stat().st_size < 5e6
    embedded = re.search('application/json">(.*?)</script>', report.read_text(encoding="utf-8"))
    assert embedded and len(json.loads(embedded[1])["frames"]) == 501
