"""Fetches real MicroPython, and its type stubs, into .runtimes. Says where each one is."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).resolve().parents[1] / ".runtimes"
UNIX_RELEASES = ("1.28", "1.29")
_WASM_PACKAGE = "@micropython/micropython-webassembly-pyscript"
WASM_MODULE = HOME / "wasm/node_modules" / _WASM_PACKAGE / "micropython.mjs"


def unix_port(release: str = UNIX_RELEASES[-1]) -> Path:
    return HOME / f"micropython-{release}/bin/micropython"


async def _install_unix_port(release: str) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    wanted = await rattler.solve(
        ["conda-forge"], [f"micropython={release}"], virtual_packages=machine
    )
    await rattler.install(wanted, unix_port(release).parents[1], show_progress=False)


def fetch_unix_port(release: str = UNIX_RELEASES[-1]) -> None:
    if not unix_port(release).exists():
        asyncio.run(_install_unix_port(release))


def fetch() -> None:
    if not (HOME / "stubs/stdlib").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(HOME / "stubs")]
        subprocess.run(
            [*pip, "micropython-rp2-stubs==1.29.0.post1", "micropython-stdlib-stubs==1.29.0.post2"],
            check=True,
        )
    for release in UNIX_RELEASES if sys.platform != "win32" else ():
        fetch_unix_port(release)
    if (npm := shutil.which("npm")) and not WASM_MODULE.exists():
        command = [npm, "install", "--silent", "--prefix", str(HOME / "wasm")]
        subprocess.run([*command, f"{_WASM_PACKAGE}@1.27.0"], check=True)


if __name__ == "__main__":
    fetch()
    for path in (*map(unix_port, UNIX_RELEASES), WASM_MODULE):
        print(path if path.exists() else f"{path} is absent: its tests will be skipped")
