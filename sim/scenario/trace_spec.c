#include "scenario/trace_spec.h"

const ts_setting TRACE_SETTINGS[] = {{"file", TS_TEXT, offsetof(trace_spec, file),
                                      .help = "the log, relative to the scenario",
                                      .required = true},
                                     {0}};
