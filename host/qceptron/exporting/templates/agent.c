/* Runs a header for `compare`. A request is a line: its kind, a count, and that many numbers. */
#include <stdio.h>

#include "qc_under_test.h"

static qc_t model;
static int32_t row[QC_INPUTS + QC_TARGETS + ${most_pushed}];
//% if window
static qc_window_t window;
//% endif

static void print(const int32_t *words, int count) {
    while (count--) printf("%ld ", (long)*words++);
}

static void answer(void) {
//% if targets > 1
    for (int target = 0; target < QC_TARGETS; target++)
        printf("%ld ", (long)qc_answer(&model, target));
//% else
    printf("%ld ", (long)qc_answer(&model));
//% endif
}

int main(void) {
    long kind, count, number;
    int32_t *y = row + QC_INPUTS;
    qc_init(&model);
//% if window
    qc_window_init(&window);
//% endif
    while (scanf("%ld %ld", &kind, &count) == 2) {
        for (long at = 0; at < count && scanf("%ld", &number) == 1; at++) row[at] = (int32_t)number;
        switch (kind) {
        case ${protocol.LEARN}:
            if (qc_learn(&model, row, ${"y" if targets > 1 else "*y"})) return 1;
            answer();
            printf("%ld", (long)qc_checksum(&model));
            break;
        case ${protocol.PREDICT}:
//% if targets > 1
            qc_predict(&model, row, y);
//% else
            *y = qc_predict(&model, row);
//% endif
            print(y, QC_TARGETS);
            printf("%ld", (long)qc_checksum(&model));
            break;
//% if profile
        case ${protocol.NOVELTY}:
            printf("%ld %ld", (long)qc_novelty(row), (long)qc_checksum(&model));
            break;
//% endif
//% if window
        case ${protocol.PUSH}: { /* 1 to reset the window, a count, and that many readings */
            long ended = 0;
            if (row[0]) qc_window_reset(&window);
            for (long at = 0; at < row[1]; at++)
                if (qc_window_push(&window, row + 2 + at * QC_AXES) && !ended) ended = at + 1;
            printf("%ld %ld", ended, ended ? (long)qc_mix_words(0, window.features,
                QC_INPUTS) : 0L);
            break;
        }
        case ${protocol.GET_FEATURES}:
            print(window.features, QC_INPUTS);
            break;
//% endif
        case ${protocol.GET_WORDS}: /* in the order of the checksum */
            print(model.header, QC_HEADER_WORDS);
            print(model.clips, QC_COLUMNS);
            for (int at = 0; at < QC_COLUMNS; at++) print(qc_scaling[at], QC_SCALER_WORDS);
//% for name, rows, width in layers
            for (int at = 0; at < ${rows}; at++) print(model.${name}[at], ${width});
//% endfor
            for (int at = 0; at <= QC_INPUTS; at++) printf("%d ", model.inputs[at]);
//% if not classes
            print(model.targets, QC_TARGETS);
//% endif
            print(model.scores, QC_OUTPUTS);
            break;
        case ${protocol.SELF_TESTS}:
            printf("%d", qc_self_test());
            break;
        default:
            return 1;
        }
        putchar('\n');
        fflush(stdout);
    }
    return 0;
}
