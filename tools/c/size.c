/* The least program that uses a model, for its size. NO_MODEL leaves all of the model out. */
#include "model.h"

volatile int32_t pin;

int main(void) {
#ifndef NO_MODEL
    static model_t model;
    int32_t row[MODEL_INPUTS + MODEL_TARGETS], *x = row;
    model_init(&model);
#ifdef MODEL_AXES
    static model_window_t window;
    model_window_init(&window);
    x = window.features;
#endif
    for (;;) {
        for (int at = 0; at < MODEL_INPUTS + MODEL_TARGETS; at++) row[at] = pin;
#ifdef MODEL_AXES
        if (!model_window_push(&window, row)) continue;
#endif
#if MODEL_TARGETS > 1
        model_learn(&model, x, row + MODEL_INPUTS);
        model_predict(&model, x, row + MODEL_INPUTS);
        pin = row[MODEL_INPUTS] + row[MODEL_INPUTS + 1];
#else
        model_learn(&model, x, pin);
        pin = model_predict(&model, x);
#endif
#ifdef WITH_ALARM
        pin = model_confidence(&model);
        pin = model_alarm(&model, x);
#endif
    }
#endif
    return (int)pin;
}
