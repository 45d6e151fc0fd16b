"""What the reference needs to know of a model before it starts, as real numbers."""

from dataclasses import dataclass, replace

import numpy as np

from qceptron.data.dataset import Dataset, Floats
from qceptron.design import Design
from qceptron.reference.rules import Rule
from qceptron.view import Columns, columns_of, rate_in, words_of
from qceptron_core import Perceptron, layout


@dataclass(frozen=True)
class Setup:
    rule: Rule
    inputs: Columns
    targets: Columns
    outputs: int
    # 1 where an output weight learns, bias first; 0 where it is masked or fixed.
    learns: Floats
    trains_bias: bool
    reject: float | None
    # The rate that was asked for over the one that the model holds, unless rounding explains it.
    rate_correction: float

    def scaled(self, data: Dataset) -> Floats:
        """Unrounded scaled inputs, after a first column for the bias."""
        return with_bias(self.inputs.scale(self.inputs.readings(data.values)))

    def wanted(self, data: Dataset) -> Floats:
        """What each output should be."""
        assert data.targets is not None
        if self.rule.regresses:
            return self.targets.scale(self.targets.readings(data.targets))
        if self.rule.independent:
            return data.targets
        return np.asarray(data.targets == np.arange(self.outputs), dtype=np.float64)

    def energy(self, inputs: Floats) -> Floats:
        learning = inputs if self.trains_bias else inputs[:, 1:]
        return np.asarray(np.einsum("sn,sn->s", learning, learning)[:, None])


def with_bias(inputs: Floats) -> Floats:
    return np.concatenate([np.ones((len(inputs), 1)), inputs], axis=1)


def setup_for(model: Perceptron, design: Design | None) -> Setup:
    """With a design, the scaling and rate are those asked for, so a model that lost them fails."""
    settings, words = model.settings, words_of(model)
    net_step = 2.0 ** -int(settings["score_frac"])
    # The smallest margin there is stands for "a net input of 0 is a mistake".
    strict = words[layout.MARGIN] == 1 and settings["rule"] != "pa"
    rule = Rule(
        settings["rule"],
        settings["activation"],
        bool(settings["independent"]),
        margin=0.0 if strict else float(words[layout.MARGIN]) * net_step,
        strict=bool(strict),
        damping=float(words[layout.DAMPING]) * 2.0 ** -settings.get("energy_frac", 0),
    )
    count, outputs = len(model.features), settings["outputs"]
    learns = np.ones((outputs, (settings["hidden"] or count) + 1))
    learns[:, 0] = settings["bias"]
    if model.mask:
        learns[:, 1:] = np.frombuffer(model.mask, dtype=np.uint8).reshape(outputs, count) > 0

    columns, correction = columns_of(model), 1.0
    if design:
        fracs = [settings["input_frac"]] * count + [settings["target_frac"]] * outputs
        asked = zip(design.columns, fracs, strict=False)
        columns = replace(
            columns,
            centre=np.array([float(column.centre) for column in design.columns]),
            factor=np.array([how.multiplier * 2.0 ** -(how.shift + frac) for how, frac in asked]),
        )
        correction = design.schedule.rate / float(rate_in(model, words))
        if abs(correction - 1) <= 0.5001 / words[layout.RATE]:
            correction = 1.0
    reject = float(words[layout.REJECT] - 1) * net_step if words[layout.REJECT] else None
    return Setup(
        rule,
        columns[:count],
        columns[count:],
        outputs,
        learns,
        settings["bias"],
        reject,
        correction,
    )
