/* A sweep's points and runs, as its own files share them. */
#pragma once

#include "base/vector.h"
#include "study/figures.h"
#include "study/sweep.h"

typedef struct {
    char *path;
    char **labels; /* its values as they were typed */
    size_t count;
} sweep_axis;

typedef struct {
    double first_seed;
    cJSON *values; /* of each axis, resolved */
    char **models;
} sweep_point;

enum { RUN_HASH_DIGITS = 32 };

typedef struct {
    char file[sizeof "runs/.json" + RUN_HASH_DIGITS];
    double *figures; /* MODEL_FIGURES for each of its point's models; NULL until they are read */
    bool present;
} sweep_cell;

struct sweep {
    const run_request *request;
    const sweep_options *options;
    VECTOR(sweep_axis) axes;
    size_t point_count, run_count;
    sweep_point *points;
    sweep_cell *runs; /* by point, then by seed */
    cJSON *first_scenario;
};

const char *sweep_label(const sweep *w, size_t point, size_t axis);

/* The request's document with that point's settings. */
cJSON *sweep_document(const sweep *w, size_t point, GError **error);

/* Puts the point's settings before the error's message. */
void sweep_blame(const sweep *w, size_t point, GError **error);
