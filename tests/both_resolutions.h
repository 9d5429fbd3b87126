/* For tests that hold at both resolutions: loop over BOTH, and pass `_i`. */
#pragma once

#include "support.h"
#include <math.h>

enum { EXACT, FLOW, BOTH };

/* Runs the members of a scenario, written as for test_json. Returns the whole result. */
cJSON *run_at(int resolution, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Checks that the members are refused with a message that holds `cause`. */
void assert_scenario_refused(const char *members, const char *cause);

/* The figure at `path`, under models.m, is within `margin` of `wanted`. */
#define assert_figure(result, path, wanted, margin)                                                \
    ck_assert_msg(fabs(test_number(result, "models.m.%s", path) - (wanted)) <= (margin),           \
                  "%s is %.10g, not %.10g", path, test_number(result, "models.m.%s", path),        \
                  (double)(wanted))
