"""`export`: writes a model as source code, and only over an unedited export."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from qceptron.errors import InputError
from qceptron.exporting.header import header_text
from qceptron.exporting.teachable import teachable
from qceptron.model.files import HEADER_SUFFIXES
from qceptron.output_files import Kind, PathLike, check_outputs, replacing
from qceptron_core import Perceptron

_SEAL = b"/* `qceptron export` replaces this file only while the lines above hash to %s. */\n"
# NAME_t or NAME.h would clash with the C library's.
_TAKEN_NAMES = re.compile(
    r"u?int(_least|_fast)?(\d+|ptr|max)|s?size|ptrdiff|wchar|time|clock|l*div|mode|key|[pug]?id|off"
    r"|dev|timer|locale|errno|fpos|float|double|string|strings|std(int|io|lib|def|bool)|math|features",
    re.IGNORECASE,
)


def export(
    model: Perceptron | PathLike,
    output: PathLike,
    *,
    teach: bool = False,
    spare: int | Sequence[str] = (),
    chip: str | None = None,
    agent: bool = False,
) -> str:
    """Write a model as a C header that predicts and keeps learning.

    Args:
        model: a Perceptron or a model file.
        output: the .h file. An existing one is replaced only if it is an unedited export.
        teach: add lessons to a classifier, or trims to a regression.
        spare: with `teach`, classes to set aside for later: their names, or how many.
        chip: with `teach`, size the rehearsal memory for this chip, such as "uno".
        agent: add the serial agent, through which `compare`, `predict` and `pull` reach firmware.

    Returns:
        The prefix of the header's names, which comes from the file's name.

    Raises:
        InputError: the model cannot be read, or the file's name cannot be used.
    """
    if Path(output).suffix.lower() not in HEADER_SUFFIXES:
        raise InputError(f"export writes a C header, so name a .h file with -o, not {output}")
    kind = Kind("an exported model", _is_unedited)
    check_outputs([(output, kind)], [model])
    name = re.sub(r"[^A-Za-z0-9]+", "_", Path(output).stem).strip("_")
    if not name[:1].isalpha() or _TAKEN_NAMES.fullmatch(name):
        fault = "must start with a letter from A to Z"
        if name[:1].isalpha():
            fault = f"cannot be {name}, as the C library has {name}_t or {name}.h"
        raise InputError(f"{output} gives the header its names, so it {fault}: try gestures.h")
    if (spare or chip) and not teach:
        raise InputError("--spare and --chip are for lessons, so they go with --teach")
    model = teachable(model, spare, chip, agent) if teach else model
    text = header_text(model, name, teach, agent).encode()
    with replacing(output, kind, binary=True) as file:
        file.write(text + _seal_of(text))
    return name


def _seal_of(text: bytes) -> bytes:
    return _SEAL % hashlib.sha256(text).hexdigest()[:16].encode()


def _is_unedited(file: IO[bytes]) -> bool:
    text = file.read().replace(b"\r\n", b"\n")  # git may have changed the line ends
    body = text[: -len(_seal_of(b""))]
    return text == body + _seal_of(body)
