"""The learner sketch's saving, on each core's EEPROM as that core's source has it behave."""

import pytest

import c_speed
import c_targets
import qceptron
from qceptron_core import Perceptron

ARDUINO = """
#include <string.h>
#include <stdint.h>
#include <assert.h>
enum { A0, LOW = 0, INPUT_PULLUP };
static int pressed;
static struct {
    void begin(int) {}
    void println(const char *) {}
    int read() { return -1; }
    void write(int) {}
} Serial;
static void pinMode(int, int) {}
static void delay(int) {}
static int analogRead(int pin) { return 100 * pin + pressed; }
static int digitalRead(int pin) { return pin != pressed; }
"""
# The ESP32 and the RP2040 keep a copy in RAM, which needs `begin` and `commit`.
EEPROM = """
static unsigned char kept[8192];
static struct {
#if defined(ARDUINO_ARCH_ESP32) || defined(ARDUINO_ARCH_RP2040)
    unsigned char bytes[4096];
    size_t size;
    void begin(size_t wanted) { memcpy(bytes, kept, size = wanted); }
    bool commit() { return memcpy(kept, bytes, size); }
#else
    unsigned char *bytes = kept;
    size_t size = ROOM;
#endif
    uint8_t read(size_t at) { return at < size ? bytes[at] : 0; }
    template <class T> void put(size_t at, const T &from) {
        if (at + sizeof from <= size) memcpy(bytes + at, &from, sizeof from);
    }
} EEPROM;
"""
RESTARTS = """
#undef __AVR__
#include "chip.h"
static void restart() {
    memset(&saved, 7, sizeof saved);
    setup();
    say(saved.model.header[MODEL_PHASE] + 10 * saved.model.memory[2]);
}
int main() {
    restart();
    pressed = 3; loop(); loop(); pressed = 0; loop();
    restart();
    kept[SECOND + 99] ^= 1; restart();
    kept[SECOND + 99] ^= 1; kept[99] ^= 1; restart();
    kept[0] ^= 1; restart();
    kept[0] ^= 1; kept[SECOND] ^= 1; restart();
    say(SECOND % BLOCK);
    return finish();
}"""


def run_on(folder, core, model, **options):
    qceptron.export(model, folder / "model.h", teach=True, **options)
    (folder / "EEPROM.h").write_text(EEPROM)
    defines = "".join(f"#define {name}\n" for name in core)
    source = f"{ARDUINO}{defines}{c_speed.SKETCH.read_text()}{RESTARTS}"
    (folder / "sketch.cpp").write_text(source)
    return c_targets.HOST_CPP.run(folder / "sketch.cpp", f"-I{folder}", "-O0")


AVR = "__AVR__", "E2END 1023"


@pytest.mark.parametrize(
    "core", [AVR, ["ARDUINO_ARCH_ESP32"], ["ARDUINO_ARCH_RP2040"], ["ARDUINO_ARCH_RENESAS_UNO"]]
)
def test_it_keeps_what_it_learns_through_a_torn_save(tmp_path, core):
    """With the whole copy torn, only the rehearsal memory is lost."""
    assert run_on(tmp_path, core, Perceptron(2), chip="uno") == [0, 22, 22, 2, 2, 0, 0]


@pytest.mark.parametrize(
    ("core", "cause"),
    [
        (["ARDUINO_ARCH_SAMD"], "saves only on"),
        (["ARDUINO_ARCH_RP2040", "ARDUINO_ARCH_MBED"], "Arduino-Pico core"),
        (AVR, "export it with --chip"),
    ],
)
def test_it_does_not_compile_where_it_cannot_save(tmp_path, core, cause):
    with pytest.raises(RuntimeError, match=cause):
        run_on(tmp_path, core, Perceptron(3, 3))
