/* One scenario on many seeds. */
#pragma once

#include "run/run.h"

enum { SEEDS_MAX = 100000 };

/* The result of the scenario's own seed, with a `seeds` at the top and under each model that sums
 * up `count` seeds from that one. docs/planning.md has the format. */
cJSON *seeds_run(const run_request *request, unsigned count, GError **error);
