//# self_test.py does the same with the core, and so finds QC_RIGHT_HASH.
//% macro scaling(word)
${("m.scaling[%s]" if rescales else "qc_read(&qc_scaling[%s])") % ("at * QC_SCALER_WORDS + QC_" + word)-}
//% endmacro
/* A reading in or just around a range, from a generator that is the same everywhere. */
static inline int32_t qc_test_reading(uint32_t *seed, int32_t low, int32_t span) {
    *seed = *seed * (uint32_t)QC_TEST_MULTIPLIER + 1;
    int32_t share = (int32_t)(*seed >> 26), middle = low + (span >> 1);
    if (share < 2) return share ? low + span + 1 : low - 1;
    return middle + (((int32_t)((*seed >> 1) % ((uint32_t)span + 1)) - (span >> 1)) >> (share & 3));
}

/* Replays some steps, and returns 0 if they give what the host got.
 * It needs room on the stack for a qc_t. */
static inline int qc_self_test(void) {
    static const int32_t constants[] QC_IN_FLASH = @CONSTANTS@;
    int32_t hash = qc_mix_table(0, constants, sizeof constants / sizeof *constants);
//% for name, place in program.tables.items()
    hash = qc_mix_table(hash, qc_${name}, ${place.items|length});
//% endfor

    qc_t m;
    int32_t row[QC_INPUTS + QC_TARGETS], *y = row + QC_INPUTS;
    uint32_t seed = 1;
    qc_init(&m);
    hash = qc_integers_mix(hash, qc_checksum(&m));
    for (int step = 0; step < QC_TEST_STEPS; step++) {
        for (int at = 0; at < QC_COLUMNS; at++)
            row[at] = qc_test_reading(&seed, ${scaling("LOW")},
                ${scaling("SPAN")});
//% if classes
        for (int at = 0; at < QC_TARGETS; at++) y[at] = (step + at * step / 2) % QC_CLASSES;
//% endif
//% if probabilistic
        if (step == QC_TEST_STEPS - 2) { /* as if the schedule had ended, and the world changed */
            m.header[QC_RATE_SHIFT] += m.header[QC_HALVINGS];
            m.header[QC_HALVINGS] = m.header[QC_USUAL_MISS] = 0;
            m.header[QC_RECENT_MISS] = (int32_t)1 << 24;
        }
//% endif
        hash = qc_integers_mix(hash, qc_learn(&m, row, ${"y" if targets > 1 else "*y"}));
//% if "teach" in roots
        hash = qc_integers_mix(hash, qc_teach(&m, row, *y));
//% endif
        hash = qc_integers_mix(hash, qc_checksum(&m));
//% if targets > 1
        qc_predict(&m, row, y);
//% else
        *y = qc_predict(&m, row);
//% endif
        hash = qc_mix_words(hash, y, QC_TARGETS);
//% if classes
        hash = qc_integers_mix(hash, qc_confidence(&m));
//% endif
//% if "novelty" in roots
        hash = qc_integers_mix(hash, qc_novelty(${"&m, " if "teach" in roots else ""}row));
        hash = qc_integers_mix(hash, qc_blame(&m, row));
        hash = qc_integers_mix(hash, qc_alarm(&m, row));
//% endif
    }
//% if "refit" in roots

    int32_t samples[2 * QC_INPUTS], levels[2 * QC_TARGETS];
    for (int at = 0; at < QC_INPUTS; at++) {
        int32_t middle = ${scaling("MIDDLE")};
        samples[at] = ${scaling("LOW")} + middle;
        samples[QC_INPUTS + at] = samples[at] + (${scaling("SPAN")} - middle) / 8;
    }
    for (int at = 0; at < 2; at++) {
//% if targets > 1
        qc_predict(&m, samples + at * QC_INPUTS, y);
//% else
        *y = qc_predict(&m, samples + at * QC_INPUTS);
//% endif
        for (int target = 0; target < QC_TARGETS; target++)
            levels[at * QC_TARGETS + target] = y[target] + 1 + 2 * at;
    }
    hash = qc_integers_mix(hash, qc_trim(&m, samples, levels, 2));
    hash = qc_integers_mix(hash, qc_checksum(&m));
    qc_untrim(&m);
    hash = qc_integers_mix(hash, qc_checksum(&m));
//% endif
//% if window

    static qc_window_t w; /* so that the linker, and not the stack, finds that it does not fit */
    qc_window_init(&w);
    for (int step = 0; step < QC_WINDOW_LENGTH + QC_TEST_STEPS; step++) {
        for (int axis = 0; axis < QC_AXES; axis++)
//% if "ranges" in program.tables
            row[axis] = qc_test_reading(&seed, qc_read(&qc_ranges[axis * QC_RANGE_WORDS]),
                qc_read(&qc_ranges[axis * QC_RANGE_WORDS + QC_RANGE_SPAN]));
//% else
            row[axis] = qc_test_reading(&seed, -QC_READING_LIMIT, QC_READING_LIMIT);
//% endif
        if (qc_window_push(&w, row)) hash = qc_mix_words(hash, w.features, QC_INPUTS);
    }
    hash = qc_integers_mix(hash, w.clipped);
//% endif
    return hash != QC_RIGHT_HASH;
}
