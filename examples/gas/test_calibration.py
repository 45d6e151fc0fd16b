import os

import qceptron


def test_the_board_learns_the_calibration():
    result = qceptron.compare(
        "calibration.csv",
        device=os.environ.get("BOARD", "sim"),
        min_score=0.99,
        max_error=0.05,  # in log10(ppm), so about 12%
    )
    assert result.passed, result.failures
