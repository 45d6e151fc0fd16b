/* The output for a net input, with 14 fraction bits. */
static inline int32_t qc_curve(int32_t net) {
//% if activation == "sigmoid"
    return qc_sigmoid(net);
//% else
    int32_t small = qc_decay(${"qc_size(net)" if score_frac else "2 * qc_clamp(qc_size(net), 0, QC_FAR)"});
    int32_t whole = 2 * QC_UNITY + small;
    int32_t size = ((2 * QC_UNITY - small) * QC_UNITY + (whole >> 1)) / whole;
    return net >= 0 ? size : -size;
//% endif
}
