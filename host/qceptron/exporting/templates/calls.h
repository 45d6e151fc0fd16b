//% macro begin_work()
    qc_work_t work, *w = &work;
//% if hidden
    w->neurons[0] = QC_BIAS_INPUT;
//% endif
//% endmacro
/* The calls for your program. */

static inline void qc_copy(int32_t *words, const int32_t *table, size_t count) {
    while (count--) *words++ = qc_read(table++);
}

static inline void qc_init(qc_t *m) {
//% for place in stored
    static const int32_t ${place.name}[${place.items|length}] QC_IN_FLASH = ${place|table(4)};
//% endfor
    memset(m, 0, sizeof *m);
//% for place in stored
//% if place.type == "int32_t"
    qc_copy(m->${place.name}, ${place.name}, ${place.items|length});
//% else
    for (int at = 0; at < ${place.items|length}; at++) m->${place.name}[at] = (${place.type})qc_read(${place.name} + at);
//% endif
//% endfor
    m->inputs[0] = QC_BIAS_INPUT;
}

//% set answer = "a class, or QC_UNSURE" if classes else "a whole value"
//% if targets > 1
/* Gives each target ${answer}. It counts any reading that clips. */
static inline void qc_predict(qc_t *m, const int32_t *x, int32_t *y) {
${begin_work()}    ${call("predict")};
    memcpy(y, w->answers, sizeof w->answers);
}
//% else
/* Returns ${answer}. It counts any reading that clips. */
static inline int32_t qc_predict(qc_t *m, const int32_t *x) {
${begin_work()}    return ${call("predict")};
}
//% endif

/* One step towards `y`. If that is out of range, it changes nothing and returns -1, and not 0. */
static inline int qc_learn(qc_t *m, const int32_t *x, ${"const int32_t *y" if targets > 1 else "int32_t y"}) {
${begin_work()-}
//% if targets > 1
    if (!${call("take_targets", "QC_TARGETS", "QC_NETWORK_LOWEST", "QC_NETWORK_HIGHEST")}) return -1;
//% endif
    return ${call("learn", "*y" if targets > 1 else "y")} ? 0 : -1;
}

//% if "teach" in roots
/* A lesson: `x` is of class `y`. Returns 1, or 0 for a glitch, or -1 if there is no such class. */
static inline int qc_teach(qc_t *m, const int32_t *sample, int32_t y) {
    int32_t x[QC_INPUTS + 1], probe[QC_INPUTS];
${begin_work()}    if (y < 0 || y >= QC_CLASSES) return -1;
    memcpy(x, sample, sizeof probe);
    x[QC_INPUTS] = y;
    return ${call("teach")};
}

//% elif "refit" in roots
/* Each takes 8 bytes of stack. Define it as up to 1000 before you include this file. */
#ifndef QC_MOST_REFERENCES
#define QC_MOST_REFERENCES 16
#endif

/* Recalibrates the model, so that each of `count` samples answers its level. Returns 1, or 0 if
 * they prove no change, or -1 if they cannot be references. Only 1 changes the model. */
static inline int qc_trim(qc_t *m, const int32_t *samples, const int32_t *levels, int count) {
    enum { WEIGHTS = sizeof m->weights / 4, WIDTH = WEIGHTS / QC_TARGETS };
    int32_t trimmed[WEIGHTS], clips[QC_COLUMNS];
    int32_t nets[QC_MOST_REFERENCES], misses[QC_MOST_REFERENCES];
${begin_work()}    if (count < 1 || count > QC_MOST_REFERENCES || count > 1000) return -1;
    memcpy(trimmed, m->weights, sizeof trimmed);
    memcpy(clips, m->clips, sizeof clips);
    for (int target = 0; target < QC_TARGETS; target++) {
        int is_beyond = 0;
        for (int at = 0; at < count; at++) {
            const int32_t *x = samples + at * QC_INPUTS;
            ${call("predict")};
            nets[at] = m->scores[target];
            misses[at] = ${call("net_at", "target", "levels[at * QC_TARGETS + target]")};
            is_beyond |= misses[at] == QC_NO_NET || memcmp(clips, m->clips, sizeof clips);
        }
        memcpy(m->clips, clips, sizeof clips);
        if (is_beyond || ${call("refit", "target * WIDTH", "(target + 1) * WIDTH", "count")[:-1]},
                ${settings.word_frac - settings.score_frac}, ${spare_bits})) return -1;
    }
    if (!memcmp(trimmed, m->weights, sizeof trimmed)) return 0;
    if (!m->is_trimmed[0]) memcpy(m->untrimmed, m->weights, sizeof trimmed);
    memcpy(m->weights, trimmed, sizeof trimmed);
    m->is_trimmed[0] = 1;
    return 1;
}

/* Goes back to the weights from before the first trim. */
static inline void qc_untrim(qc_t *m) {
    if (m->is_trimmed[0]) memcpy(m->weights, m->untrimmed, sizeof m->weights);
    m->is_trimmed[0] = 0;
}

//% endif
/* The answer for the latest sample. After qc_learn, it is the one from before the update. */
static inline int32_t qc_answer(const qc_t *m${", int target" if targets > 1 else ""}) {
    qc_work_t work, *w = &work;
    ${call("answer")};
    return w->answers[${"target" if targets > 1 else 0}];
}
//% if "novelty" in roots

/* How far `x` lies from all that the model was trained on. Over 100 is novel. */
static inline int32_t qc_novelty(${"const qc_t *m, " if "teach" in roots else ""}const int32_t *x) {
    int32_t probe[QC_INPUTS];
    return ${call("novelty")};
}

/* 1 while novelty persists. Give it each sample in turn. */
static inline int qc_alarm(qc_t *m, const int32_t *x) {
    int32_t probe[QC_INPUTS];
    return (int)${call("alarm")};
}

/* The index of the input that is most unusual in `x`. */
static inline int qc_blame(const qc_t *m, const int32_t *x) {
    int32_t probe[QC_INPUTS];
    (void)m;
    return (int)${call("blame")};
}
//% endif
//% if classes

/* The probability that the latest answer is right, in whole percent. */
static inline int qc_confidence(const qc_t *m) {
//% if "confidence" in roots
    int32_t probe[QC_INPUTS];
    return (int)${call("confidence")};
//% else
    return (int)${call("probability", "QC_LESSON_LOGIT")};
//% endif
}
//% endif
//% if window

/* Forgets the readings so far, as after a gap in the stream. */
static inline void qc_window_reset(qc_window_t *window) { window->wait = QC_WINDOW_LENGTH; }

static inline void qc_window_init(qc_window_t *window) {
    memset(window, 0, sizeof *window);
    qc_window_reset(window);
}

/* Takes a whole reading for each axis. Returns 1 if window->features now holds a new sample. */
static inline int qc_window_push(qc_window_t *window, const int32_t *reading) {
    return ${call("push")};
}
//% endif

static inline int32_t qc_mix_words(int32_t hash, const int32_t *words, size_t count) {
    while (count--) hash = qc_integers_mix(hash, *words++);
    return hash;
}

static inline int32_t qc_mix_table(int32_t hash, const int32_t *table, size_t count) {
    while (count--) hash = qc_integers_mix(hash, qc_read(table++));
    return hash;
}

/* 24 bits over all of a model. Any bytes may be given, so it can vet those read from EEPROM. */
static inline int32_t qc_checksum(const qc_t *m) {
    int32_t hash = 0;
//% for place in checked
//% if place.type != "int32_t"
    for (int at = 0; at < ${place.items|length}; at++) hash = qc_integers_mix(hash, m->${place.name}[at]);
//% elif place.owner
    hash = qc_mix_words(hash, m->${place.name}, ${place.items|length});
//% else
    hash = qc_mix_table(hash, qc_${place.name}, ${place.items|length});
//% endif
//% endfor
//% if "teach" in roots
    hash ^= qc_mix_words(0, m->profile, sizeof m->profile / 4);
    hash ^= qc_mix_words(0, m->memory, sizeof m->memory / 4);
//% endif
    return hash;
}
