/* |x|^2 over the inputs whose weights learn. */
static inline int32_t qc_energy(const qc_t *m) {
    int32_t energy = 0;
    for (int at = QC_FIXED_TERMS; at <= QC_INPUTS; at++)
        energy += (int32_t)m->inputs[at] * m->inputs[at] >> QC_ENERGY_SHIFT;
    return energy;
}

/* numerator * 2^shift / denominator, for positive numbers, capped at 2^28. */
static inline int32_t qc_ratio(int32_t numerator, int32_t denominator, int32_t shift) {
    const int32_t most = (int32_t)1 << 28;
    for (; numerator < most; shift--) numerator *= 2;
    for (; denominator >= 32768; shift--) denominator >>= 1;
    int32_t quotient = numerator / denominator;
    if (shift < 0) {
        int32_t halves = quotient >> qc_clamp(-shift - 1, 0, 30);
        return qc_clamp((halves >> 1) + (halves & 1), 0, most);
    }
    return shift > 28 || quotient > most >> shift ? most : quotient << shift;
}
