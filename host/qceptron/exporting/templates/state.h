/* An AVR would copy constant tables into its scarce RAM, so there they are read from flash. */
#if defined(__AVR__) && defined(__AVR_HAVE_LPMX__)
#define QC_IN_FLASH __attribute__((__progmem__))
static inline int32_t qc_read(const int32_t *word) {
    int32_t value;
    __asm__("lpm %A0, Z+\n\tlpm %B0, Z+\n\tlpm %C0, Z+\n\tlpm %D0, Z" : "=&r"(value), "+z"(word));
    return value;
}
#else
#define QC_IN_FLASH
static inline int32_t qc_read(const int32_t *word) { return *word; }
#endif

/* C lets a compiler shift negative numbers in its own way. This fails unless it rounds down. */
typedef char qc_shifts_round_down[((int32_t)-3 >> 1) == -2 ? 1 : -1];

typedef struct {
    int32_t header[QC_HEADER_WORDS]; /* the rate, its schedule and the counters */
    int32_t clips[QC_COLUMNS];       /* how many readings of each column were out of range */
//% if hidden
    int32_t hidden_weights[QC_HIDDEN][1 + QC_INPUTS];
//% endif
    int32_t weights[QC_OUTPUTS][QC_TERMS]; /* the bias comes first */
//% if rule.averages
    int32_t means[QC_OUTPUTS][QC_TERMS]; /* their running means, which give the answers */
//% endif
    /* The rest is from the latest call. */
    int32_t scores[QC_OUTPUTS]; /* net inputs, with ${score_frac} fraction bits */
//% if not classes
    int32_t targets[QC_TARGETS];
//% endif
    int16_t inputs[1 + QC_INPUTS]; /* as scaled, after the bias input */
} qc_t;

/* For each column: its lowest reading, span, centre less lowest, multiplier, and shift less 1. */
static const int32_t qc_scaling[QC_COLUMNS][QC_SCALER_WORDS] QC_IN_FLASH = ${scaling|table};

static inline void qc_copy(int32_t *words, const int32_t *table, int count) {
    while (count--) *words++ = qc_read(table++);
}

static inline void qc_init(qc_t *m) {
    static const int32_t header[QC_HEADER_WORDS] QC_IN_FLASH = ${start.header|table(4)};
    static const int32_t clips[QC_COLUMNS] QC_IN_FLASH = ${start.clips|table(4)};
//% for name, rows, width in layers
    static const int32_t ${name}[${rows}][${width}] QC_IN_FLASH = ${start[name]|table(4)};
//% endfor
    memset(m, 0, sizeof *m);
    qc_copy(m->header, header, QC_HEADER_WORDS);
    qc_copy(m->clips, clips, QC_COLUMNS);
//% for name, rows, width in layers
    for (int row = 0; row < ${rows}; row++) qc_copy(m->${name}[row], ${name}[row], ${width});
//% endfor
    m->inputs[0] = QC_BIAS_INPUT;
}

static inline int32_t qc_mix(int32_t hash, int32_t word) {
    return (hash * 31 + word % QC_CHECKSUM_PRIME + QC_CHECKSUM_PRIME) % QC_CHECKSUM_PRIME;
}

static inline int32_t qc_mix_words(int32_t hash, const int32_t *words, int count) {
    while (count--) hash = qc_mix(hash, *words++);
    return hash;
}

static inline int32_t qc_mix_table(int32_t hash, const int32_t *table, int count) {
    while (count--) hash = qc_mix(hash, qc_read(table++));
    return hash;
}

/* 24 bits over all of a model. Any bytes may be given, so it can vet those read from EEPROM. */
static inline int32_t qc_checksum(const qc_t *m) {
    int32_t hash = qc_mix_words(0, m->header, QC_HEADER_WORDS);
    hash = qc_mix_words(hash, m->clips, QC_COLUMNS);
    for (int at = 0; at < QC_COLUMNS; at++)
        hash = qc_mix_table(hash, qc_scaling[at], QC_SCALER_WORDS);
//% for name, rows, width in layers
    for (int at = 0; at < ${rows}; at++) hash = qc_mix_words(hash, m->${name}[at], ${width});
//% endfor
    for (int at = 0; at <= QC_INPUTS; at++) hash = qc_mix(hash, m->inputs[at]);
//% if not classes
    hash = qc_mix_words(hash, m->targets, QC_TARGETS);
//% endif
    return qc_mix_words(hash, m->scores, QC_OUTPUTS);
}
