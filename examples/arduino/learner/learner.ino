// Learns a class while its button is down, and saves the model when you let go.
#include <stddef.h>

#include "model.h"

#if !defined(MODEL_CLASSES) || MODEL_TARGETS > 1 || defined(MODEL_AXES)
#error "This sketch is for a model that picks one class, and has no window. Start from agent.ino."
#endif

// YOUR PINS: a sensor for each input, and a button to ground for each class.
int sensor_pin(int input) { return A0 + input; }
int button_pin(int y) { return 2 + y; }
#if defined(NUM_ANALOG_INPUTS) && MODEL_INPUTS > NUM_ANALOG_INPUTS
#pragma message "the model has more inputs than this board has analogue pins: change how x is read"
#endif

// The bytes of EEPROM, and how many of them a write erases at once.
#if defined(__AVR__)
const size_t ROOM = E2END + 1, BLOCK = 1;
#elif defined(ARDUINO_ARCH_RENESAS_UNO)
const size_t ROOM = 8192, BLOCK = 1024;
#elif defined(ARDUINO_ARCH_ESP32) || (defined(ARDUINO_ARCH_RP2040) && !defined(ARDUINO_ARCH_MBED))
const size_t ROOM = 4096, BLOCK = 1;
#define EEPROM_IS_FLASH
#else
#error "This sketch saves only on an AVR, an ESP32, an Uno R4, or an RP2040 with the Arduino-Pico core."
#endif
#include <EEPROM.h>

struct Saved {
    int32_t id;
    uint32_t hash;
    model_t model;
} saved;

// A second copy outlives a power cut in the first. It leaves out the rehearsal memory, for room.
#ifdef MODEL_HAS_TEACH
const size_t BRIEF = offsetof(Saved, model.memory);
#else
const size_t BRIEF = sizeof saved;
#endif
const size_t SECOND = (sizeof saved + BLOCK - 1) / BLOCK * BLOCK;
static_assert(SECOND + BRIEF <= ROOM,
    "The model is too big for this EEPROM: export it with --chip. If it still is, leave out --teach or some inputs.");
typedef uint8_t Brief[BRIEF];
bool has_learned = false;

uint32_t hash_of(size_t size) {
    uint32_t hash = 1;
    for (size_t at = offsetof(Saved, model); at < size; at++) hash = hash * 33 + ((uint8_t *)&saved)[at];
    return hash;
}

bool load(size_t start, size_t size) {
    memset(&saved, 0, sizeof saved);
    for (size_t at = 0; at < size; at++) ((uint8_t *)&saved)[at] = EEPROM.read(start + at);
    return saved.id == MODEL_ID && saved.hash == hash_of(size);
}

void save(bool both) {
    saved.id = MODEL_ID;
    saved.hash = hash_of(BRIEF);
    if (both) EEPROM.put(SECOND, *(Brief *)&saved);
    saved.hash = hash_of(sizeof saved);
    EEPROM.put(0, saved);
#ifdef EEPROM_IS_FLASH
    if (!EEPROM.commit()) Serial.println("could not save the model");
#endif
}

int get_byte() { return Serial.read(); }
void put_byte(uint8_t byte) { Serial.write(byte); }

void setup() {
    Serial.begin(115200);
    for (int y = 0; y < MODEL_CLASSES; y++) pinMode(button_pin(y), INPUT_PULLUP);
#ifdef EEPROM_IS_FLASH
    EEPROM.begin(SECOND + BRIEF);
#endif
    if (load(0, sizeof saved)) return;
    if (load(SECOND, BRIEF)) save(false);  // mends the copy that a power cut has torn
    else model_init(&saved.model);
}

void loop() {
#ifdef MODEL_HAS_AGENT
    if (model_serve(&saved.model, get_byte, put_byte)) return;
#endif
    int32_t x[MODEL_INPUTS];
    for (int at = 0; at < MODEL_INPUTS; at++) x[at] = analogRead(sensor_pin(at));

    bool is_pressed = false;
    for (int y = 0; y < MODEL_CLASSES; y++) {
        if (digitalRead(button_pin(y)) == LOW) {
#ifdef MODEL_HAS_TEACH
            model_teach(&saved.model, x, y);
#else
            model_learn(&saved.model, x, y);
#endif
            is_pressed = has_learned = true;
        }
    }
    if (has_learned && !is_pressed) {  // once for each press, as an EEPROM wears out
        save(true);
        has_learned = false;
    }
    Serial.println(model_name_of(model_predict(&saved.model, x)));
    delay(100);
}
