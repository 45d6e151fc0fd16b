/* The highest scorer but for the right class. A tie goes to the first. */
static inline int qc_rival_of(const qc_t *m, int right) {
    int best = right ? 0 : 1;
    for (int row = best + 1; row < QC_OUTPUTS; row++)
        if (m->scores[row] > m->scores[best] && row != right) best = row;
    return best;
}
