"""Makes the unix port pass for a board with sensors, when it is run in a folder."""

import json
import shutil

from support.interpreters import ON_BOARD

# As `os.uname().machine` gives them.
PICO_W = "Raspberry Pi Pico W with RP2040"
PICO_2 = "Raspberry Pi Pico2 with RP2350"
ESP32 = "Generic ESP32 module with ESP32"
ESP32_C3 = "ESP32C3 module with ESP32C3"


def simulate(board, folder):
    for module in ("machine", "os"):
        shutil.copy(ON_BOARD / f"simulated_{module}.py", folder / f"{module}.py")
    (folder / "board.txt").write_text(board)
    set_scene(folder)


def set_scene(folder, **what):
    with (folder / "scenes.jsonl").open("a") as file:
        file.write(json.dumps(what) + "\n")
