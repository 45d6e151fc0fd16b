/* Whether a step's miss can show a changed world. A run of one label shows only that its class is
 * hard, and each step of a long one excuses a step that follows. */
static inline int qc_miss_counts(int32_t *header, const int32_t *y) {
    int32_t label = y[0], run = header[QC_RUN], excused = run >> 5 & QC_MOST_EXCUSED;
//% if targets > 1
    for (int target = 1; target < QC_TARGETS; target++)
        label = (label * 2 + y[target]) % QC_LABEL_PRIME;
//% endif
    run = run >> 15 == label ? run & QC_LONG_RUN : 0;
    if (run < QC_LONG_RUN) run++;
    excused = qc_clamp(run == QC_LONG_RUN ? excused + 1 : excused - 1, 0, QC_MOST_EXCUSED);
    header[QC_RUN] = label << 15 | excused << 5 | run;
    return run <= QC_COUNTED_IN_A_RUN && !excused;
}

/* Runs a finished schedule again, quickly, when the model starts to miss much more than usual. */
static inline void qc_watch(int32_t *header, const int32_t *y, const int32_t *errors) {
    if (!header[QC_RESTART]) return;
    int32_t recent = header[QC_RECENT_MISS], usual = header[QC_USUAL_MISS], miss = usual;
    if (qc_miss_counts(header, y)) {
        miss = 0;
        for (int row = 0; row < QC_OUTPUTS; row++)
            if (qc_size(errors[row]) > miss) miss = qc_size(errors[row]);
        miss <<= 10;
    }
    recent += (miss - recent) >> 8;
    usual += (miss - usual) >> 12;
    if (header[QC_HALVINGS]) {
        usual = recent;
    } else if (recent > usual + (usual >> 2) + ((int32_t)1 << 19)) {
        qc_end_period(header);
        header[QC_HALVINGS] = header[QC_RESTART];
        header[QC_RATE_SHIFT] -= header[QC_RESTART];
        if (header[QC_INTERVAL] > QC_RESTART_INTERVAL) header[QC_INTERVAL] = QC_RESTART_INTERVAL;
    }
    header[QC_RECENT_MISS] = recent;
    header[QC_USUAL_MISS] = usual;
}
