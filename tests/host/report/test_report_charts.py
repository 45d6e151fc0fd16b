"""What the charts and tables show, on screen and in print."""

from functools import partial

import numpy as np
import pytest

import qceptron
from qceptron.report.ticks import ticks

pytestmark = pytest.mark.usefixtures("undrawn")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 3))
VALUES = X @ [1, -2, 0.5] + 0.1 * RANDOM.normal(size=120)


@pytest.mark.parametrize("centre", [0, -0.3, 101_325, 1.7e9])
@pytest.mark.parametrize("reach", [0.004, 0.35, 2.2, 3.1, 6e5])
def test_ticks_read_true_and_are_evenly_spaced(centre, reach):
    labels = ticks(centre - reach, centre + reach)
    read = [float(text) for text in labels.values()]
    assert len(read) >= 2 and read == pytest.approx([*labels], abs=reach / 1000, rel=0)
    assert np.diff(read) == pytest.approx(read[1] - read[0], rel=1e-3)
    assert len("".join(labels.values())) <= 45


def test_residuals_near_one_atmosphere_have_true_ticks(undrawn, tmp_path):
    qceptron.check(X, 101_325 + VALUES / 5, report=tmp_path / "report.html")
    axes = undrawn["Residuals of y"]
    read = [float(label.get_text()) for label in axes.get_xticklabels()]
    assert read == axes.get_xticks().tolist() and len(set(np.diff(read))) == 1


CALLS = pytest.mark.parametrize(
    "call", [qceptron.check, partial(qceptron.compare, epochs=2)], ids=["check", "compare"]
)


@CALLS
def test_targets_without_a_chart_are_named(call, show):
    page = show(call(X, np.outer(VALUES, np.arange(1, 7))))
    assert page.locator("h2:text('Residuals')").count() == 4
    assert page.inner_text("main").count("The other targets have no chart: 'y5', 'y6'.") == 1


def test_every_target_has_a_confusion_matrix(show):
    page = show(qceptron.compare(X, np.c_[X > 0, X > 1], epochs=1))
    assert page.locator("h2:text('Confusion')").count() == 6


@CALLS
def test_a_glitch_is_left_off_the_residuals(call, show, undrawn):
    page = show(call(X, np.where(np.arange(120) == 16, 65535, VALUES)))
    assert undrawn["Residuals of y"].get_xlim()[1] < 10
    assert "Off the plot, taken for glitches: row 17." in page.inner_text("main")


def overflow(page):
    return page.evaluate(
        "Math.max(...[...document.querySelectorAll('.scrolls')]"
        ".map(box => box.scrollWidth - box.clientWidth))"
    )


@pytest.mark.parametrize(("classes", "screen"), [(3, 360), (10, 360), (40, 1100)])
def test_long_class_names_fit_on_screen_and_in_print(classes, screen, show):
    names = [f"walking_upstairs_with_a_heavy_bag_{at}" for at in range(classes)]
    page = show(qceptron.compare(X, np.resize(names, 120), epochs=1, holdout=0))
    page.set_viewport_size({"width": screen, "height": 740})
    assert overflow(page) == 0
    rows, heads = (page.locator(f".heat [scope={of}]").all_inner_texts() for of in ("row", "col"))
    assert sorted(row.partition(": ")[2] for row in rows) == sorted(names)
    assert [row.partition(": ")[0] for row in rows] == heads

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 740})  # A4, less its margins
    assert overflow(page) == 0
    breaks = "sections => sections.map(section => getComputedStyle(section).breakInside)"
    assert set(page.eval_on_selector_all("section", breaks)) == {"avoid"}


def test_a_float_run_that_diverges_does_not_flatten_the_fixed_one(show, undrawn):
    result = qceptron.compare(X, VALUES, epochs=1, rate=1.5)
    assert "The float values run off the plot." in show(result).inner_text("main")
    peak = max(np.abs(shot.fixed).max() for shot in result.history.snapshots)
    assert undrawn["Weights"].get_ylim()[1] <= 5 * peak
    assert undrawn["Residuals of y"].get_ylim()[1] <= 5 * result.score.max_error
    assert undrawn["Learning curves"].get_yscale() == "log"
