//# These templates are C. A line that starts with //% chooses what a model needs, ${...} is one of
//# its numbers, and qc_ becomes its name. constants.py gives the value of each QC_ constant.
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
//% if profile
 *     qc_novelty(x);                  over 100 is unlike anything that it was trained on
//% endif
//% if window
 *     qc_window_push(&window, r);     1 when window.features holds the next x
//% endif
 *     qc_self_test();                 0 if this compiler and chip give the right results
 */
#ifndef QC_H_INCLUDED
#define QC_H_INCLUDED

#include <stdint.h>
#include <string.h>

//% include "names.h"

@DEFINES@

//% include "state.h"

//% include "forward.h"

//% if uses_exponential
//% include "exponential.h"

//% endif
//% if curved
//% include "curves.h"

//% endif
//% include "predict.h"

//% if rule.needs_energy
//% include "energy.h"

//% endif
//% include "rules/" ~ rule.module ~ ".h"

//% include "schedule.h"

//% if rule.probabilistic
//% include "drift.h"

//% endif
//% include "learn.h"

//% if profile
//% include "novelty.h"

//% endif
//% if window == "delay line"
//% include "delay_line.h"

//% elif window
//% include "window.h"

//% endif
//% include "self_test.h"

#endif
