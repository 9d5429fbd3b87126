/* Seeded random scenarios that mix every mechanism, many of them near the limit. */
#pragma once

#include "base/json.h"
#include <stdint.h>

typedef struct {
    double duration_s;     /* whole seconds; curves, splits and SEV rules are scaled to it */
    double partitions_max; /* that a container starts with */
    double requests_per_s; /* of all tenants, roughly; the fewer, the more each costs */
} random_scenario_size;

/* It has one to four tenants, t0 to t3, one model, m, and no `seed` or `resolution`. */
cJSON *random_scenario(uint64_t number, random_scenario_size size);
