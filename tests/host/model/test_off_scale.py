import numpy as np
import pytest

import qceptron
from support.samples import tones


def blames_units(notes):
    return "other units" in " ".join(notes)


@pytest.mark.parametrize("options", [{}, {"window": 32}, {"lags": 2}])
@pytest.mark.parametrize("factor", [1e-3, 1, 1e3])
def test_other_units_are_named_as_the_cause(options, factor):
    values, labels = tones(each=200)
    other = values[::-1] * factor, labels[::-1]
    result = qceptron.train(values, labels, test=other, epochs=1, **options)
    for notes in (result.plan.notes, qceptron.predict(result.model, *other).notes):
        assert blames_units(notes) == (factor != 1)
        assert "--range" not in " ".join(notes)


def test_only_the_axis_in_other_units_is_named_and_not_for_a_few_far_rows():
    values, labels = tones(each=200)
    model = qceptron.train(values / 1000, labels, window=32, epochs=1).model
    assert "scale in 'x2'." in qceptron.predict(model, values * [1e-3, 1]).notes[-1]
    knock = np.where(np.arange(len(values)) < 40, 1, 1e-3)[:, None]
    assert not blames_units(qceptron.predict(model, values * knock).notes)
