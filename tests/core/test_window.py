import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qceptron_core.window import Window


@given(
    length=st.sampled_from([2, 3, 32, 101, 4096]), hop=st.integers(1, 40), seed=st.integers(0, 999)
)
def test_window_equals_numpy_within_its_rounding(length, hop, seed):
    window, random = Window(2, length, hop), np.random.default_rng(seed)
    extremes = random.choice([-window.limit, window.limit], length + 2 * hop)
    stream = np.column_stack(
        [extremes, random.integers(-window.limit, window.limit, len(extremes)) >> seed % 16]
    )
    ends = []
    for end, reading in enumerate(stream.tolist(), 1):
        if window.push(reading):
            part = stream[end - length : end]
            mean = part.mean(axis=0)
            exact = [
                mean,
                abs(part - mean).mean(axis=0),
                np.ptp(part, axis=0),
                abs(np.diff(part, axis=0)).mean(axis=0),
            ]
            assert (
                abs(np.reshape(window.features, (2, 4)) - np.transpose(exact)) <= [0.5, 1, 0, 0.5]
            ).all()
            ends.append(end)
    assert ends == [length, length + hop, length + 2 * hop] and window.clipped == 0
