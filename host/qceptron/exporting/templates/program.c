/* Runs a header's agent on its standard streams. With an argument, it describes the header. */
#include <stdio.h>
#include <stdlib.h>

#include "qc_under_test.h"

static void print_text(const char *text) {
    do printf(" %d", (unsigned char)*text); while (*text++);
}

/* The self-test's result, how many units and origins are wrong, and the bytes of each name. */
static void describe(void) {
    static const double units[] = QC_UNITS, origins[] = QC_ORIGINS;
    static const double stored[] = ${stored_units|listed};
    static const char *const inputs[] = QC_INPUT_NAMES, *const targets[] = QC_TARGET_NAMES;
    int wrong = 0;
    for (int at = 0; at < ${units|length}; at++)
        wrong += units[at] != stored[2 * at] || origins[at] != stored[2 * at + 1];
    printf("%d %d", qc_self_test(), wrong);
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

static int get(void) {
    int byte = getchar();
    if (byte == EOF) exit(0);
    return byte;
}

static void put(uint8_t byte) { putchar(byte); }

int main(int count, char **arguments) {
    static qc_t model;
    (void)arguments;
    if (count > 1) return describe(), 0;
    qc_init(&model);
//% if window
    static qc_window_t window;
    qc_window_init(&window);
//% endif
    for (;;) {
        qc_serve(&model, ${"&window, " if window else ""}get, put);
        fflush(stdout);
    }
}
