/* A grid of runs in a folder, which any number of processes can fill and resume. */
#pragma once

#include "run/run.h"

enum { SWEEP_POINTS_MAX = 100000, SWEEP_RUNS_MAX = 1000000 };

/* The names of the JSON summary and the CSV one, and NULL. */
extern const char *const SWEEP_SUMMARIES[];

typedef struct {
    const char *const *vary; /* each is PATH=A,B,...; NULL-terminated */
    const char *const *code; /* the files that hold the program, or NULL */
    const char *folder;
    unsigned seeds, shard, shards;
} sweep_options;

typedef struct sweep sweep;

/* Checks every point and names its runs, but writes nothing. Both arguments must outlive it. */
sweep *sweep_open(const run_request *request, const sweep_options *options, GError **error);
void sweep_free(sweep *w);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep, sweep_free)

typedef struct {
    size_t runs, missing; /* in the whole grid */
    size_t to_do;         /* the missing ones of this shard */
} sweep_state;

/* Finds out which runs the folder already holds. */
sweep_state sweep_survey(sweep *w);

/* Does what the last survey left to this shard. */
bool sweep_run(sweep *w, GError **error);

/* After a survey that misses nothing: writes summary.json and summary.csv, and returns the first.
 */
cJSON *sweep_summarize(const sweep *w, GError **error);
