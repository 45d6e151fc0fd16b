"""The CSV of `compare --trace`: a row per step. docs/reference/commands.md describes it."""

import csv
from typing import IO

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.data.places import Files
from qceptron.model.curves import term_names
from qceptron.model.view import schema_of
from qceptron.output_files import csv_text
from qceptron.reference.audit import VERDICTS, Audit
from qceptron_core import UNSURE, Perceptron


class TraceWriter:
    def __init__(self, file: IO[str], model: Perceptron, files: Files) -> None:
        self._writer, self._model, self._schema = csv.writer(file), model, schema_of(model)
        self._steps = 0
        outputs = self._schema.outputs
        units = [f"unit{number + 1}" for number in range(model.settings["hidden"])]
        layers = [(outputs, units or term_names(model))] + [(units, model.features)] * bool(units)
        header = ["step", *files.place_columns, "verdict"]
        header += [f"input:{name}" for name in model.features]
        header += [f"{kind}:{name}" for kind in ("target", "output") for name in model.targets]
        header += [f"{kind}:{name}" for kind in ("net", "float_net") for name in outputs]
        header += [
            f"{kind}:{owner}:{term}"
            for owners, terms in layers
            for owner in owners
            for term in (*terms, "bias")
            for kind in ("integer_update", "update", "float_update", "weight")
        ]
        self._writer.writerow(map(csv_text, header))

    def write(self, data: Dataset, audit: Audit) -> None:
        assert data.targets is not None
        words_per_unit = 2.0 ** self._model.settings["word_frac"]
        # Steps by weights by the four kinds, with each bias moved behind its row's weights.
        weights = np.concatenate(
            [
                np.roll(
                    np.stack([u.fixed * words_per_unit, u.fixed, u.exact, u.weights], 3), -1, 2
                ).reshape(len(data), -1)
                for u in audit.layers.values()
            ],
            axis=1,
        )
        nets = np.concatenate([audit.nets.fixed, audit.nets.exact], axis=1)
        for at, place in enumerate(data.places()):
            self._steps += 1
            cells = [self._steps, *place.cells(), VERDICTS[audit.verdicts[at]]]
            cells += _numbers(audit.inputs.fixed[at, 1:].tolist())
            cells += self._answers(data.targets[at].tolist()) + self._answers(
                audit.answers[at].tolist()
            )
            self._writer.writerow(cells + _numbers(nets[at].tolist() + weights[at].tolist()))

    def _answers(self, values: list[float]) -> list[str]:
        if not self._schema.classes:
            return [repr(value) for value in values]
        pairs = zip(self._schema.classes, map(int, values), strict=True)
        return ["unsure" if index == UNSURE else csv_text(names[index]) for names, index in pairs]


def _numbers(values: list[float]) -> list[str]:
    """Ten digits tell any two 30-bit words apart."""
    return [f"{value + 0.0:.10g}" for value in values]
