/* The figures that studies follow over many runs, and how they spread. */
#pragma once

#include "base/json.h"

/* Each is a path under a result's models.NAME. The first few also stand under each tenant. */
enum { TENANT_FIGURES = 6, MODEL_FIGURES = 20 };
extern const char *const FIGURE_PATHS[MODEL_FIGURES];

/* The first `count` figures of a model or a tenant; NAN for any that it lacks. */
void figures_read(const cJSON *owner, size_t count, double *values);

/* Starts as {0}. */
typedef struct {
    double count, mean, squares, min, max, above_zero;
} spread;

/* NAN adds nothing. */
void spread_add(spread *s, double value);

/* The first `count` figures as nested objects; a model's also get the chance of each SEV level. */
cJSON *figures_summarize(const spread *spreads, size_t count);
