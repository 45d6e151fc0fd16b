"""Writes package.json, from which `mpremote mip install` takes the unbuilt source of a checkout."""

import json
from pathlib import Path

from qceptron.translate.statements import sources
from qceptron_core import __version__

ROOT = Path(__file__).resolve().parents[1]


def package_list() -> str:
    urls = ([name, path.relative_to(ROOT).as_posix()] for name, path in sources().items())
    rows = ",\n".join(f"    {json.dumps(url)}" for url in urls)
    return f'{{\n  "version": "{__version__}",\n  "urls": [\n{rows}\n  ]\n}}\n'


if __name__ == "__main__":
    (ROOT / "package.json").write_text(package_list())
