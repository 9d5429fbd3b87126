/* Checks a scenario as a run would, without serving any traffic. */
#pragma once

#include "run/run.h"

/* Texts on what is legal but doomed, or undocumented. NULL if the scenario is bad input. */
GPtrArray *validate_scenario(const run_request *request, GError **error);
