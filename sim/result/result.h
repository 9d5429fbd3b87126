/* Writes figures down in the form of the result file. */
#pragma once

#include "metrics/metrics.h"

/* All but the models and the trace. */
cJSON *result_head(const scenario *s, resolution used);

cJSON *result_model(const metrics *m);

/* ---- Parts of result_model */

cJSON *result_sev(const metrics *m);
cJSON *result_series(const metrics *m);

/* Adds `cost` to the model and to each of its tenants and containers. */
void result_add_costs(cJSON *model, const metrics *m);

/* Adds the cause, the culprit, the key and a sentence that starts with `what_happened`. */
void result_add_cause(cJSON *object, const metrics *m, const verdict *why,
                      const char *what_happened);

const char *result_cause_name(cause why);

/* Newly allocated. A key with no known text goes by its place in the hash range. */
char *result_key_text(const metrics *m, size_t container, uint64_t key);

/* So that a figure does not show more digits than it means, or vary in the last ones. */
double result_rounded(double value, int digits);
void result_add(cJSON *object, const char *name, double value);
