"""`check`: can a simple perceptron fit these rows at all?"""

from dataclasses import dataclass, field, replace
from typing import Any

from qceptron.analysis.fitting import Fit, Fitter, within_reach
from qceptron.analysis.separation import Separation, Separator
from qceptron.data.dataset import Dataset
from qceptron.data.load import Source
from qceptron.errors import InputError
from qceptron.learning.new_framing import ranges_of_features
from qceptron.learning.new_model import check_magnitudes, design
from qceptron.learning.options import Options, sort_keywords
from qceptron.learning.schedule import Course
from qceptron.learning.signals import as_recordings, require_every_class, signals_of
from qceptron.learning.vetting import training_rows
from qceptron.model.sensing import sensing_of
from qceptron_core import Perceptron
from qceptron_core.building.settings import ACTIVATIONS


@dataclass(frozen=True)
class Check:
    """What `check` returns.

    Attributes:
        data: the Dataset that was judged.
        separations: for classes, a Separation for each target.
        against_the_rest: with over two classes, a Separation of each from all the others.
        fits: for values, a Fit for each target.
        other_fits: a Fit through each other activation that can reach the targets.
        input_format: the bits and fraction bits that the inputs were rounded to.
        notes: what was noticed in the data.
    """

    data: Dataset
    bias: bool
    separations: tuple[Separation, ...] = ()
    fits: tuple[Fit, ...] = ()
    against_the_rest: tuple[Separation, ...] = ()
    other_fits: tuple[Fit, ...] = ()
    input_format: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    # The keywords that `check` was called with.
    request: dict[str, Any] = field(default_factory=dict)

    @property
    def separable(self) -> bool | None:
        """Whether some weights get every row right. None for values, or if it is undecided."""
        answers = {one.separable for one in self.separations}
        return False if False in answers else True if answers == {True} else None

    @property
    def margin(self) -> float | None:
        """The smallest geometric margin of any target, or None."""
        margins = [one.margin for one in self.separations if one.margin is not None]
        return min(margins) if margins and self.separable else None

    @property
    def solvable(self) -> bool | None:
        """Whether some weights give every value. None for classes."""
        return all(fit.solvable for fit in self.fits) if self.fits else None

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints. The first target that fails is also at its top."""
        schema = self.data.schema
        facts: dict[str, Any] = {
            "rows": {"used": len(self.data), "skipped": self.data.skipped},
            "features": list(schema.features),
            "targets": list(schema.targets),
            "task": schema.task,
            "through_origin": not self.bias,
            "notes": list(self.notes),
        }
        if self.fits:
            facts["each_target"] = [fit.to_json() for fit in self.fits]
            facts["other_activations"] = [fit.to_json() for fit in self.other_fits]
            return min(self.fits, key=lambda fit: fit.solvable).to_json() | facts
        bits, frac = self.input_format or (None, None)
        first = min(self.separations, key=lambda one: bool(one.separable))
        facts |= {
            "separable": self.separable,
            "margin": self.margin,
            "classes": [name for classes in schema.classes for name in classes],
            "format": {"input_bits": bits, "input_frac": frac},
            "each_target": [one.to_json() for one in self.separations],
            "against_the_rest": [one.to_json() for one in self.against_the_rest],
        }
        return first.to_json() | facts


def check_source(source: Source, options: dict[str, Any]) -> Check:
    selection, chosen = sort_keywords(options, "check")
    if chosen.activation not in (None, "linear") and selection.task is None:
        selection = replace(selection, task="regress")
    rows = training_rows(source, selection, chosen)
    if chosen.takes_raw:
        sensing_of(rows, selection)  # refuses mixed rates
        signals = signals_of(as_recordings(rows, bool(chosen.lags)), None, chosen)
        require_every_class(signals.train)
        rows = replace(signals.train.samples, notes=(*rows.notes, *signals.notes()))
        ranges = ranges_of_features(signals.train, chosen)
        window = None if chosen.lags else chosen.window or "auto"
        chosen = replace(chosen, ranges=ranges, window=window)
    return replace(check_rows(rows, chosen), request=options)


def check_rows(data: Dataset, options: Options) -> Check:
    check_magnitudes(data)
    schema = data.schema
    result = Check(data, options.bias, notes=data.notes)
    if schema.task == "regress":
        return _with_fits(result, options.activation or "linear")

    model: Perceptron | None = None
    try:
        model = design(data, Course(epochs=1, halvings=0), options).model
    except InputError as error:
        if replace(options, window=None, hop=None, bands=None, lags=None) != Options(
            bias=options.bias
        ):
            raise
        result = replace(result, notes=(*data.notes, f"Rounding is not checked: {error}."))
    else:
        settings = model.settings
        result = replace(result, input_format=(settings["input_bits"], settings["input_frac"]))
    separator, classes = Separator(data, options.bias, model), len(schema.classes[0])
    if classes == 2:
        each = map(separator.two_classes, range(len(schema.targets)))
        return replace(result, separations=tuple(each))
    singly = tuple(map(separator.against_the_rest, range(classes)))
    return replace(result, separations=(separator.jointly(singly),), against_the_rest=singly)


def _with_fits(result: Check, chosen: str) -> Check:
    assert result.data.targets is not None
    fitter, columns = Fitter(result.data, result.bias), result.data.targets.T
    others = [
        fitter.fit(target, activation)
        for target, column in enumerate(columns)
        for activation in ACTIVATIONS
        if activation != chosen and within_reach(activation, column).all()
    ]
    fits = tuple(fitter.fit(target, chosen) for target in range(len(columns)))
    return replace(result, fits=fits, other_fits=tuple(others))
