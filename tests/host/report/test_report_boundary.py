"""The plot of a classifier of two inputs, and its slider."""

import base64
import io
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.image import imread

import qceptron
from qceptron.report import boundary
from support.commands import ROOT

pytestmark = pytest.mark.usefixtures("undrawn")

BLUE, ORANGE, INK = [11, 98, 164], [217, 116, 0], [28, 37, 48]
X = np.random.default_rng(0).normal([20, 500], [2, 90], (120, 2)).round(2)
Y = (X[:, 0] - 20) / 2 + (X[:, 1] - 500) / 90 > 0


@pytest.fixture(scope="module")
def compared():
    return qceptron.compare(X, Y, epochs=2, rule="perceptron")


def picture(page):
    return page.evaluate("document.querySelector('canvas').toDataURL()")


def colour_at(page, x, y):
    """On the plot, which spans 0 to 1."""
    image = imread(io.BytesIO(base64.b64decode(picture(page).partition(",")[2])))
    return np.rint(255 * image[int(20 + (1 - y) * 600), int(130 + x * 810), :3]).tolist()


@pytest.mark.parametrize("rows", ["1,1,a\n2,2,b\n3,3,b\n", "0,0,a\n1,0,a\n1,1,b\n"])
def test_without_a_bias_only_lines_through_the_origin_are_ruled_out(rows, cli, tmp_path):
    (path := tmp_path / "rows.csv").write_text("p,q,y\n" + rows)
    assert qceptron.check(path).separable
    text = cli("check rows.csv --no-bias").out
    assert "No plane through the origin can" in text and "check without --no-bias" in text
    caption = boundary.of_check(qceptron.check(path, bias=False))["caption"]
    assert caption.startswith("No line through the origin")


def test_xor_shows_its_diagonals_and_their_common_point(show):
    page = show(qceptron.check(ROOT / "examples/xor.csv"))
    assert "The cross at (0.5, 0.5)" in page.inner_text("#boundary")
    assert colour_at(page, 0.3, 0.3) == colour_at(page, 0.7, 0.7) == BLUE
    assert colour_at(page, 0.3, 0.7) == colour_at(page, 0.7, 0.3) == ORANGE
    assert colour_at(page, 0.5, 0.5) == INK


def test_a_row_among_three_of_the_other_class_is_the_common_point():
    result = qceptron.check(np.array([[0, 0], [9, 1], [2, 7], [3, 2]]), ["a", "a", "a", "b"])
    (frame,) = boundary.of_check(result)["frames"]
    triangle, (inner,) = frame["hulls"]
    assert len(triangle) == 3 and frame["common"] == inner[:2]


def test_the_buttons_step_and_the_slider_agrees_with_the_picture_after_back(compared, show):
    page = show(compared)

    def state():
        return page.input_value("input"), page.inner_text("output"), picture(page)

    seen = [state()]
    for button in ("Previous", "Previous", "Next"):
        page.click(f"button:text('{button}')")
        seen.append(state())
    assert seen[3] == seen[1] and [int(seen[0][0]) - int(one[0]) for one in seen] == [0, 1, 2, 1]
    page.goto("about:blank")
    page.go_back()
    assert state() in seen


def test_the_caption_says_whether_the_row_was_answered_wrongly(compared):
    frames = boundary.of_comparison(compared)["frames"]
    # The perceptron rule moves the boundary after a wrong answer, and after no other.
    moved = [after["fixed"] != before["fixed"] for before, after in pairwise(frames)]
    assert [("wrongly" in frame["label"]) for frame in frames[1:]] == moved
    assert any(moved) and "correctly" in frames[1 + moved.index(False)]["label"]


def test_the_ringed_row_is_drawn_though_others_are_not(compared, show, monkeypatch):
    monkeypatch.setattr(boundary, "_POINTS", 0)
    ((x, y, label),) = boundary.of_comparison(compared)["frames"][-1]["ringed"]
    assert colour_at(show(compared), x, y) == [BLUE, ORANGE][label]


def test_a_glitch_does_not_flatten_the_plot(show):
    spoiled = X.copy()
    spoiled[16, 1] = 65535
    checked, compared = (
        qceptron.check(spoiled, Y),
        qceptron.compare(spoiled, Y, holdout=0, epochs=1),
    )
    for drawn in (boundary.of_check(checked), boundary.of_comparison(compared)):
        *near, (x, y, label) = sorted(drawn["points"], key=lambda point: point[1])
        assert y > 1 and near[-1][1] - near[0][1] > 0.75
        assert "Far off the plot, and drawn as a square on its edge: row 17." in drawn["caption"]
    assert colour_at(show(compared), x, 1.005) == [BLUE, ORANGE][label]


def test_a_rare_class_that_lies_far_out_stays_on_the_plot():
    is_event = np.arange(120) < 5
    drawn = boundary.of_check(qceptron.check(X + np.outer(is_event, [0, 50_000]), is_event))
    assert max(y for _, y, _ in drawn["points"]) < 1 and "off the plot" not in drawn["caption"]
