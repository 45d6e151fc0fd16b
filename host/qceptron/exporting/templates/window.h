typedef struct {
    int32_t features[QC_INPUTS];
    int32_t rings[QC_AXES][QC_LENGTH]; /* each reading plus QC_RING_BIAS */
//% if bands
    int32_t work[QC_FFT_SIZE + 2];
//% endif
    int32_t wait;    /* readings until a window ends */
    int32_t clipped; /* how many readings were out of range */
    int32_t next;    /* the place of the oldest reading */
} qc_window_t;

/* For each axis: its lowest reading, the span up to its highest, and a right shift. */
static const int32_t qc_axes[QC_AXES][3] QC_IN_FLASH = ${axes|table};

/* Forgets the readings so far, as after a gap in the stream. */
static inline void qc_window_reset(qc_window_t *w) { w->wait = QC_LENGTH; }

static inline void qc_window_init(qc_window_t *w) {
    memset(w, 0, sizeof *w);
    qc_window_reset(w);
}

//% if bands
//% include "bands.h"

//% endif
/* An axis's mean, mean deviation, range and mean absolute difference, rounded to nearest. */
static inline void qc_describe(qc_window_t *w, int axis) {
    const int32_t *ring = w->rings[axis];
    int32_t *features = w->features + axis * (QC_INPUTS / QC_AXES);
    int32_t total = 0, travel = 0, distance = 0, low = ring[0], high = ring[0];
    for (int at = 0; at < QC_LENGTH; at++) {
        total += ring[at];
        if (ring[at] < low) low = ring[at];
        if (ring[at] > high) high = ring[at];
        if (at != w->next) travel += qc_size(ring[at] - ring[at ? at - 1 : QC_LENGTH - 1]);
    }
    int32_t mean = (total + (QC_LENGTH >> 1)) / QC_LENGTH;
    for (int at = 0; at < QC_LENGTH; at++) distance += qc_size(ring[at] - mean);
    features[0] = mean - QC_RING_BIAS;
    features[1] = (distance + (QC_LENGTH >> 1)) / QC_LENGTH;
    features[2] = high - low;
    features[3] = (travel + ((QC_LENGTH - 1) >> 1)) / (QC_LENGTH - 1);
//% if bands
    qc_measure_bands(w, ring, total, features);
//% endif
}

/* Takes a whole reading for each axis. Returns 1 if w->features now holds a new sample. */
static inline int qc_window_push(qc_window_t *w, const int32_t *reading) {
    for (int axis = 0; axis < QC_AXES; axis++) {
        int32_t low = qc_read(qc_axes[axis]);
        int32_t held = qc_clamp(reading[axis], low, low + qc_read(qc_axes[axis] + 1));
        if (held != reading[axis] && w->clipped < QC_READING_LIMIT) w->clipped++;
        w->rings[axis][w->next] = (held - low) >> (uint8_t)qc_read(qc_axes[axis] + 2);
    }
    if (++w->next == QC_LENGTH) w->next = 0;
    if (--w->wait) return 0;
    w->wait = QC_HOP;
    for (int axis = 0; axis < QC_AXES; axis++) qc_describe(w, axis);
    return 1;
}
