/* No intermediate below leaves 31 bits, whatever the readings. Counts stop at their limit. */
static inline void qc_count(int32_t *counter) {
    if (*counter < QC_WORD_LIMIT) ++*counter;
}

static inline int32_t qc_size(int32_t value) { return value < 0 ? -value : value; }

static inline int32_t qc_clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}
//% if divides_down

static inline int32_t qc_divide_down(int32_t value, int32_t divisor) {
    return value / divisor - (value % divisor < 0);
}
//% endif

/* A reading clips to its column's range, and is rounded to nearest. */
static inline int32_t qc_scale(int column, int32_t reading, int32_t *clips) {
    const int32_t *entry = qc_scaling[column];
    int32_t low = qc_read(entry + QC_LOW), high = low + qc_read(entry + QC_SPAN);
    if (reading < low || reading > high) {
        reading = reading < low ? low : high;
        qc_count(clips);
    }
    reading = (reading - low - qc_read(entry + QC_MIDDLE)) * qc_read(entry + QC_MULTIPLIER);
    return ((reading >> (uint8_t)qc_read(entry + QC_SHIFT)) + 1) >> 1;
}

/* The low bits of each weight and of each product drop, so the sum stays within 2^29. */
static inline int32_t qc_net(const int32_t *weights, const int16_t *inputs) {
    const int16_t *end = inputs + QC_TERMS;
    int32_t net = 0;
    while (inputs != end) net += (*weights++ >> QC_WEIGHT_SHIFT) * *inputs++ >> QC_PRODUCT_SHIFT;
    return net;
}
//% if hidden

/* Each hidden neuron is max(0, its net input). They follow a bias input too. */
static inline void qc_find_units(const qc_t *m, int16_t *units) {
    units[0] = QC_BIAS_INPUT;
    for (int unit = 0; unit < QC_HIDDEN; unit++) {
        const int32_t *weights = m->hidden_weights[unit];
        int32_t net = 0;
        for (int at = 0; at <= QC_INPUTS; at++)
            net += (weights[at] >> QC_HIDDEN_WEIGHT_SHIFT) * m->inputs[at]
                >> QC_HIDDEN_PRODUCT_SHIFT;
        net = qc_clamp(net, 0, QC_UNIT_LIMIT);
        units[1 + unit] = (int16_t)(((net * 2 >> QC_UNIT_SHIFT) + 1) >> 1);
    }
}
//% endif

static inline void qc_take(qc_t *m, const int32_t *x) {
    for (int at = 0; at < QC_INPUTS; at++)
        m->inputs[1 + at] = (int16_t)qc_scale(at, x[at], m->clips + at);
}

static inline void qc_score(qc_t *m, int32_t (*weights)[QC_TERMS], const int16_t *inputs) {
    for (int row = 0; row < QC_OUTPUTS; row++) m->scores[row] = qc_net(weights[row], inputs);
}
