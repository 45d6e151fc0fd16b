/* 2^(15 - i / 32) */
static const int32_t qc_powers[${powers|length}] QC_IN_FLASH = ${powers|table};

/* exp(-distance / 2^${decay_frac}), for distance >= 0. The result has 15 fraction bits. */
static inline int32_t qc_decay(int32_t distance) {
    if (distance >> ${[decay_frac, 31]|min} >= QC_FAR) return 0;
//% if decay_frac > 12
    distance = ((distance >> ${[decay_frac - 13, 31]|min}) + 1) >> 1;
//% else
    distance <<= ${12 - decay_frac};
//% endif
    int32_t halvings = distance * QC_LOG2_E >> 10;
    const int32_t *entry = qc_powers + (halvings >> 11 & 31);
    int32_t power = qc_read(entry);
    power -= (power - qc_read(entry + 1)) * (halvings & 2047) >> 11;
    return ((power * 2 >> (uint8_t)(halvings >> 16)) + 1) >> 1;
}
//% if uses_sigmoid

/* 1 / (1 + exp(-net)), with 14 fraction bits. */
static inline int32_t qc_sigmoid(int32_t net) {
    int32_t whole = 2 * QC_UNITY + qc_decay(qc_size(net));
    int32_t upper = (2 * QC_UNITY * QC_UNITY + (whole >> 1)) / whole;
    return net >= 0 ? upper : QC_UNITY - upper;
}
//% endif
