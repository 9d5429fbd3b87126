/* Steady states, sampled on demand through the routine that exact uses. An entry is keyed by a
 * situation's shape and by a step of its sharpest pressure; outcomes between steps are
 * interpolated. An entry is sampled for longer as more of the run comes to rest on it. */
#pragma once

#include "engine/flow/situation.h"

typedef struct {
    const client *client;
    uint64_t key, key_count;
    double burstiness, burst; /* and that of the second at hand */
    size_t bursts_with;       /* the first lane that has the same bursts */
    size_t end_stream;

    tally counts;
    double second_ru, served_ru_squared; /* for the variance of what a second serves */
    double bursts_served;                /* the burstiness of that, as a share of its own */
    clump_sample clumps[CLUMP_KINDS];
    double spreads[CLUMP_KINDS]; /* of those */
    wait_histogram *waits;       /* NULL until one of its requests has waited */
    /* Both change by factors from step to step, so their logarithms are kept too. */
    struct sampled_value {
        double value, log;
    } failure_odds, retries; /* failed for each served; retries for each request */
} sampled_lane;

typedef struct {
    double requests_per_s, ru;
} sampled_stream;

typedef struct {
    double limit_ru_per_s;
    bool alone;
    double burst_share;     /* of a second's variance; bursts reach all partitions at once */
    double pressure, noise; /* the standard deviation of a second, as a share of the limit */
    sampled_lane *lanes;
    size_t lane_count;
    VECTOR(sampled_stream) streams;
    rng draws;
    double warm_up_s, sampled_s;
    double used; /* the share of the run that rests on it */
} table_entry;

typedef struct {
    key_index index;
    VECTOR(table_entry *) entries;
    admission admission;
    double head_start; /* what a new entry is expected to be used for */

    /* Of the last look-up. */
    VECTOR(outcome) outcomes; /* by lane, like the next */
    VECTOR(const double *) spreads;
    const table_entry *nearest;
} table;

/* Fills `outcomes`. `weight` is the share of a tenant's run that they will stand for. */
void table_look_up(table *t, const situation *s, double weight);
void table_clear(table *t);

/* ---- In sample.c */

/* The situation with every rate multiplied by `scale`, not yet sampled. */
table_entry *entry_new(const situation *s, double scale, double pressure, uint64_t seed);
void entry_sample(table_entry *e, admission *a, double seconds);
void entry_free(table_entry *e);
