/* Writes figures down in the form of the result file. */
#pragma once

#include "metrics/metrics.h"

/* All but the models and the trace. */
cJSON *result_head(const scenario *s, resolution used);

cJSON *result_model(const metrics *m);

/* ---- Parts of result_model */

cJSON *result_sev(const metrics *m);
cJSON *result_series(const metrics *m);

/* So that a figure does not show more digits than it means, or vary in the last ones. */
double result_rounded(double value, int digits);
void result_add(cJSON *object, const char *name, double value);
