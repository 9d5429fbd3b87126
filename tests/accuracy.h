/* Compares flow with the mean of exact over many seeds. */
#pragma once

#include "base/json.h"

typedef struct {
    int rates, rates_off;   /* throttle and failure rates of tenants */
    int sev_cases, sev_off; /* models on whose SEVs exact's seeds agree */
    int off_by_splits;      /* of `rates_off`: where exact's own seeds split at different times */
    GArray *errors;         /* of double: each rate's absolute error */
} accuracy;

/* Adds a scenario, which it frees, and prints what is off under `name`. */
void accuracy_add(accuracy *a, cJSON *document, int seeds, const char *name);
void accuracy_print(accuracy *a, const char *title);
void accuracy_clear(accuracy *a);
