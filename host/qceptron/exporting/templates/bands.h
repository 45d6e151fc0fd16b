/* A quarter wave of sines, with 15 fraction bits. */
static const int32_t qc_sines[QC_FFT_SIZE / 4 + 1] QC_IN_FLASH = ${sines|table};

/* For each reading: its Hann weight << 12 | its place in the FFT's buffer. */
static const int32_t qc_taper[QC_LENGTH] QC_IN_FLASH = ${taper|table};

static inline uint8_t qc_bit_length(int32_t value) {
    uint8_t bits = 0;
    for (; value; value >>= 1) bits++;
    return bits;
}

/* (x * first + y * second) >> 15. Each is multiplied in two halves, to stay within 31 bits. */
static inline int32_t qc_blend(int32_t x, int32_t y, int32_t first, int32_t second) {
    int32_t low = ((x & 16383) * first + (y & 16383) * second) >> 14;
    return (low + (x >> 14) * first + (y >> 14) * second) >> 1;
}

/* A radix-2 FFT in place. Each pair of readings counts as one complex number. */
static inline void qc_transform(int32_t *work) {
    const int quarter = QC_FFT_SIZE / 4;
    for (int half = 2; half < QC_FFT_SIZE; half *= 2) {
        for (int turn = 0; turn < half / 2; turn++) {
            int angle = turn * (int)(QC_FFT_SIZE / half);
            int beyond = angle > quarter ? angle - quarter : quarter - angle;
            int32_t sine = qc_read(qc_sines + quarter - beyond);
            int32_t cosine = qc_read(qc_sines + beyond);
            if (angle > quarter) cosine = -cosine;
            for (int at = 2 * turn; at < QC_FFT_SIZE; at += 2 * half) {
                int32_t *low = work + at, *high = low + half, real = high[0], imaginary = high[1];
                if (turn) {
                    real = qc_blend(high[0], high[1], cosine, sine);
                    imaginary = qc_blend(high[1], high[0], cosine, -sine);
                }
                high[0] = low[0] - real;
                high[1] = low[1] - imaginary;
                low[0] += real;
                low[1] += imaginary;
            }
        }
    }
}

/* From the FFT of those pairs to that of the readings, but for signs. */
static inline void qc_untangle(int32_t *work) {
    const int quarter = QC_FFT_SIZE / 4;
    work[QC_FFT_SIZE] = work[0];
    work[QC_FFT_SIZE + 1] = work[1];
    for (int angle = 0; angle <= quarter; angle++) {
        int32_t *low = work + 2 * angle, *high = work + QC_FFT_SIZE - 2 * angle;
        int32_t sine = qc_read(qc_sines + angle), cosine = qc_read(qc_sines + quarter - angle);
        int32_t sum = (low[1] + high[1]) >> 1, odd = (high[0] - low[0]) >> 1;
        int32_t even_real = high[0] - odd, even_imaginary = low[1] - sum;
        int32_t real = qc_blend(sum, odd, cosine, sine);
        int32_t imaginary = qc_blend(odd, sum, cosine, -sine);
        high[0] = even_real - real;
        high[1] = even_imaginary - imaginary;
        low[0] = even_real + real;
        low[1] = even_imaginary + imaginary;
    }
}

/* For 1 <= value < 2^30, with 14 fraction bits. */
static inline int32_t qc_log2(int32_t value) {
    uint8_t bits = qc_bit_length(value);
    int32_t fraction = (value << (30 - bits) >> 15) - 16384;
    int32_t bend = QC_BEND_0 - (fraction * (QC_BEND_1 - (fraction * QC_BEND_2 >> 14)) >> 14);
    bend = (fraction * (16384 - fraction) >> 14) * bend >> 14;
    return (int32_t)(bits - 1) * 16384 + fraction + bend;
}

/* log2 of the sum of these words' squares, less 11, with 14 fraction bits. */
static inline int32_t qc_log_energy(const int32_t *start, const int32_t *end) {
    int32_t peak = 0, upper = 0, lower = 0;
    for (const int32_t *at = start; at != end; at++) peak |= *at < 0 ? ~*at : *at;
    uint8_t down = qc_bit_length(peak >> 14);
    for (const int32_t *at = start; at != end; at += 2) {
        int32_t real = at[0] >> down, imaginary = at[1] >> down;
        int32_t square = real * real + imaginary * imaginary;
        upper += square >> 14;
        lower += square & 16383;
    }
    return qc_log2(((upper << 3) + (lower >> 11)) | 1) + (int32_t)down * 32768;
}

/* The readings are first raised until the largest possible sum just fits 28 bits. So a quiet signal
 * keeps as many bits as a loud one, and nothing can wrap. */
static inline void qc_measure_bands(
    qc_window_t *w, const int32_t *ring, int32_t total, int32_t *features
) {
    uint8_t up = (uint8_t)(30 - QC_FFT_BITS - qc_bit_length(features[2]));
    int32_t mean = features[0] + QC_RING_BIAS, gain = (int32_t)1 << up, place = w->next;
    int32_t fraction = qc_divide_down((total - mean * QC_LENGTH) * gain, QC_LENGTH);
    memset(w->work, 0, sizeof w->work);
    for (int at = 0; at < QC_LENGTH; at++) {
        int32_t value = (ring[place] - mean) * gain - fraction, entry = qc_read(qc_taper + at);
        w->work[entry & 4095] = qc_blend(value, 0, entry >> 12, 0) >> 1;
        if (++place == QC_LENGTH) place = 0;
    }
    qc_transform(w->work);
    qc_untangle(w->work);
    const int32_t *start = w->work + 2;
    for (int band = 0; band < QC_BANDS; band++) {
        const int32_t *end = w->work + 2 * ((band + 1) * (QC_FFT_SIZE / 2) / QC_BANDS + 1);
        int32_t level = (qc_log_energy(start, end) + QC_LOG_OFFSET - (int32_t)up * 32768 + 32) >> 6;
        features[4 + band] = level < 0 ? 0 : level;
        start = end;
    }
}
