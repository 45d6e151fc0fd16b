#define QC_INPUTS ${inputs}
#define QC_TARGETS ${targets}
#define QC_OUTPUTS ${outputs}
//% if classes
#define QC_CLASSES ${classes}
#define QC_UNSURE (${unsure})
//% endif
//% if window
#define QC_AXES ${axis_names|length}
//% endif
//% if "teach" in roots
#define QC_HAS_TEACH 1
//% endif
//% if pieces
#define QC_HAS_AGENT 1
//% endif
/* It differs from one exported model to the next. Store it beside a saved qc_t. */
#define QC_ID ((int32_t)${identity})

/* These start arrays of your own, so they cost nothing unless you use them. */
#define QC_INPUT_NAMES ${feature_names|strings}
#define QC_TARGET_NAMES ${target_names|strings}
//% if classes
#define QC_CLASS_NAMES ${class_names|strings}
//% endif
//% if window
#define QC_AXIS_NAMES ${axis_names|strings}
/* For each axis: value = unit * reading. */
#define QC_AXIS_UNITS ${axis_units|listed}
//% endif
/* For each input${"" if classes else ", and then each target"}: value = origin + unit * reading. */
#define QC_UNITS ${units|listed}
#define QC_ORIGINS ${origins|listed}
//% if unit_names|select|list
/* What each ${"axis" if window else "input"}${"" if classes else ", and then each target,"} was measured in, where the training data said so. */
#define QC_UNIT_NAMES ${unit_names|strings}
//% endif
//% if sample_rate
/* Readings a second in the training data. */
#define QC_SAMPLE_RATE ${"%g"|format(sample_rate)}
//% endif
//% if classes and targets == 1

static inline const char *qc_name_of(int32_t y) {
    static const char *const names[QC_CLASSES] = QC_CLASS_NAMES;
    return y >= 0 && y < QC_CLASSES ? names[y] : "unsure";
}
//% endif
