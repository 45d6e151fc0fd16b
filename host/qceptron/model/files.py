"""Models on the host's disk."""

from pathlib import Path

from qceptron.data.folders import DATA_SUFFIXES
from qceptron.errors import InputError, refused_as
from qceptron.output_files import MODEL, PathLike, replacing
from qceptron_core import Perceptron, layout, rehearsal

_DATA_SUFFIXES = (*DATA_SUFFIXES, ".py")
HEADER_SUFFIXES = (".h", ".hpp")
_C_SUFFIXES = (*HEADER_SUFFIXES, ".c", ".cpp", ".ino")
_MOST_BYTES = 1 << 27
HOLDS_READINGS = "It holds the readings that it was taught, so anyone with the file can see them."


def model_bytes(source: PathLike | Perceptron) -> bytes:
    if isinstance(source, Perceptron):
        return source.to_bytes()
    try:
        with Path(source).open("rb") as file:
            return file.read(_MOST_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from error


def load_model(source: PathLike | Perceptron) -> Perceptron:
    """Open a model.

    Args:
        source: a model file of any release, or a Perceptron to copy.

    Returns:
        A new Perceptron.

    Raises:
        InputError: the file is missing, damaged, or from a later release.
    """
    data = model_bytes(source)
    with refused_as(InputError, f"{source}: "):
        return Perceptron.from_bytes(data)


def holds_readings(model: Perceptron) -> bool:
    """Whether its memory has been taught. The host fills a memory only with made-up samples."""
    classes = range(len(model.classes) if model.memory else 0)
    weights = {weight for label in classes for _, weight in rehearsal.rows_of(model, label)}
    return bool(weights - {layout.BLEND_WEIGHT})


def is_model_file(path: str) -> bool:
    """A damaged .qcp file counts, so that the error is about a model and not about its rows."""
    if Path(path).suffix.lower() == ".qcp":
        return True
    if Path(path).suffix.lower() in _DATA_SUFFIXES or not Path(path).is_file():
        return False
    try:
        load_model(path)
    except InputError:
        return False
    return True


def check_model_output(path: PathLike | None) -> None:
    if path is not None and Path(path).suffix.lower() == ".py":
        raise InputError(
            f"a model file is not Python: save it with -o model.qcp, and then run "
            f"`qceptron export model.qcp -o {Path(path).name}`"
        )
    if path is not None and Path(path).suffix.lower() in _C_SUFFIXES:
        raise InputError(
            f"a model file is not C: save it with -o model.qcp, and then run "
            f"`qceptron export model.qcp -o {Path(path).stem}.h`"
        )


def save_model(model: Perceptron, path: PathLike) -> None:
    """Save a model. The file is written whole or not at all.

    Args:
        model: the Perceptron.
        path: the file. An existing one is replaced only if it is a model file or empty.

    Raises:
        InputError: the file cannot be written, or holds something else.
    """
    check_model_output(path)
    with replacing(path, MODEL, binary=True) as file:
        file.write(model.to_bytes())
