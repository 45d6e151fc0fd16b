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
    qc_copy(m->${place.name}, ${place.name}, ${place.items|length});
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

/* The answer for the latest sample. After qc_learn, it is the one from before the update. */
static inline int32_t qc_answer(const qc_t *m${", int target" if targets > 1 else ""}) {
    qc_work_t work, *w = &work;
    ${call("answer")};
    return w->answers[${"target" if targets > 1 else 0}];
}
//% if "novelty" in roots

/* How far `x` lies from all that the model was trained on. Over 100 is novel. */
static inline int32_t qc_novelty(const int32_t *x) {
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
    return hash;
}
