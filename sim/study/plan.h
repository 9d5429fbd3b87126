/* A planner's questions. docs/planning.md has the formats of the answers. */
#pragma once

#include "run/run.h"

typedef struct {
    const char *path;
    bool least;          /* or else the greatest */
    const char *between; /* LOW,HIGH, or NULL */
    unsigned seeds;
    unsigned probes; /* the search's budget; 0 leaves it to the scenario's size */
    bool all;        /* the standard answers cover every tenant, not only the busiest */
} plan_options;

/* The least or greatest value of one setting. Its `value` is null if none works. */
cJSON *plan_setting(const run_request *request, const plan_options *options, GError **error);

/* The standard answers for each model. */
cJSON *plan_standard(const run_request *request, const plan_options *options, GError **error);

/* What both answers start with. */
cJSON *plan_head(const scenario *s, unsigned seeds);
