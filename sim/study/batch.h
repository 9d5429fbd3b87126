/* Many runs of one request, on all its cores. */
#pragma once

#include "run/run.h"

/* `request` is the batch's, with this task's share of the cores. Returning false, with or without
 * an error, keeps later tasks from starting. */
typedef bool batch_task(void *context, size_t index, const run_request *request, GError **error);

/* Does the tasks below `count`, shows each distinct warning once, and reports progress by tasks.
 * Returns the index of the first that returned false, with its error, or `count`. Neither depends
 * on the number of cores. */
size_t batch_run(const run_request *request, size_t count, batch_task *task, void *context,
                 GError **error);

/* Runs `request` with another seed. */
cJSON *batch_run_seed(const run_request *request, double seed, GError **error);

/* Reads the scenario for a batch of `seeds` seeds from its own. Refuses one that cannot be run
 * again, because an input is a pipe. */
scenario *batch_read_scenario(const run_request *request, unsigned seeds, GError **error);
