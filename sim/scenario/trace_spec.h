/* The settings of recorded traffic. */
#pragma once

#include "scenario/settings.h"

typedef struct {
    bool on;
    const char *file;
} trace_spec;

extern const ts_setting TRACE_SETTINGS[];
