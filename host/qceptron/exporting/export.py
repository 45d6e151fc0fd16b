"""`export`: writes a model as source code, and only over an unedited export."""

import hashlib
import keyword
import re
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import IO

from qceptron.errors import InputError
from qceptron.exporting.header import header_text
from qceptron.exporting.single_file import single_file_text
from qceptron.exporting.teachable import teachable
from qceptron.model.files import HEADER_SUFFIXES
from qceptron.output_files import Kind, PathLike, check_outputs, replacing
from qceptron_core import Perceptron

_SEAL = b"`qceptron export` replaces this file only while the lines above hash to %s."
_C_SEAL, _PYTHON_SEAL = b"/* " + _SEAL + b" */\n", b"# " + _SEAL + b"\n"
# Besides CPython's own: the files that a board runs, and modules that it has built in.
_BOARD_MODULES = re.compile(
    r"main|boot|qceptron(_core|_device)?|micropython|machine|network|bluetooth|framebuf|vfs|btree"
    r"|deflate|neopixel|onewire|dht|mip|ulab|numpy|pyb|stm|esp(32|now)?|rp2|board|storage|alarm"
    r"|supervisor|microcontroller|(analog|bus|digital|display|pwm|touch)io|microbit|music|radio"
    r"|speech|audio|log|power"
)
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
    viper: bool = False,
    whole: bool = False,
    teach: bool = False,
    spare: int | Sequence[str] = (),
    chip: str | None = None,
    agent: bool = False,
) -> str:
    """Write a model as one Python file or one C header, which predicts and keeps learning.

    Args:
        model: a Perceptron or a model file.
        output: the .py or .h file. An existing one is replaced only if it is an unedited export.
        viper: write the Python in viper, which is far faster but needs MicroPython.
        whole: write the Python as an ordinary module, to compile or freeze.
        teach: in C, add lessons to a classifier, or trims to a regression.
        spare: with `teach`, classes to set aside for later: their names, or how many.
        chip: with `teach`, size the rehearsal memory for this chip, such as "uno".
        agent: in C, add the serial agent for `compare`, `predict` and `pull`.

    Returns:
        The module's name, or the prefix of the header's names. It comes from the file's name.

    Raises:
        InputError: the model cannot be read, or the file's name cannot be used.
    """
    is_python = Path(output).suffix == ".py"
    if not is_python and Path(output).suffix.lower() not in HEADER_SUFFIXES:
        raise InputError(f"name a .h file for C or a .py file for Python with -o, not {output}")
    if is_python and (teach or agent):
        raise InputError("--teach and --agent are for a .h file: for Python, `flash` the package")
    if not is_python and (viper or whole):
        raise InputError(f"--viper and --whole are for a .py file, and {output} is a C header")
    if (spare or chip) and not teach:
        raise InputError("--spare and --chip are for lessons, so they go with --teach")
    name, seal = (_module_name(output), _PYTHON_SEAL) if is_python else (_prefix(output), _C_SEAL)
    kind = Kind("an exported model", partial(_is_unedited, seal))
    check_outputs([(output, kind)], [model])
    if is_python:
        text = single_file_text(model, name, viper, whole)
    else:
        model = teachable(model, spare, chip, agent) if teach else model
        text = header_text(model, name, teach, agent)
    with replacing(output, kind, binary=True) as file:
        file.write(_sealed(seal, text.encode()))
    return name


def _module_name(output: PathLike) -> str:
    name = Path(output).stem
    lower = name.lower()  # as a board's FAT has it
    is_standard = {lower, lower.removeprefix("u")} & sys.stdlib_module_names
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        fault = "cannot be imported, as a module's name is a letter and then letters, digits or _"
        fault += ", and no keyword" * keyword.iskeyword(name)
    elif is_standard or _BOARD_MODULES.fullmatch(lower):
        fault = f"would clash with {lower}, which Python or a board has already"
    else:
        return name
    raise InputError(f"{output} {fault}: try gestures.py")


def _prefix(output: PathLike) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", Path(output).stem).strip("_")
    if not name[:1].isalpha() or _TAKEN_NAMES.fullmatch(name):
        fault = "must start with a letter from A to Z"
        if name[:1].isalpha():
            fault = f"cannot be {name}, as the C library has {name}_t or {name}.h"
        raise InputError(f"{output} gives the header its names, so it {fault}: try gestures.h")
    return name


def _sealed(seal: bytes, text: bytes) -> bytes:
    return text + seal % hashlib.sha256(text).hexdigest()[:16].encode()


def _is_unedited(seal: bytes, file: IO[bytes]) -> bool:
    text = file.read().replace(b"\r\n", b"\n")  # git may have changed the line ends
    return text == _sealed(seal, text[: -len(_sealed(seal, b""))])
