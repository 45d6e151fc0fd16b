// The least firmware that `qceptron compare --device PORT` can check. Export with --agent.
#include "model.h"

model_t model;
#ifdef MODEL_AXES
model_window_t window;
#endif

int get_byte() { return Serial.read(); }
void put_byte(uint8_t byte) { Serial.write(byte); }

void setup() {
    Serial.begin(115200);
    model_init(&model);
#ifdef MODEL_AXES
    model_window_init(&window);
#endif
}

void loop() {
#ifdef MODEL_AXES
    if (model_serve(&model, &window, get_byte, put_byte)) return;
#else
    if (model_serve(&model, get_byte, put_byte)) return;
#endif
    // YOUR PROGRAM goes here. It pauses while the host uses the model.
}
