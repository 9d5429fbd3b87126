/* Compares flow with the mean of exact over many seeds. */
#pragma once

#include "base/json.h"

typedef struct {
    int rates, rates_off;   /* throttle and failure rates of tenants */
    int sev_cases, sev_off; /* models on whose SEVs exact's seeds agree */
    int means_off;          /* of `rates_off`: those where flow's mean over the seeds is off too */
    GArray *errors;         /* of double: each rate's absolute error */
} accuracy;

/* Adds a scenario, which it frees, and prints what is off under `name`. */
void accuracy_add(accuracy *a, cJSON *document, int seeds, const char *name);
void accuracy_print(accuracy *a, const char *title);
void accuracy_clear(accuracy *a);
