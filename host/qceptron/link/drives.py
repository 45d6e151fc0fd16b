"""The CIRCUITPY drives that this computer has mounted, and whose they are. Nothing is written."""

import re
from pathlib import Path

import psutil

# As Linux, Windows and each release of macOS name FAT. A network's folders may hang when read.
_FAT = re.compile(r"fat|msdos|lifs", re.IGNORECASE)
# CircuitPython writes boot_out.txt as it starts, and keeps it this short.
_BOOT_OUT_BYTES = 512


def uid_on(root: Path) -> str | None:
    """The id of the chip that booted from this drive. It is the board's USB serial number too."""
    try:
        with (root / "boot_out.txt").open("rb") as file:
            found = re.search(rb"(?m)^UID ?: ?([0-9A-F]+)\r?$", file.read(_BOOT_OUT_BYTES))
    except OSError:
        return None
    return found[1].decode() if found else None


def drives_of(uid: str) -> list[Path]:
    """Any drive that holds a copy of the board's files is among them."""
    # One drive may be mounted in several places.
    roots = {
        part.device: Path(part.mountpoint)
        for part in psutil.disk_partitions(all=True)
        if _FAT.search(part.fstype)
    }
    return [root for root in roots.values() if uid_on(root) == uid.upper()]
