//% if not independent
//% include "rules/rival.h"

//% endif
/* An error is 1 or -1 for a mistake, or for a lead within the margin. It has 14 fraction bits. */
static inline void qc_find_errors(const qc_t *m, const int32_t *y, int32_t *errors) {
    int32_t margin = m->header[QC_MARGIN];
//% if independent
    for (int row = 0; row < QC_OUTPUTS; row++) {
        int32_t net = m->scores[row];
        if (y[row]) errors[row] = net < margin ? QC_UNITY : 0;
        else errors[row] = net == 0 || -net < margin ? -QC_UNITY : 0; /* 0 answers 1 */
    }
//% else
    int right = (int)y[0], rival = qc_rival_of(m, right);
    int32_t lead = m->scores[right] - m->scores[rival];
    memset(errors, 0, QC_OUTPUTS * sizeof *errors);
    if (lead < margin || (lead == 0 && rival < right)) {
        errors[right] = QC_UNITY;
        errors[rival] = -QC_UNITY;
    }
//% endif
}
