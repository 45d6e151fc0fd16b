typedef struct {
    int32_t features[QC_INPUTS]; /* every axis of the newest reading, then of the one before... */
    int32_t wait;                /* readings until it is full */
    int32_t clipped;             /* how many readings were out of range */
} qc_window_t;

/* Forgets the readings so far, as after a gap in the stream. */
static inline void qc_window_reset(qc_window_t *w) { w->wait = QC_LENGTH; }

static inline void qc_window_init(qc_window_t *w) {
    memset(w, 0, sizeof *w);
    qc_window_reset(w);
}

/* Takes a whole reading for each axis. Returns 1 if w->features now holds a sample. */
static inline int qc_window_push(qc_window_t *w, const int32_t *reading) {
    memmove(w->features + QC_AXES, w->features, (QC_INPUTS - QC_AXES) * sizeof *w->features);
    for (int axis = 0; axis < QC_AXES; axis++) {
        w->features[axis] = qc_clamp(reading[axis], -QC_READING_LIMIT, QC_READING_LIMIT);
        if (w->features[axis] != reading[axis] && w->clipped < QC_READING_LIMIT) w->clipped++;
    }
    if (w->wait > 1) {
        w->wait--;
        return 0;
    }
    return 1;
}
