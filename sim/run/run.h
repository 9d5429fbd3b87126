/* A run is a function from a scenario's JSON to a result's. Runs may go on side by side. */
#pragma once

#include "scenario/scenario.h"

typedef struct {
    const cJSON *document;     /* with every override applied */
    const char *origin;        /* the file that errors name */
    const char *folder;        /* where the scenario's relative paths start */
    const char *const *models; /* the only ones to run, NULL-terminated; NULL for all */
    const ts_catalog *catalog;
    unsigned jobs; /* 0: one a core */

    /* Optional. `progress` is called on the models' threads, one call at a time. */
    void (*progress)(void *listener, double share_done);
    void (*warn)(void *listener, const char *text);
    void *listener;
} run_request;

/* Reads and checks the scenario, without opening its trace. */
scenario *run_read_scenario(const run_request *request, GError **error);

cJSON *run_scenario(const run_request *request, GError **error);
