"""Prints the figures of docs/performance.md on alarms, confidence and trims.

python tools/alarm_accuracy.py FOLDER SKAB_DATA DUST.csv

FOLDER is that of tools/accuracy.py. SKAB_DATA is the `data` folder of waico/SKAB, and DUST.csv the
daily file of MartineMathieu/PurpleAir-calibration.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import qceptron
from accuracy import CLASSIFICATION
from qceptron.data.load import load

_PUMP = ["datetime", "Accelerometer1RMS", "Accelerometer2RMS", "Current"]
_DUST = ["A_B_Avg", "humidity_a", "temp_Celsius"]
_WEEK, _FEWEST_DAYS = 7, 150


def pump(folder: Path, follow: int) -> str:
    healthy = pd.read_csv(folder / "anomaly-free/anomaly-free.csv", sep=";")[_PUMP]
    half = len(healthy) // 2
    model = qceptron.train(healthy[:half], task="novelty", follow=follow).model
    cells = [str(len(qceptron.predict(model, healthy[half:]).alarms or ()))]
    for number in (5, 6, 7):
        rows = pd.read_csv(folder / f"other/{number}.csv", sep=";")
        start, times = int(rows.anomaly.argmax()), pd.to_datetime(rows.datetime)
        before, after = (
            qceptron.predict(model, part[_PUMP]).alarms or []
            for part in (rows[:start], rows[start:])
        )
        delay = (times[start + after[0]["row"] - 1] - times[start]).seconds
        cells.append(f"{delay} s, {len(before)}")
    return f"| {follow} | {model.settings['persistence']} | {' | '.join(cells)} |"


def bearings(folder: Path) -> Iterator[int]:
    """The window at which the alarm rings, with each recording as healthy and each other as not."""
    files = sorted((folder / "bearing-load0").iterdir())
    for file in files:
        trained = qceptron.train(file, task="novelty", window="auto")
        assert not trained.score.alarms
        for other in (one for one in files if one != file):
            found = qceptron.predict(trained.model, other)
            yield 1 + found.data.file_rows.tolist().index((found.alarms or [])[0]["row"])


def confidence_gaps(path: Path) -> list[float]:
    """In points, from logistic regression's: on the rows that are not novel, and on all."""
    data, gaps = load(path, CLASSIFICATION[path.stem]), []
    assert data.targets is not None
    for seed in range(5):
        labels = data.targets[:, 0]
        a, b, a_y, _ = train_test_split(data.values, labels, random_state=seed, stratify=labels)
        peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(a, a_y).predict_proba(b)
        found = qceptron.predict(qceptron.train(a, a_y, holdout=0, task="classify").model, b)
        theirs = 100 * peer[np.arange(len(b)), found.values[:, 0].astype(int)]
        assert found.novelty is not None
        misses = np.abs(found.confidence - theirs)
        gaps.append([misses[found.novelty <= 100].mean(), misses.mean()])
    return list(np.mean(gaps, axis=0))


def trims(path: Path) -> Iterator[list[float]]:
    """For each sensor, its RMSE after a trim on each week, over that before."""
    days = pd.read_csv(path).sort_values("DAILY").dropna()
    for sensor, own in days.groupby("sensor_index"):
        if len(own) < _FEWEST_DAYS:
            continue
        others, ratios = days[days.sensor_index != sensor], []
        trained = qceptron.train(others[_DUST].to_numpy(), others.conc.to_numpy(), holdout=0).model
        values, truth = own[_DUST].to_numpy(), own.conc.to_numpy()
        before = qceptron.predict(trained, values).values[:, 0] - truth
        for week in np.arange(len(own) // _WEEK * _WEEK).reshape(-1, _WEEK):
            model = qceptron.load_model(trained)
            with suppress(ValueError):  # a refusal changes nothing
                model.trim_real(values[week].tolist(), truth[week].tolist())
            after = qceptron.predict(model, values).values[:, 0] - truth
            ratios.append(
                float(
                    np.linalg.norm(np.delete(after, week)) / np.linalg.norm(np.delete(before, week))
                )
            )
        yield ratios


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    data_sets, skab, dust = map(Path, sys.argv[1:])
    print(pump(skab, 0), pump(skab, 3), sep="\n")
    print("Bearing faults ring at the windows", *bearings(data_sets))
    for name in CLASSIFICATION:
        print("| {} | {:.1f} | {:.1f} |".format(name, *confidence_gaps(data_sets / f"{name}.csv")))
    sensors = list(trims(dust))
    weeks = np.concatenate(sensors)
    print("First weeks:", *(f"{ratios[0]:.2f}" for ratios in sensors))
    print(f"{len(weeks)} weeks: mean {weeks.mean():.2f}, over 1.1 in {np.mean(weeks > 1.1):.0%}")
