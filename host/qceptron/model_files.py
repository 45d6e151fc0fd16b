"""Models on the host's disk."""

from pathlib import Path

from qceptron.errors import InputError
from qceptron.output_files import PathLike, replacing
from qceptron_core import Perceptron

_MOST_BYTES = 1 << 27


def load_model(source: PathLike | Perceptron) -> Perceptron:
    """Read a model file. A model is copied, so that the caller's own never changes."""
    if isinstance(source, Perceptron):
        return Perceptron.from_bytes(source.to_bytes())
    try:
        with Path(source).open("rb") as file:
            return Perceptron.from_bytes(file.read(_MOST_BYTES))
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error


def save_model(model: Perceptron, path: PathLike) -> None:
    with replacing(path, binary=True) as file:
        file.write(model.to_bytes())
