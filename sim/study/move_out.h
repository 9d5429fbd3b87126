/* What it would do to give one tenant of a shared container its own. */
#pragma once

#include "run/run.h"

typedef struct {
    const char *tenant, *container; /* NULL if the tenant is alone already */
    double tenant_minutes, monthly_usd;
    double headroom; /* of the worst partition in the container that it leaves */
    bool safe;
} move_out;

/* Runs the request's document, which has one model with pinned capacity, with `tenant` in a
 * container sized by default. `model` and `tenant` are parts of the result without the move. */
bool move_out_try(const run_request *request, const cJSON *model, const cJSON *tenant,
                  move_out *out, GError **error);

/* The move that helps most against `result`, or null if none helps. */
cJSON *move_out_best(const cJSON *result, const move_out *moves, size_t count);
