"""The plot of a classifier of two inputs, and its slider."""

import pytest

import qceptron
from qceptron.report import boundary

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.mark.parametrize("rows", ["1,1,a\n2,2,b\n3,3,b\n", "0,0,a\n1,0,a\n1,1,b\n"])
def test_without_a_bias_only_lines_through_the_origin_are_ruled_out(rows, cli, tmp_path):
    (path := tmp_path / "rows.csv").write_text("p,q,y\n" + rows)
    assert qceptron.check(path).separable
    text = cli("check rows.csv --no-bias").out
    assert "No plane through the origin can" in text and "check without --no-bias" in text
    caption = boundary.of_check(qceptron.check(path, bias=False))["caption"]
    assert caption.startswith("No line through the origin")
