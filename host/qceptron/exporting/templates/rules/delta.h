//% if curved
/* Each error is the miss times the curve's slope, with 14 fraction bits. */
//% else
/* Each error is target - net input, rounded to nearest. */
//% endif
static inline void qc_find_errors(const qc_t *m, const int32_t *targets, int32_t *errors) {
    for (int row = 0; row < QC_OUTPUTS; row++) {
//% if curved
        int32_t value = qc_curve(m->scores[row]);
        int32_t slope = ${"(QC_UNITY + value)" if activation == "tanh" else "value"} * (QC_UNITY - value);
        errors[row] = ((targets[row] - value) * ((slope + QC_UNITY / 2) >> 14) + QC_UNITY / 2)
            >> 14;
//% else
        const int32_t shift = QC_SCORE_FRAC - QC_ERROR_FRAC;
        errors[row] = (targets[row] - m->scores[row] + ((int32_t)1 << shift >> 1)) >> shift;
//% endif
    }
}
