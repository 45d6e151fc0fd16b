/* Times an exported classifier, and the same model as one would write it in floats. */
#include <math.h>

#include "chip.h"
#include "model.h"

#define CALLS 64
#define MODEL_TERMS (1 + MODEL_INPUTS)
#define CALLED __attribute__((noinline, noclone))

static model_t model;
static float centres[MODEL_INPUTS], factors[MODEL_INPUTS], rate;
static float weights[MODEL_OUTPUTS][MODEL_TERMS], inputs[MODEL_TERMS], nets[MODEL_OUTPUTS];

static CALLED int32_t float_predict(const int32_t *x) {
    int best = 0;
    for (int at = 0; at < MODEL_INPUTS; at++)
        inputs[1 + at] = ((float)x[at] - centres[at]) * factors[at];
    for (int row = 0; row < MODEL_OUTPUTS; row++) {
        float net = weights[row][0];
        for (int at = 1; at < MODEL_TERMS; at++) net += weights[row][at] * inputs[at];
        nets[row] = net;
        if (net > nets[best]) best = row;
    }
    return MODEL_OUTPUTS > 1 ? best : nets[0] >= 0;
}

static CALLED void float_learn(const int32_t *x, int32_t y) {
    int32_t best = float_predict(x);
    float top = MODEL_OUTPUTS > 1 ? nets[best] : 0, total = MODEL_OUTPUTS > 1 ? 0 : 1;
    for (int row = 0; row < MODEL_OUTPUTS; row++) total += nets[row] = (float)expf(nets[row] - top);
    for (int row = 0; row < MODEL_OUTPUTS; row++) {
        float gain = rate * ((float)(MODEL_OUTPUTS > 1 ? row == y : y) - nets[row] / total);
        weights[row][0] += gain;
        for (int at = 1; at < MODEL_TERMS; at++) weights[row][at] += gain * inputs[at];
    }
}

static CALLED int32_t fixed_predict(const int32_t *x) { return model_predict(&model, x); }
static CALLED void fixed_learn(const int32_t *x, int32_t y) { model_learn(&model, x, y); }

static void copy_model(void) {
    rate = (float)model.header[MODEL_RATE] / (float)((int32_t)4 << model.header[MODEL_RATE_SHIFT]);
    for (int at = 0; at < MODEL_INPUTS; at++) {
        const int32_t *entry = &model_scaling[at * MODEL_SCALER_WORDS];
        centres[at] = (float)(model_read(entry + MODEL_LOW) + model_read(entry + MODEL_MIDDLE));
        factors[at] = (float)model_read(entry + MODEL_MULTIPLIER)
            / (float)((int32_t)512 << model_read(entry + MODEL_SHIFT));
    }
    for (int row = 0; row < MODEL_OUTPUTS; row++)
        for (int at = 0; at < MODEL_TERMS; at++)
            weights[row][at] = (float)model.weights[row * MODEL_TERMS + at] / 16777216;
}

#define TIMED(total, call) (start_clock(), (call), total += read_clock())

int main(void) {
    int32_t x[MODEL_INPUTS], totals[4] = {0}, fixed, floating, agreed = 0;
    uint32_t seed = 1;
    model_init(&model);
    copy_model();
    for (int32_t call = 0; call < CALLS; call++) {
        for (int at = 0; at < MODEL_INPUTS; at++) { /* within two deviations */
            int32_t quarter = model_read(&model_scaling[at * MODEL_SCALER_WORDS + MODEL_SPAN]) / 4;
            seed = seed * 1664525 + 1;
            x[at] = (int32_t)centres[at] + (int32_t)((seed >> 8) % (uint32_t)quarter) - quarter / 2;
        }
        TIMED(totals[0], fixed_learn(x, call % MODEL_CLASSES));
        TIMED(totals[1], float_learn(x, call % MODEL_CLASSES));
        TIMED(totals[2], fixed = fixed_predict(x));
        TIMED(totals[3], floating = float_predict(x));
        agreed += fixed == floating;
    }
    for (int at = 0; at < 4; at++) say(totals[at] / CALLS);
    say(100 * agreed / CALLS);
    return finish();
}
