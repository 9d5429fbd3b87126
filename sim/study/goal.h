/* What a plan must meet. Each function returns why a result does not, for g_free, or NULL. */
#pragma once

#include "base/json.h"

/* The result's own expectations. `kind` tells apart which one broke, and on which side. */
char *goal_unmet_expectation(const cJSON *result, unsigned *kind);

/* Safe is: no SEV, and no interactive tenant over its failure threshold or over 5% throttled.
 * Given a `container`, only that counts, and if all its tenants are offline none may starve. */
char *goal_unsafe(const cJSON *result, const char *container);

/* The same for an offline tenant of the first model that gets too little through. */
char *goal_starved(const cJSON *result, const char *tenant);
