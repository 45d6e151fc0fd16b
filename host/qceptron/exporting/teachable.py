"""Readies a model for lessons in C, where its classes and its memory can never grow."""

from collections.abc import Sequence

from qceptron.errors import InputError, refused_as
from qceptron.model.files import load_model
from qceptron.model.footprint import chip_named, rows_for
from qceptron.output_files import PathLike
from qceptron_core import Perceptron, rehearsal
from qceptron_core.answers.names import require_one_target
from qceptron_core.building.settings import holds_one
from qceptron_core.teaching.first_use import ready_for_teaching


def teachable(
    source: Perceptron | PathLike,
    spare: int | Sequence[str] = (),
    chip: str | None = None,
    agent: bool = False,
) -> Perceptron:
    """A copy with the spare classes, a profile, and a memory that fits the chip."""
    model, chip = load_model(source), chip and chip_named(chip)
    if isinstance(spare, int):
        names = (f"spare{number}" for number in range(1, 200))
        if not 0 <= spare < 64:
            raise InputError("--spare takes the classes' names, or a number of them up to 63")
        spare = [name for name in names if name not in model.classes][:spare]
    if not model.classes and not spare:
        if not holds_one(model.settings):
            raise InputError("only a regression with room for a bias can be trimmed")
        return model
    with refused_as(InputError):
        require_one_target(model)
        for name in [spare] if isinstance(spare, str) else spare:
            if name in (*model.classes, "unsure"):
                raise InputError(f"a spare class needs a name of its own, and {name!r} is taken")
            model.add_class(name)
    ready_for_teaching(model)
    if chip:
        keep_rows(model, rows_for(model, chip, agent))
    return model


def keep_rows(model: Perceptron, count: int) -> None:
    """Give each class room for so many rows. Those that stand for the most samples stay."""
    if count != rehearsal.capacity(model):
        rows = [rehearsal.rows_of(model, label) for label in range(len(model.classes))]
        rehearsal.reserve(model, count)
        for label, own in enumerate(rows):
            for readings, weight in sorted(own, key=lambda row: -row[1])[:count]:
                rehearsal.remember(model, readings, label, weight)
