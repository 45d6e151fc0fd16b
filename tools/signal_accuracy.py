"""Scores windows beside logistic regression on float features, and filters beside float NLMS.

python tools/signal_accuracy.py FOLDER

The folder holds gestures/, bearing-load0/ and bearing-load1/, each with a CSV file per recording.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import qceptron
from qceptron.array_types import Floats
from qceptron.model.windowing import Stream
from qceptron.reference.features import band_powers, statistics

_FOLDS = 4
_WINDOWS: dict[str, dict[str, Any]] = {
    **{str(length): {"window": length} for length in (64, 128, 256, 512)},
    "auto": {"window": "auto"},
    "256, no bands": {"window": 256, "bands": 0},
}
Split = tuple[list[Path], list[Path]]


def float_features(stream: Stream) -> tuple[Floats, Floats]:
    length, bands = stream.framing.length, stream.framing.bands
    windows = sliding_window_view(stream.raw.values[stream.fed], length, axis=0)[
        stream.ends - length + 1
    ]
    parts = [statistics(windows), *([np.log2(band_powers(windows, bands))] if bands else [])]
    assert stream.samples.targets is not None
    return np.concatenate(parts, axis=2).reshape(len(windows), -1), stream.samples.targets[:, 0]


def cell(splits: list[Split], options: dict[str, Any]) -> str:
    """Ours and the baseline, on the same windows. Each scored recording counts alike."""
    scores = []
    for train, test in splits:
        try:
            result = qceptron.train(train, test=test, **options)
        except qceptron.InputError:  # the recordings are shorter than the window
            return ""
        signals = result.plan.signals
        assert signals and signals.held
        baseline = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))
        baseline.fit(*float_features(signals.train))
        scores += [(result.score.value, baseline.score(*float_features(signals.held)))] * len(test)
    return "{:.1f} / {:.1f}".format(*100 * np.mean(np.array(scores, float), axis=0))


def filter_errors(lags: int, noise_db: float) -> str:
    """Ours and float NLMS's at rate 1/8, on the last quarter, in dB below the target."""
    random, count, split = np.random.default_rng(0), 16_000, 12_000
    x = np.rint(random.normal(0, 6000, count)).clip(-32768, 32767)
    taps = random.normal(size=lags) * np.exp(-3 * np.arange(lags) / lags)
    wanted = np.convolve(x, taps / np.linalg.norm(taps) / 1.5)[:count]
    wanted = np.rint(wanted + random.normal(0, wanted.std() * 10 ** (-noise_db / 20), count))
    rows, weights = sliding_window_view(x, lags)[:, ::-1], np.zeros(lags)
    for row, target in zip(rows, wanted[lags - 1 : split], strict=False):
        weights += (target - weights @ row) * row / (8 * row @ row)
    theirs = np.sqrt(np.mean((wanted[split + lags - 1 :] - rows[split:] @ weights) ** 2))
    errors = np.array([qceptron.train(x, wanted, lags=lags).score.rmse, theirs])
    return "{:.1f} / {:.1f}".format(*20 * np.log10(wanted.std() / errors))


def print_table(title: str, columns: list[str], rows: dict[str, list[str]]) -> None:
    print(f"| {title} |", " | ".join(columns), "|\n|---|" + "---:|" * len(columns))
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells), "|")
    print()


def main(folder: Path) -> None:
    gestures, light, heavy = (
        sorted((folder / name).glob("*.csv"))
        for name in ("gestures", "bearing-load0", "bearing-load1")
    )
    folds = [gestures[fold::_FOLDS] for fold in range(_FOLDS)]
    jobs = {
        "gestures": [([file for file in gestures if file not in fold], fold) for fold in folds],
        "bearings, load 0 to 1": [(light, heavy)],
        "bearings, load 1 to 0": [(heavy, light)],
    }
    rows = {name: [cell(jobs[name], each) for each in _WINDOWS.values()] for name in jobs}
    print_table("Window", list(_WINDOWS), rows)
    noises = {"40 dB": 40, "60 dB": 60, "70 dB": 70, "only the target's rounding": np.inf}
    rows = {f"{lags} lags": [filter_errors(lags, db) for db in noises.values()] for lags in (8, 64)}
    print_table("Noise below the target", list(noises), rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
