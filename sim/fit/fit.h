/* Writes down a trace as synthetic traffic that behaves like it. */
#pragma once

#include "trace/trace.h"

enum { FIT_STEPS_MIN = 5 };

/* How long a tenant's description may get. */
typedef struct {
    unsigned rate_steps, hot_keys;
} fit_limits;

/* `document`, which `s` was read from, with fitted tenants in place of its trace. It is for
 * printing: parts of it are raw text. */
cJSON *fit_scenario(const cJSON *document, const scenario *s, const trace *recorded,
                    fit_limits limits, GError **error);
