/* The answer for the latest sample. After qc_learn, it is the one from before the update. */
static inline int32_t qc_answer(const qc_t *m${", int target" if targets > 1 else ""}) {
//% set target = "target" if targets > 1 else "0"
//% if not classes
    const int32_t *entry = qc_scaling[QC_INPUTS + ${target}];
    uint8_t shift = (uint8_t)(qc_read(entry + QC_SHIFT) + 1);
    int32_t multiplier = qc_read(entry + QC_MULTIPLIER), limit = QC_WORD_LIMIT >> shift;
    int32_t value = qc_clamp(${"qc_curve" if curved else ""}(m->scores[${target}]), -limit, limit);
    value = qc_divide_down(value * ((int32_t)1 << shift) + (multiplier >> 1), multiplier);
    return value + (qc_read(entry + QC_LOW) + qc_read(entry + QC_MIDDLE));
//% elif independent
    int32_t net = m->scores[${target}];
    return qc_size(net) < m->header[QC_REJECT] ? QC_UNSURE : net >= 0;
//% else
    int32_t top = m->scores[0], second = -QC_READING_LIMIT;
    int best = 0;
    for (int row = 1; row < QC_OUTPUTS; row++) {
        if (m->scores[row] > top) { /* a tie goes to the first */
            second = top;
            top = m->scores[row];
            best = row;
        } else if (m->scores[row] > second) {
            second = m->scores[row];
        }
    }
    return top - second < m->header[QC_REJECT] ? QC_UNSURE : best;
//% endif
}

//% set answer = "a class, or QC_UNSURE" if classes else "a whole value"
//% if targets > 1
/* Gives each target ${answer}. It counts any reading that clips. */
static inline void qc_predict(qc_t *m, const int32_t *x, int32_t *y) {
//% else
/* Returns ${answer}. It counts any reading that clips. */
static inline int32_t qc_predict(qc_t *m, const int32_t *x) {
//% endif
    qc_take(m, x);
//% if hidden
    int16_t units[QC_TERMS];
    qc_find_units(m, units);
//% endif
    qc_score(m, m->${"means" if rule.averages else "weights"}, ${seen});
//% if targets > 1
    for (int target = 0; target < QC_TARGETS; target++) y[target] = qc_answer(m, target);
//% else
    return qc_answer(m);
//% endif
}
