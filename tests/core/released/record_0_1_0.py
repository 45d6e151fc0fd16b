"""How release 0.1.0 made the files here, and recorded what it does with each. It is not run again.

It needs that release's host, device and shared folders on PYTHONPATH, and tests/on_board.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from qceptron.board.bundle import sources
from resume import resume

import qceptron
from qceptron_core import Perceptron, __version__, rehearsal

HERE = Path(__file__).parent
TRAINED = {
    "named": {"target": "état", "rehearsal": 2},
    "perceptron": {"target": "on", "rule": "perceptron", "offset": 0.25},
    "margin": {"target": ["on", "hot"], "rule": "margin", "connect": {"on": ["t °C", "far"]}},
    "pa": {"target": "état", "rule": "pa", "reject": 0.5, "rehearsal": 1},
    "short": {"target": "état", "weight_bits": 10, "input_bits": 8, "rehearsal": 0},
    "hidden-classes": {"target": "état", "hidden": 3, "rehearsal": 1},
    "lms": {"target": "level"},
    "sigmoid": {"target": "level", "activation": "sigmoid"},
    "tanh": {"target": "level", "activation": "tanh", "hidden": 2},
    "nlms": {"target": ["level", "flow"], "rule": "nlms"},
}


def train(name, options):
    """From a column with a unit, one of whole numbers, and one that needs an origin."""
    a, b, c = np.random.default_rng(1).normal(size=(3, 60))
    targets = {
        "état": np.array(["été", "寒い", "🙂"])[np.digitize(a + b, [-0.5, 0.5])],
        "on": np.where(a > c, "yes", "no"),
        "hot": np.where(b > 0, "yes", "no"),
        "level": 20 + a - 2 * b,
        "flow": 0.01 * (c - a),
    }
    frame = pd.DataFrame({"t °C": 21 + a, "光": np.rint(500 + 90 * b), "far": 1e7 + c})
    frame = frame.assign(**{key: targets[key] for key in np.atleast_1d(options["target"])})
    qceptron.train(frame, epochs=3, output=HERE / f"1-{name}.qcp", **options)


def teach():
    """As a board would: the schedule is in mid-course, the memory is full, and readings clip."""
    model = Perceptron(2, 3, rate=0.25, interval=40, halvings=5)
    rehearsal.reserve(model, 2)
    for step in range(17):
        model.teach([step * 397 % 5000 - 2500, step % 3 * 300 - step], step % 3)
    (HERE / "1-taught.qcp").write_bytes(model.to_bytes())


def rows_for(model):
    """Readings about each column's centre, with a far one last, and labels that take turns."""
    random, start, end = np.random.default_rng(2), *model.regions["table"]
    low, span, middle = np.reshape(model.words[start:end], (-1, 5)).T[:3].astype(np.int64)
    rows = np.rint(low + middle + span / 16 * random.normal(size=(12, len(low)))).astype(int)
    rows[-1, 0] = low[0] - 5
    if model.classes:
        labels = np.arange(12)[:, None] // np.arange(1, len(model.targets) + 1)
        rows = np.c_[rows, labels % (len(model.classes) // len(model.targets))]
    return rows.tolist()


def record(path):
    model = qceptron.load_model(path)
    rows, inputs = rows_for(model), len(model.features)
    units = np.frombuffer(model.units or np.tile([1.0, 0], inputs)).reshape(-1, 2)[:inputs]
    values = (units[:, 1] + units[:, 0] * np.array(rows)[:3, :inputs]).tolist()
    calls = ["learn", "teach"] if model.memory else ["learn"]
    said = {"file": path.name, "rows": rows, "calls": calls, "values": values}
    said["real_answers"] = [model.predict_real(row) for row in values]
    said["expected"] = resume(model, model.regions, rows, calls)
    return json.dumps(said, ensure_ascii=False, separators=(",", ":")) + "\n"


assert __version__ == "0.1.0"
for name, options in TRAINED.items():
    train(name, options)
teach()
(HERE / "0.1.0.jsonl").write_text("".join(map(record, sorted(HERE.glob("1-*.qcp")))), "utf-8")
with zipfile.ZipFile(HERE / "0.1.0-board.zip", "w") as archive:
    for name, source in sources().items():
        archive.writestr(zipfile.ZipInfo(name), source.read_bytes(), zipfile.ZIP_DEFLATED, 9)
