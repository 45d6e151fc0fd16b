/* For each class and input: its mean, in quarter steps of a 12-bit input, and its variance. */
static const int32_t qc_profile[${profile|length}][2 * QC_INPUTS] QC_IN_FLASH = ${profile|table};

/* For each class, the distance that gives a novelty of 100. */
static const int32_t qc_limits[${limits|length}] QC_IN_FLASH = ${limits|table};

/* For each input: a reading beyond these two makes a sample as novel as can be. */
static const int32_t qc_sound_ranges[QC_INPUTS][2] QC_IN_FLASH = ${sound_ranges|table};

/* The mean squared distance from the nearest class, in its deviations. */
static inline int32_t qc_novelty(const int32_t *x) {
    int32_t least = 100 * QC_FARTHEST >> 8, totals[${profile|length}] = {0};
    for (int at = 0; at < QC_INPUTS; at++) {
        int32_t clips = 0, probe = qc_scale(at, x[at], &clips) * 16384 >> (QC_INPUT_BITS + 2);
        const int32_t *sound = qc_sound_ranges[at];
        if (clips && (x[at] < qc_read(sound) || x[at] > qc_read(sound + 1))) return least;
        for (int row = 0; row < ${profile|length}; row++) {
            int32_t square = probe * 4 - qc_read(qc_profile[row] + 2 * at);
            int32_t variance = qc_read(qc_profile[row] + 2 * at + 1);
            square *= square;
            if (square >> 22) variance = variance >> 8 ? variance >> 8 : 1;
            else square <<= 8;
            totals[row] += qc_clamp(square / variance, 0, QC_FARTHEST);
        }
    }
    for (int row = 0; row < ${profile|length}; row++)
        least = qc_clamp(100 * (totals[row] / QC_INPUTS) / qc_read(qc_limits + row), 0, least);
    return least;
}
