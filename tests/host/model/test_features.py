from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qceptron.model.events import events_in
from qceptron.model.features import features_of
from qceptron.model.framing import Axis, Framing, Trigger
from qceptron.reference import features as reference
from qceptron.reference.shape import events_of
from qceptron_core.signals.band_tables import most_bands
from qceptron_core.signals.combs import comb_words


def hard_signals(count, size, seed):
    random, time = np.random.default_rng(seed), np.arange(count)
    signals = [
        random.integers(-size, size + 1, count),
        random.choice([-size, size], count),
        size * np.sin(time * random.uniform(0, np.pi)),
        size * np.sign(np.sin(time * random.uniform(0, 0.1))),
        size * (-1) ** time,
        np.where(random.random(count) < 4 / count, size, -size),
        np.full(count, size),
    ]
    return np.rint(np.column_stack(signals))


def framing_for(values, length, hop, bands, **axis):
    return Framing(tuple(Axis(f"a{n}", **axis) for n in range(values.shape[1])), length, hop, bands)


@pytest.mark.parametrize("length", [3, 4, 8, 33, 128, 1000, 4096])
@pytest.mark.parametrize("size", [1, 100, 32767, 2**29])
def test_every_feature_is_within_its_bound(length, size):
    values = hard_signals(3 * length, min(size, 2**28 // length), seed=length)
    ends = np.arange(length - 1, len(values), length // 2)
    for bands in {1, min(16, most_bands(length))}:
        framing = framing_for(values, length, 1, bands)
        features = features_of(framing, framing.readings(values), ends)
        assert reference.within_bounds(framing, values, ends, features).all()


def test_the_bound_notices_a_band_whose_amplitude_is_two_percent_out():
    values, ends = hard_signals(128, 3000, seed=0)[:, :2], np.array([127])
    framing = framing_for(values, 128, 1, 16)
    features = features_of(framing, framing.readings(values), ends)
    assert not reference.within_bounds(framing, values, ends, features + 15).any()


@given(
    length=st.integers(3, 40),
    hop=st.integers(1, 50),
    bands=st.sampled_from([None, 0, 1, 2]),
    size=st.sampled_from([3, 2**20, 2**30]),
    shift=st.integers(0, 1),
)
def test_the_host_gets_what_push_gives(length, hop, bands, size, shift):
    values = hard_signals(length + 60, size, seed=hop)[:, :3] / 4
    scaling = {"centre": -77, "shift": shift} if bands is not None else {}
    framing = framing_for(values, length, hop, bands, unit=0.25, **scaling)
    window = framing.build()
    pushed = {at: list(window.features) for at, row in enumerate(values) if window.push_real(row)}
    ends = np.array(list(pushed))
    features = features_of(framing, framing.readings(values), ends)
    assert features.tolist() == list(pushed.values())
    assert reference.within_bounds(framing, values, ends, features).all()


@pytest.mark.parametrize("length", [8, 31, 128, 129, 1000, 4096, 16_383])
@pytest.mark.parametrize("size", [1, 32767, 2**29])
def test_shape_and_slices_never_wrap(length, size):
    values = hard_signals(2 * length, min(size, 2**28 // length), seed=length)
    ends = np.arange(length - 1, len(values), length // 2)
    framing = replace(framing_for(values, length, 1, 2 * (length > 16)), combs=tuple(range(21)))
    for slices in (2, 3, 4)[2 * (length > 4096) :] if framing.bands else (1,):
        sliced = replace(framing, slices=slices)
        features = features_of(sliced, sliced.readings(values), ends)
        assert reference.within_bounds(sliced, values, ends, features).all()
    features[:, -1] += 1
    assert not reference.within_bounds(sliced, values, ends, features)[:, -1].any()


@given(
    length=st.integers(16, 40),
    timing=st.tuples(st.integers(1, 4), st.integers(1, 15), st.integers(1, 9)),
    seed=st.integers(0, 999),
)
def test_the_host_and_numpy_get_the_events_that_push_gives(length, timing, seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 99, (300, 2)) * np.repeat(random.random((30, 1)) < 0.5, 10, axis=0)
    values[-20:] = 0
    trigger = Trigger((30, 60), *timing)
    framing = replace(framing_for(values, length, length, 2), combs=(3, 8), trigger=trigger)
    window, readings = framing.build(), framing.readings(values)
    pushed = {at: list(window.features) for at, row in enumerate(readings) if window.push(row)}
    ends, ages = events_in(framing.build(), readings, np.array([0]))
    features = features_of(framing, readings, ends, ages)
    assert dict(zip(ends, features.tolist(), strict=True)) == pushed
    assert events_of(readings, trigger, length) == list(zip(ends, ages, strict=True))
    assert reference.within_bounds(framing, values, ends, features, ages).all()


def test_a_combs_number_always_means_the_same():
    """Model files hold only the numbers."""
    assert comb_words(999, 3, 128) == [1, 18, 12, 15, 15, 0, 110, -224, 1]
