/* Each error is (target - net input) / (damping + |x|^2). */
static inline void qc_find_errors(const qc_t *m, const int32_t *targets, int32_t *errors) {
    int32_t energy = qc_energy(m) + m->header[QC_DAMPING];
    for (int row = 0; row < QC_OUTPUTS; row++) {
        int32_t miss = targets[row] - m->scores[row];
        int32_t size = miss ? qc_ratio(qc_size(miss), energy,
            QC_ENERGY_FRAC - QC_SCORE_FRAC + QC_ERROR_FRAC) : 0;
        errors[row] = miss > 0 ? size : -size;
    }
}
