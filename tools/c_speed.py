"""Times exported classifiers beside the same models in float C, and sizes the Arduino sketch.

python tools/c_speed.py
"""

import shutil
import tempfile
from pathlib import Path

import c_targets
from qceptron.board.timing import default_classifier
from qceptron.exporting.export import export
from qceptron_core import Perceptron

SKETCH = Path(__file__).resolve().parents[1] / "examples/arduino/learner/learner.ino"
SHAPES = ((4, 2), (12, 3))
CHIPS = {"Cortex-M0 instructions": c_targets.CORTEX_M0, "ATmega328P cycles": c_targets.AVR}

# The sketch with these in place of the header is all that is not the model's.
_NO_MODEL = """
#include <stdint.h>
#define MODEL_ID 0
#define MODEL_INPUTS {inputs}
#define MODEL_CLASSES {classes}
typedef struct {{}} model_t;
#define model_init(m) 0
#define model_checksum(m) 0
#define model_learn(m, x, y) 0
#define model_predict(m, x) x[0]
#define model_name_of(y) (y ? "a" : "b")
"""


def timings(model: Perceptron, chip: c_targets.Target, folder: Path) -> list[int]:
    """`learn` and its float twin, `predict` and its twin, and the percentage of equal answers."""
    export(model, folder / "model.h")
    return chip.run(Path(shutil.copy(c_targets.SOURCES / "benchmark.c", folder)))


def added_to_sketch(model: Perceptron, folder: Path) -> tuple[int, int]:
    """The bytes of flash and of static RAM that the model adds."""
    sketch = Path(shutil.copy(SKETCH, folder))
    export(model, folder / "model.h")
    flash, ram = c_targets.sketch_size(sketch)
    shape = {"inputs": len(model.features), "classes": len(model.classes)}
    (folder / "model.h").write_text(_NO_MODEL.format(**shape))
    bare_flash, bare_ram = c_targets.sketch_size(sketch)
    (folder / "model.h").unlink()
    return flash - bare_flash, ram - bare_ram


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for inputs, classes in SHAPES:
            model = default_classifier(inputs, classes)
            for name, chip in CHIPS.items():
                *times, _ = timings(model, chip, Path(scratch))
                pairs = (f"{a:,} / {b:,} = {b / a:.1f}x" for a, b in (times[:2], times[2:]))
                print(f"| {inputs} x {classes}, {name} |", " | ".join(pairs), "|")
            print(
                "The sketch grows by {:,} bytes of flash and {:,} of RAM.".format(
                    *added_to_sketch(model, Path(scratch))
                )
            )
