import os

import qceptron


def test_the_board_learns_the_calibration():
    result = qceptron.compare(
        "gas.csv",
        device=os.environ.get("BOARD", "sim"),
        curves="auto",
        max_error=100,  # in ppm
    )
    assert result.passed, result.failures
