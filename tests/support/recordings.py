"""Folders of small made-up recordings."""

from pathlib import Path

import numpy as np


def recording(seed, header="x,y,z", spread=300):
    rows = np.random.default_rng(seed).normal(0, spread, (30, header.count(",") + 1)).round()
    return "\n".join([header, *(",".join(f"{cell:.0f}" for cell in row) for row in rows), ""])


def save(names, text=recording, folder="data"):
    """`text` is given each file's position among the names."""
    for position, name in enumerate(names):
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text(position))
    return Path(folder)
