"""What a page says of a result is what the JSON says, with nothing that matters left out."""

import re

import numpy as np
import pytest

import qceptron
from support.commands import ROOM

pytestmark = pytest.mark.usefixtures("undrawn")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 3))
NOISE = RANDOM.normal(size=120)
VALUES = X @ [1, -2, 0.5] + 0.1 * NOISE


def test_a_poor_model_gets_no_plain_pass(show):
    page = show(qceptron.compare(X, VALUES, epochs=2))
    assert page.inner_text("header.good h1").startswith("Pass")
    diverged = qceptron.compare(X, VALUES, epochs=2, rate=3)
    assert diverged.passed
    headline = show(diverged).inner_text("header.doubtful h1")
    assert re.match("The device's .* agree .*, but training diverged", headline)
    useless = qceptron.sweep(X, NOISE, input_bits=8, weight_bits=30, epochs=2, tolerance=0.5)
    assert "but the model is no better than" in show(useless).inner_text("header.doubtful h1")


def cells(page, title):
    table = page.locator(f"section:has(h2:text('{title}')) table")
    return [row.locator("td").all_inner_texts() for row in table.locator("tr").all()[1:]]


def assert_says(page, *phrases):
    text = page.inner_text("body")
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize("regress", [False, True])
def test_the_figures_of_compare(regress, show):
    data, options = ((X, VALUES), {}) if regress else ((ROOM,), {"reject": 2})
    result = qceptron.compare(*data, epochs=2, weight_bits=12, **options)
    page, facts = show(result), result.to_json()
    score, cost = facts["score"], facts["cost"]
    style = ".4f" if regress else ".1%"
    assert_says(
        page,
        f"{facts['steps']} steps agree",
        f"{score['fixed']:{style}} fixed, {score['float']:{style}} float, ",
        f"on {score['rows']} unseen rows",
        f"interval {score['interval'][0]:{style}} to {score['interval'][1]:{style}}",
        "Updates: {within_bound} within their rounding bound, {explained} explained by a near "
        "tie or saturation, {unexplained} unexplained".format(**facts["updates"]),
        f"{cost['agreement']:.1%} of the fixed and float",
        *facts["notes"],
    )
    counts = re.search(r"(\d+) inputs? clipped, (\d+) values? sat.*, (\d+) up", page.content())
    assert counts.groups() == tuple(str(cost[n]) for n in ("clipped", "saturated", "lost_updates"))
    if regress:
        assert_says(page, "RMSE {rmse:.4g}, largest error {max_error:.4g}".format(**score))
        return
    assert score["coverage"] < 1
    recalls = (f"{name} {share:.1%}" for name, share in score["recall"].items())
    assert_says(page, f"Coverage {score['coverage']:.1%}", f"{score['baseline']:.1%}", *recalls)
    matrix = np.array(cells(page, "Confusion"), int)
    assert matrix.sum() == score["rows"]
    assert matrix.trace() / matrix[:, :2].sum() == score["fixed"]
    assert (matrix.diagonal() / matrix.sum(axis=1)).tolist() == list(score["recall"].values())


def test_the_figures_of_check(show):
    def checked(y):
        result = qceptron.check(X, y)
        return show(result), result.to_json()

    def column(page, at):
        return [float(text) for text in page.locator(f"td:nth-child({at})").all_inner_texts()]

    page, facts = checked(X[:, 0] > X[:, 1])
    assert_says(
        page,
        f"all {facts['rows']['used']} rows",
        f"margin is {facts['margin']:.4g} ",
        f"at most {facts['mistake_bound']:,} mistakes",
        "{input_bits}-bit inputs with {input_frac} fraction bits".format(**facts["format"]),
    )
    assert column(page, 2) == [*facts["biases"], *facts["weights"][0]]

    page, facts = checked(NOISE > 0)
    assert column(page, 3) == [witness["row"] for witness in facts["witnesses"]]
    assert column(page, 4) == pytest.approx([one["share"] for one in facts["witnesses"]], rel=1e-3)

    errors = "RMSE of {rmse:.4g}; the largest error is {max_error:.4g}, in row {worst_row}."
    for y, solvable in ((VALUES, False), (X @ [1, -2, 0.5], True)):
        page, facts = checked(y)
        assert facts["solvable"] is solvable
        assert_says(page, errors.format(**facts))
        assert column(page, 2) == [facts["bias"], *facts["weights"]]


def test_the_figures_of_sweep(show):
    result = qceptron.sweep(ROOM, input_bits=(3, 8), weight_bits=(6, 16), epochs=2, reject=2)
    page, facts = show(result), result.to_json()
    scored = "{score:.1%} (coverage {coverage:.1%})"
    assert page.inner_text("h1").startswith(
        f"{{input_bits}}-bit inputs and {{weight_bits}}-bit weights are enough: accuracy {scored}, "
        f"against the float model's {facts['score']['float']:.1%} (cov".format(**facts["narrowest"])
    )
    assert page.inner_text(".marked").startswith(scored.format(**facts["narrowest"]))
    for title, form in (
        ("Score", scored),
        ("Updates lost", "{lost_updates:,}"),
        ("Clipped", "{clipped:,}"),
        ("Saturated", "{saturated:,}"),
    ):
        shown = [text.removesuffix(" ✓") for row in cells(page, title) for text in row]
        assert shown == [form.format(**one) for one in facts["formats"]]
