"""Seeded data sets."""

import numpy as np
import pandas as pd


def blobs(rows=120, inputs=4, classes=3, spread=0.7, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    centres = random.normal(size=(classes, inputs)) * 1.5
    return centres[labels] + random.normal(size=(rows, inputs)) * spread, labels


def plane(rows=200, inputs=3, noise=0.1, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, inputs))
    return values, 20 + values @ np.arange(1, inputs + 1) + noise * random.normal(size=rows)


def write_csv(path, values, target, **more):
    frame = pd.DataFrame(values, columns=[f"f{n}" for n in range(np.shape(values)[1])])
    frame.assign(**more, y=target).to_csv(path, index=False)
    return path


def tones(classes=3, each=1200, axes=2, seed=0):
    """Raw readings in one log. The classes differ in pitch alone."""
    labels = np.repeat(np.arange(classes), each)
    waves = 900 * np.sin(np.arange(len(labels)) * (0.5 + 0.4 * labels))
    return np.rint(
        waves[:, None] + np.random.default_rng(seed).normal(0, 200, (len(labels), axes))
    ), labels
