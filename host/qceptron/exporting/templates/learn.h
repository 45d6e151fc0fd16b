static inline int32_t qc_saturate(qc_t *m, int32_t value, int32_t limit) {
    if (value >= -limit && value <= limit) return value;
    qc_count(m->header + QC_SATURATED);
    return value > 0 ? limit : -limit;
}

/* Steps the generator that rounds at random, and returns its top bits. */
static inline int32_t qc_dither(qc_t *m, uint8_t bits) {
    m->header[QC_DITHER] = (m->header[QC_DITHER] + QC_DITHER_STEP) & QC_WORD_LIMIT;
    return m->header[QC_DITHER] >> (29 - bits);
}

/* Adds gain * input to each weight. The gain is error * rate, rounded so that its mean is exact. */
static inline void qc_update(
    qc_t *m, int32_t *weights, const int16_t *inputs, int count, int32_t error, int32_t gain_limit
) {
    if (!error) return;
    uint8_t shift = (uint8_t)m->header[QC_RATE_SHIFT];
    int32_t gain = qc_saturate(m, error, QC_ERROR_LIMIT) * m->header[QC_RATE];
    gain = qc_saturate(m, (gain + qc_dither(m, shift)) >> shift, gain_limit);
    if (!gain) return;
    for (const int16_t *end = inputs + count; inputs != end; weights++) {
        int32_t weight = *weights + gain * *inputs++;
        if (weight > QC_WORD_LIMIT || weight < -QC_WORD_LIMIT)
            weight = qc_saturate(m, weight, QC_WORD_LIMIT);
        *weights = weight;
    }
}
//% if hidden

/* A hidden neuron's error comes back along its outgoing weights, before those change. */
static inline int32_t qc_blame(const qc_t *m, int unit, const int32_t *errors) {
    int32_t blame = 0;
    for (int row = 0; row < QC_OUTPUTS; row++)
        blame += (m->weights[row][1 + unit] >> QC_BLAME_WEIGHT_SHIFT) * errors[row]
            >> QC_BLAME_PRODUCT_SHIFT;
    return (blame + ((int32_t)1 << QC_BLAME_SHIFT >> 1)) >> QC_BLAME_SHIFT;
}
//% endif
//% if mask

/* Which inputs each output sees, 16 to a word. */
static const int32_t qc_mask[QC_OUTPUTS][${mask[0]|length}] QC_IN_FLASH = ${mask|table};

static inline void qc_apply_mask(qc_t *m) {
    for (int row = 0; row < QC_OUTPUTS; row++)
        for (int at = 0; at < QC_INPUTS; at++)
            if (!(qc_read(qc_mask[row] + (at >> 4)) >> (at & 15) & 1)) m->weights[row][1 + at] = 0;
}
//% endif
//% if has_short_weights

/* Rounds weights to their word length, up or down at random. */
static inline void qc_shorten(qc_t *m, int32_t *weights, int count) {
    const int32_t limit = QC_WORD_LIMIT >> QC_SPARE_BITS;
    for (; count--; weights++) {
        int32_t weight = (*weights + qc_dither(m, QC_SPARE_BITS)) >> QC_SPARE_BITS;
        *weights = qc_clamp(weight, -limit, limit) * ((int32_t)1 << QC_SPARE_BITS);
    }
}
//% endif
//% if rule.averages

/* The running means span about half of the steps so far, and at most 4,096. */
static inline void qc_average(qc_t *m) {
    int32_t steps = m->header[QC_STEPS_LOW] + m->header[QC_PHASE];
    uint8_t shift = QC_LONGEST_AVERAGE;
    while (shift && steps < (int32_t)4 << shift && !m->header[QC_STEPS_HIGH]) shift--;
    for (int row = 0; row < QC_OUTPUTS; row++)
        for (int at = 0; at < QC_TERMS; at++)
            m->means[row][at] += (((m->weights[row][at] - m->means[row][at]) >> shift) + 1) >> 1;
}
//% endif

//% set low, high = ("0", "QC_CLASSES - 1") if classes else ("-QC_READING_LIMIT", "QC_READING_LIMIT")
//% if targets > 1
/* One step towards an answer for each target. If one is out of range, it changes nothing and
 * returns -1. Otherwise it returns 0. */
static inline int qc_learn(qc_t *m, const int32_t *x, const int32_t *y) {
    for (int target = 0; target < QC_TARGETS; target++)
        if (y[target] < ${low} || y[target] > ${high}) return -1;
//% else
/* One step towards an answer. If that is out of range, it changes nothing and returns -1.
 * Otherwise it returns 0. */
static inline int qc_learn(qc_t *m, const int32_t *x, int32_t answer) {
    const int32_t *y = &answer;
    if (answer < ${low} || answer > ${high}) return -1;
//% endif
    qc_take(m, x);
//% if not classes
    for (int at = 0; at < QC_TARGETS; at++)
        m->targets[at] = qc_scale(QC_INPUTS + at, y[at], m->clips + QC_INPUTS + at);
//% endif
//% if hidden
    int16_t units[QC_TERMS];
    qc_find_units(m, units);
//% endif
    qc_score(m, m->weights, ${seen});

    int32_t errors[QC_OUTPUTS];
    qc_find_errors(m, ${"y" if classes else "m->targets"}, errors);
//% if hidden
//% if not classes
    for (int row = 0; row < QC_OUTPUTS; row++)
        errors[row] = qc_saturate(m, errors[row], QC_ERROR_LIMIT);
//% endif
    int32_t blame[QC_HIDDEN];
    for (int unit = 0; unit < QC_HIDDEN; unit++)
        blame[unit] = units[1 + unit] ? qc_blame(m, unit, errors) : 0;
//% endif
    for (int row = 0; row < QC_OUTPUTS; row++)
        qc_update(m, m->weights[row] + QC_FIXED_TERMS, ${seen} + QC_FIXED_TERMS,
                  QC_TERMS - QC_FIXED_TERMS, errors[row], QC_GAIN_LIMIT);
//% if hidden
    for (int unit = 0; unit < QC_HIDDEN; unit++)
        qc_update(m, m->hidden_weights[unit], m->inputs, 1 + QC_INPUTS, blame[unit],
            QC_HIDDEN_GAIN_LIMIT);
//% endif

    if (++m->header[QC_PHASE] >= m->header[QC_INTERVAL]) qc_end_period(m->header);
//% if rule.probabilistic
    qc_watch(m->header, y, errors);
//% endif
//% if mask
    qc_apply_mask(m);
//% endif
//% if has_short_weights
//% for name, rows, width in layers if name != "means"
    for (int row = 0; row < ${rows}; row++) qc_shorten(m, m->${name}[row], ${width});
//% endfor
//% endif
//% if rule.averages
    qc_average(m);
//% endif
    return 0;
}
