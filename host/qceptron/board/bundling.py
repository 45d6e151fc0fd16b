"""`bundle`: writes the files that `flash` would send, for other ways of installing."""

import json
import re
from pathlib import Path

from qceptron.errors import InputError
from qceptron.output_files import PathLike
from qceptron.translate.bundle import ARCHITECTURES, Target, built, can_compile, files_for
from qceptron_core import __version__

_MANIFEST = """\
# Written by `qceptron bundle`. Name this file in an include() of your firmware's manifest.
package("qceptron_core", base_path="to_freeze")
package("qceptron_device", base_path="to_freeze")
"""


def bundle(folder: PathLike, *, arch: str | None = None, source: bool = False) -> list[str]:
    """Write a board's copy of qceptron into a folder, to install with `mip` or to freeze.

    Args:
        folder: it is made if need be. Only an earlier bundle's files are replaced.
        arch: the board's architecture as mpy-cross names it, such as "armv6m" for an RP2040.
            Without it there is no native code, and a model runs on the portable kernel.
        source: write .py files in place of compiled ones.

    Returns:
        The paths within the folder of the files that go into a board's `lib`.

    Raises:
        InputError: the architecture is unknown, or the folder cannot be used.
    """
    if arch not in ARCHITECTURES:
        known = ", ".join(filter(None, ARCHITECTURES))
        raise InputError(f"there is no architecture {arch}: choose one of {known}")
    compiles = can_compile() and not source
    installed = files_for(Target(compiles, arch, compiles))
    package = {"version": __version__, "urls": [[name, name] for name in installed]}
    origins = (
        f"{name}:{line} {origin}\n"
        for name, module in built(None).items()
        for line, origin in enumerate(module.origins, 1)
        if origin
    )
    files = {
        "manifest.py": _MANIFEST.encode(),
        "package.json": json.dumps(package, indent=1).encode(),
        "lines.txt": "".join(origins).encode(),
        # A firmware's build compiles for itself.
        **{f"to_freeze/{n}": text for n, text in files_for(Target(architecture=arch)).items()},
    }
    try:
        _replace(Path(folder), files | installed)
    except OSError as error:
        raise InputError(f"cannot write a bundle to {folder}: {error.strerror}") from error
    return list(installed)


def _replace(folder: Path, files: dict[str, bytes]) -> None:
    manifest, earlier = folder / "manifest.py", list[str]()
    if manifest.is_file() and manifest.read_bytes() == _MANIFEST.encode():
        listed = re.findall(rb'"(qceptron_\w+/\w+)\.m?py"', (folder / "package.json").read_bytes())
        forms = ("{}.py", "{}.mpy", "to_freeze/{}.py")
        earlier = [form.format(stem.decode()) for stem in listed for form in forms]
        earlier += ["manifest.py", "package.json", "lines.txt"]
    for name in files:
        if name not in earlier and (folder / name).exists():
            raise InputError(f"{folder / name} is not an earlier bundle's: name a new folder")
    for name in earlier:
        if name not in files:
            (folder / name).unlink(missing_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
