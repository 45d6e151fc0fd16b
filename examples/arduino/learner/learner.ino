#include <EEPROM.h>

#include "model.h"

// YOUR PINS: the sensors start at A0, and each class has a button to ground, starting at pin 2.
const int FIRST_SENSOR = A0, FIRST_BUTTON = 2;
#if MODEL_INPUTS > NUM_ANALOG_INPUTS
#pragma message "the model has more inputs than this board has analogue pins: change how x is read"
#endif

struct Saved {
    int32_t id;
    model_t model;
    int32_t checksum;
} saved;
static_assert(2 * sizeof saved <= E2END + 1, "two copies of the model must fit the EEPROM");
bool has_learned = false;

bool load(int copy) {
    EEPROM.get(copy * sizeof saved, saved);
    return saved.id == MODEL_ID && saved.checksum == model_checksum(&saved.model);
}

// Two copies, so that a power cut leaves one of them whole.
void save() {
    saved.id = MODEL_ID;
    saved.checksum = model_checksum(&saved.model);
    for (int copy = 0; copy < 2; copy++) EEPROM.put(copy * sizeof saved, saved);
}

void setup() {
    Serial.begin(9600);
    for (int y = 0; y < MODEL_CLASSES; y++) pinMode(FIRST_BUTTON + y, INPUT_PULLUP);
    if (!load(0) && !load(1)) model_init(&saved.model);
    save();  // mends a copy that a power cut has torn; unchanged bytes are not written
}

void loop() {
    int32_t x[MODEL_INPUTS];
    for (int at = 0; at < MODEL_INPUTS; at++) x[at] = analogRead(FIRST_SENSOR + at);

    bool is_pressed = false;
    for (int y = 0; y < MODEL_CLASSES; y++) {
        if (digitalRead(FIRST_BUTTON + y) == LOW) {
            model_learn(&saved.model, x, y);
            is_pressed = has_learned = true;
        }
    }
    if (has_learned && !is_pressed) {  // once for each press, as an EEPROM wears out
        save();
        has_learned = false;
    }
    Serial.println(model_name_of(model_predict(&saved.model, x)));
    delay(100);
}
