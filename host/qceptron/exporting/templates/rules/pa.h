//% if not independent
//% include "rules/rival.h"

//% endif
/* min(1, loss / (energy * rate)), with 16 fraction bits. Two rival rows share it. */
static inline int32_t qc_share_of_rate(const qc_t *m, int32_t lead) {
    int32_t loss = m->header[QC_MARGIN] - (lead > -QC_WORD_LIMIT ? lead : -QC_WORD_LIMIT);
    if (loss <= 0) return 0;
    int32_t energy = qc_energy(m), rate = m->header[QC_RATE];
    int32_t shift = QC_GAIN_FRAC + QC_ENERGY_FRAC - QC_SCORE_FRAC${"" if independent else " - 1"};
    int32_t share = qc_ratio(loss, energy ? energy : 1, shift + m->header[QC_RATE_SHIFT]);
    return qc_clamp((share + (rate >> 1)) / rate, 0, 65536);
}

/* Passive-aggressive: the least step that gains the margin, capped at the rate. */
static inline void qc_find_errors(const qc_t *m, const int32_t *y, int32_t *errors) {
//% if independent
    for (int row = 0; row < QC_OUTPUTS; row++) {
        int32_t sign = y[row] ? 1 : -1;
        errors[row] = sign * qc_share_of_rate(m, sign * m->scores[row]);
    }
//% else
    int right = (int)y[0], rival = qc_rival_of(m, right);
    memset(errors, 0, QC_OUTPUTS * sizeof *errors);
    errors[right] = qc_share_of_rate(m, m->scores[right] - m->scores[rival]);
    errors[rival] = -errors[right];
//% endif
}
