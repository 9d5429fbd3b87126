/* For suites that run one model, called m, at each resolution in turn. */
#pragma once

#include "support.h"

/* The model is Phase I unless its settings name a type. `rest` is the rest of the scenario. */
static inline cJSON *run(bool flow, const char *model, const char *rest) {
    return test_run(test_json("{'resolution': '%s', 'models': {'m': {%s%s}}, %s}",
                              flow ? "flow" : "exact",
                              strstr(model, "'type'") ? "" : "'type': 'phase1', ", model, rest),
                    NULL);
}

#define figure(path) test_number(result, "models.m." path)
