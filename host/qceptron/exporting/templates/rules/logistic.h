/* Each error is target - probability, with 14 fraction bits. */
static inline void qc_find_errors(const qc_t *m, const int32_t *y, int32_t *errors) {
//% if independent
    for (int row = 0; row < QC_OUTPUTS; row++)
        errors[row] = y[row] * QC_UNITY - qc_sigmoid(m->scores[row]);
//% else
    int32_t top = m->scores[0], total = 0;
    for (int row = 1; row < QC_OUTPUTS; row++)
        if (m->scores[row] > top) top = m->scores[row];
    for (int row = 0; row < QC_OUTPUTS; row++) {
        errors[row] = qc_decay(top - m->scores[row]);
        total += errors[row];
    }
    for (int row = 0; row < QC_OUTPUTS; row++)
        errors[row] = (row == y[0] ? QC_UNITY : 0) - (errors[row] * QC_UNITY + (total >> 1))
            / total;
//% endif
}
