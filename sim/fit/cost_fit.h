/* Sums up the costs of requests as a few classes, with the same mean and nearly the same spread. */
#pragma once

#include <stddef.h>

enum { COST_OCTAVES = 24, COST_CLASSES_MAX = 4 };

typedef struct {
    double requests, ru;
} cost_class;

/* Starts as {0}. */
typedef struct {
    cost_class classes[COST_OCTAVES];
} cost_fit;

void cost_fit_add(cost_fit *fit, double ru, double requests);

/* Leaves the classes at the start, cheapest first, and returns how many there are. */
size_t cost_fit_finish(cost_fit *fit);
