"""Made-up gestures, of which the first two differ only in their direction."""

import numpy as np
import pandas as pd

NAMES = ("clockwise", "back", "jab")


def still(random, count):
    return random.normal([0, 0, 1000], 8, (count, 3)).round()


def movement(random, name, margin=15):
    """With some stillness either side. Its speed and its size vary."""
    if name == "idle":
        return still(random, 70)
    turn = np.linspace(0, 2 * np.pi, random.integers(40, 70))
    x, y = {
        "jab": (np.sin(2 * turn), 0 * turn),
        "eight": (np.sin(3 * turn), np.sin(2 * turn)),
    }.get(name, (np.sin(turn), np.cos(turn) * np.sin(turn / 2)))
    path = np.c_[x, y, 0 * turn][:: -1 if name == "back" else 1] * random.uniform(600, 1000)
    return still(random, len(path) + 2 * margin) + np.pad(path.round(), [(margin, margin), (0, 0)])


def recordings(each=12, names=NAMES, seed=0):
    random = np.random.default_rng(seed)
    parts = [
        frame(movement(random, name)).assign(recording=number, label=name)
        for number, name in enumerate(names * each)
    ]
    return pd.concat(parts, ignore_index=True)


def stream(names, seed=1, apart=100):
    """With the row at which each movement starts."""
    random = np.random.default_rng(seed)
    parts = [part for name in names for part in (still(random, apart), movement(random, name, 0))]
    return frame(np.concatenate([*parts, still(random, apart)])), np.cumsum(list(map(len, parts)))[
        ::2
    ]


def frame(readings):
    return pd.DataFrame(readings, columns=["x", "y", "z"])
