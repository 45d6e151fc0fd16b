//# These templates are C. A line that starts with //% chooses what a model needs, ${...} is one of
//# its facts, and qc_ becomes its name. They hold no logic of the model's: that is translated.
/* A qceptron ${version} model in C99, which also compiles as C++. It computes bit for bit what it
 * does in Python, in integers alone and with no heap.
 *
 *     qc_t model;                     plain data: copy its bytes to save what it has learned
 *     qc_init(&model);
//% if targets > 1
 *     qc_predict(&model, x, y);       x is QC_INPUTS whole readings, and y is QC_TARGETS answers
//% else
 *     y = qc_predict(&model, x);      x is QC_INPUTS whole readings
//% endif
 *     qc_learn(&model, x, y);         0, or -1 if y is out of range
//% if "teach" in roots
 *     qc_teach(&model, x, y);         a lesson, of which a few for each class are enough
//% elif "refit" in roots
 *     qc_trim(&model, xs, ys, count); recalibrates it; qc_untrim(&model) takes that back
//% endif
//% if "novelty" in roots
 *     qc_novelty(${"&model, x);" if "teach" in roots else "x);        "}          over 100 is unlike anything that it was trained on
 *     qc_alarm(&model, x);            1 while that persists; qc_blame(&model, x) names an input
//% endif
//% if classes
 *     qc_confidence(&model);          of the latest answer, in percent
//% endif
//% if window
 *     qc_window_push(&window, r);     1 when window.features holds the next x
//% endif
//% if pieces
 *     qc_serve(&model, ${("&window, get, put);" if window else "get, put);").ljust(13)} answers `qceptron compare`, `predict` and `pull`
//% endif
 *     qc_self_test();                 0 if this compiler and chip give the right results
 */
#ifndef QC_H_INCLUDED
#define QC_H_INCLUDED

//% if pieces
#include <stddef.h>
//% endif
#include <stdint.h>
#include <string.h>

#ifdef __SDCC /* it would copy out every call, and never finish */
#define inline
#endif

//% include "names.h"

@DEFINES@

${operators}
//% include "state.h"

/* The functions below are translated from qceptron_core. Each is named after its module there,
 * and keeps its comments, in which False is 0. The calls for your program follow them. */

${program.text}
//% include "calls.h"

//% if pieces
//% include "agent.h"

//% endif
//% include "self_test.h"

#ifdef __SDCC
#undef inline
#endif
#endif
