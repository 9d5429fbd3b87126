/* Searches over a scenario's settings, answered by running it. */
#pragma once

#include "run/run.h"
#include "study/search.h"

typedef struct {
    char *path;
    bool by_expect;        /* or else by goal_unsafe */
    const char *container; /* the only one that counts, or NULL */
    const char *tenant;    /* one that must not starve either, or NULL */
    search search;

    /* For a throughput: the stated count, if any, which then rises to what a value needs. */
    double partitions;
} question;

/* Runs the request's document until every search has ended. A value holds if it does on all
 * `seeds`. Several questions share each run, so none may affect another's container. */
bool questions_answer(const run_request *request, question *all, size_t count, unsigned seeds,
                      GError **error);

/* The partitions that `throughput` needs beyond the stated ones' reach, or NAN. */
double question_more_partitions(const question *q, double throughput);

void question_clear(question *q);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(question, question_clear)

/* How many values to try, judging by the size of the run that gave `result`. */
size_t question_budget(const cJSON *result, unsigned seeds);

/* Marks where the partition count changes with a starting throughput. */
void question_mark_creation_steps(question *q);

/* The result's scenario, with the starting throughput of every container written out where it was
 * left to the default, and with `partitions` also its partition count. */
cJSON *pinned_scenario(const cJSON *result, bool partitions);
