"""Models on the host's disk."""

from pathlib import Path

from qceptron.errors import InputError, refused_as
from qceptron.output_files import PathLike, replacing
from qceptron_core import Perceptron

_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".log", ".dat", ".xlsx", ".py")
_MOST_BYTES = 1 << 27


def model_bytes(source: PathLike | Perceptron) -> bytes:
    if isinstance(source, Perceptron):
        return source.to_bytes()
    try:
        with Path(source).open("rb") as file:
            return file.read(_MOST_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from error


def load_model(source: PathLike | Perceptron) -> Perceptron:
    """Read a model file. A model is copied, so that the caller's own never changes."""
    data = model_bytes(source)
    with refused_as(InputError, f"{source}: "):
        return Perceptron.from_bytes(data)


def check_model_output(path: PathLike | None) -> None:
    """`record -o data.csv` appends, so `-o data.csv` is an easy slip elsewhere."""
    if path is not None and Path(path).suffix.lower() in _DATA_SUFFIXES and Path(path).exists():
        raise InputError(f"a model would replace the data in {path}: name a .qcp file with -o")


def save_model(model: Perceptron, path: PathLike) -> None:
    check_model_output(path)
    with replacing(path, binary=True) as file:
        file.write(model.to_bytes())
