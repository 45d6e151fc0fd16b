"""A blueprint as the real numbers that the reference works with."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.dataset import Dataset
from qceptron.model.curves import shares_of
from qceptron.model.precision import Format
from qceptron.model.view import Columns, words_of
from qceptron.reference.blueprint import HEADER, Blueprint
from qceptron.reference.rules import Rule, rule_named
from qceptron_core import Perceptron


@dataclass(frozen=True)
class RealTerms:
    blueprint: Blueprint
    format: Format
    rule: Rule
    inputs: Columns
    targets: Columns
    # 1 where an output weight learns, bias first; 0 where it is masked or fixed.
    learns: Floats
    reject: float | None

    def scaled(self, data: Dataset) -> Floats:
        """Unrounded scaled inputs, after a first column for the bias."""
        return with_bias(self.inputs.scale(self.inputs.readings(data.values)))

    def bent(self, scaled: Floats) -> Floats:
        """What the weights multiply in place of those: the knots' shares, if there are curves."""
        if "knots" not in self.blueprint.spans:
            return scaled
        step = self.format.input_step
        knots, limit = self.blueprint.spans["knots"] * step, self.format.input_limit * step
        return with_bias(shares_of(scaled[:, 1:], knots, limit))

    def wanted(self, data: Dataset) -> Floats:
        """What each output should be."""
        assert data.targets is not None
        if self.rule.regresses:
            return self.targets.scale(self.targets.readings(data.targets))
        if self.rule.independent:
            return data.targets
        return np.asarray(data.targets == np.arange(len(self.learns)), dtype=np.float64)

    def energy(self, inputs: Floats) -> Floats:
        learning = inputs if self.blueprint.shape["bias"] else inputs[:, 1:]
        return np.asarray(np.einsum("sn,sn->s", learning, learning)[:, None])


def with_bias(inputs: Floats) -> Floats:
    return np.concatenate([np.ones((len(inputs), 1)), inputs], axis=1)


def terms_of(blueprint: Blueprint) -> RealTerms:
    shape, header, form = blueprint.shape, blueprint.header, blueprint.format
    kind = rule_named(shape["rule"])
    # The smallest margin there is stands for "a net input of 0 is a mistake".
    strict = header["margin"] == 1 and kind.mistake_driven
    rule = kind(
        shape["activation"],
        bool(shape["independent"]),
        margin=0.0 if strict else header["margin"] * form.last.step,
        strict=strict,
        damping=header["damping"] * form.energy_step,
    )
    learns = np.ones(blueprint.spans["weights"].shape)
    learns[:, 0] = shape["bias"]
    if blueprint.mask is not None:
        learns[:, 1:] = blueprint.mask > 0
    count = shape["inputs"]
    columns = Columns.of(
        blueprint.spans["table"], blueprint.units, count, form.input_step, form.target_step
    )
    reject = (header["reject"] - 1) * form.last.step if header["reject"] else None
    return RealTerms(blueprint, form, rule, columns[:count], columns[count:], learns, reject)


def first_departure(model: Perceptron, blueprint: Blueprint) -> tuple[str, str] | None:
    """The first thing in which a model that has not yet been run is wrong, and how."""
    words, form = words_of(model), blueprint.format
    settings = blueprint.shape | {"score_frac": -np.log2(form.last.step)}
    settings["target_frac"] = -np.log2(form.target_step)
    pairs = {name: (model.settings[name], value) for name, value in settings.items()}
    pairs |= {name: (words[at], blueprint.header[name]) for at, name in enumerate(HEADER)}
    for name, wanted in blueprint.spans.items():
        pairs[name] = words[slice(*model.spans.get(name, (0, 0)))], wanted.ravel()
    pairs["scaling"] = pairs.pop("table")
    pairs["mask"] = list(model.mask), [] if blueprint.mask is None else blueprint.mask.ravel()
    pairs["memory"] = model.memory, blueprint.memory
    for name, pair in pairs.items():
        if not np.array_equal(*pair):
            stage = "starting " + name.replace("_", " ")
            both = zip_longest(*map(np.ravel, pair), fillvalue="nothing")
            got, due = next((a, b) for a, b in both if a != b)
            return stage, f"in the model's integers, the {stage} has {got}, not {due}"
    return None
