/* The least program that uses a model, for its size. NO_MODEL leaves all of the model out. */
#include "model.h"

volatile int32_t pin;

#if defined(MODEL_HAS_AGENT) && !defined(NO_MODEL)
static int get(void) { return (int)pin; }
static void put(uint8_t byte) { pin = byte; }
#endif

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
#if defined(MODEL_HAS_AGENT) && defined(MODEL_AXES)
        if (model_serve(&model, &window, get, put)) continue;
#elif defined(MODEL_HAS_AGENT)
        if (model_serve(&model, get, put)) continue;
#endif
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
#ifdef MODEL_HAS_TEACH
        model_teach(&model, x, pin);
#elif defined(MODEL_MOST_REFERENCES)
        model_trim(&model, x, x, (int)pin);
#endif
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
