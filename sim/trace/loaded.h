/* A trace once it is read, as the files of this folder see it. */
#pragma once

#include "trace/reshape.h"

struct trace {
    intake in;
    timeline time;
    int64_t spool_start_s; /* the spool's second that is the run's first */
    int64_t duration_s;
    bool interval_guessed;
    size_t sample_count;
    uint64_t key_copies;

    observed_requests observed;
    demand_totals of_rows, of_series;
    double keys;    /* that differ; NAN if there are too many to count */
    int64_t grid_s; /* divides the time of every row */
    size_t busy_seconds;
    scratch minutes;
};

/* Goes through the rows once, for the minutes and the totals. */
bool trace_survey(trace *t, GError **error);
