/* Counts the steps of the schedule's period, and halves the rate if a halving is left. */
static inline void qc_end_period(int32_t *header) {
    int32_t low = header[QC_STEPS_LOW] + header[QC_PHASE];
    header[QC_PHASE] = 0;
    header[QC_STEPS_LOW] = low & 0xFFFFFF;
    if (low >> 24) qc_count(header + QC_STEPS_HIGH);
    if (header[QC_HALVINGS]) {
        header[QC_HALVINGS]--;
        header[QC_RATE_SHIFT]++;
    }
}
