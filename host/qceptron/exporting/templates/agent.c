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

static void print_text(const char *text) {
    do printf(" %d", (unsigned char)*text); while (*text++);
}

/* How many units and origins are wrong, and then the bytes of each name. */
static void describe(void) {
    static const double units[] = QC_UNITS, origins[] = QC_ORIGINS;
    static const double stored[] = ${stored_units|listed};
    static const char *const inputs[] = QC_INPUT_NAMES, *const targets[] = QC_TARGET_NAMES;
    int wrong = 0;
    for (int at = 0; at < ${units|length}; at++)
        wrong += units[at] != stored[2 * at] || origins[at] != stored[2 * at + 1];
    printf(" %d", wrong);
    for (int at = 0; at < QC_INPUTS; at++) print_text(inputs[at]);
    for (int at = 0; at < QC_TARGETS; at++) print_text(targets[at]);
//% if classes
    static const char *const classes[] = QC_CLASS_NAMES;
    for (int at = 0; at < QC_TARGETS * QC_CLASSES; at++) print_text(classes[at]);
//% if targets == 1
    for (int at = 0; at < QC_CLASSES; at++) print_text(qc_name_of(at));
//% endif
//% endif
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
//% if "novelty" in roots
        case ${protocol.NOVELTY}:
            printf("%ld %ld", (long)qc_novelty(row), (long)qc_checksum(&model));
            break;
        case ${protocol.JUDGE}:
            qc_predict(&model, row${", y" if targets > 1 else ""});
            number = (long)qc_confidence(&model) << 11 | (long)qc_blame(&model, row) << 1;
            number |= qc_alarm(&model, row);
            printf("%ld %ld", number, (long)qc_checksum(&model));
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
//% for place in checked
            for (long at = 0; at < ${place.items|length}; at++)
//% if place.owner
                printf("%ld ", (long)model.${place.name}[at]);
//% else
                printf("%ld ", (long)qc_read(&qc_${place.name}[at]));
//% endif
//% endfor
            break;
        case ${protocol.SELF_TESTS}:
            printf("%d", qc_self_test());
            describe();
            break;
        default:
            return 1;
        }
        putchar('\n');
        fflush(stdout);
    }
    return 0;
}
