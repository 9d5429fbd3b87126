/* Exact resolution: the distribution of one event for each attempt, from far fewer draws. Each
 * second's requests are dealt out only to the watched partitions, those that could overflow. The
 * others serve everything, and learn their demand when the minute ends. */
#pragma once

#include "engine/engine.h"
#include "engine/overflow.h"

/* The busiest few keys of a partition in this minute. */
enum { METERED_KEYS = 4 };

typedef struct {
    station *station; /* NULL while it has nothing to remember */
    int64_t queued_s; /* when its retries are next woken */
    bool watched, due, metered;
    second_load load;
    double demand_ru;
    double second_ru; /* of recorded rows */
    uint64_t keys[METERED_KEYS];
    double key_ru[METERED_KEYS];
} exact_partition;

/* A named key of a source, or the rest of it in one partition. */
typedef struct {
    uint32_t partition;
    uint64_t key;
    double share;
} atom;

typedef struct {
    VECTOR(atom) atoms;   /* the watched ones first */
    VECTOR(double) edges; /* running sums of their shares */
    size_t watched;
    second_load load; /* of its busiest second */
} spread;

typedef struct {
    container *container;
    VECTOR(exact_partition) partitions; /* by id */
    spread *spreads;                    /* by source */
    bool spread_out;                    /* they match the layout */
    ledger shared;                      /* its container-wide budgets */
    bool has_shared, watch_all;
    bool plain;               /* its only budget is each partition's limit, with no bank */
    bool synthetic, stepping; /* in this minute it has feeds; and watched partitions too */
    double *dealt;            /* by route: requests since `flushed_s` that went to stations */
    int64_t flushed_s;
    double ru_in_second[MINUTE_S];
    VECTOR(station *) stations, due;
    partition_ids metered;
} exact_container;

typedef struct {
    world *world;
    exact_container *containers;
    arrivals *arrivals; /* by stream */
    admission admission;
    rng draws;
    bool minute_open;
    int64_t now_s; /* the seconds before this are served */
    heap waiting;  /* stations, by their next retry */
    VECTOR(exact_container *) stepping, due;
    struct recorded_intake *recorded; /* NULL without a trace */
} exact;

/* ---- exact.c */

/* The partition's station, which will be served in this second. */
station *exact_due_station(exact *e, exact_container *x, uint32_t id);
station *exact_station(exact_container *x, uint32_t id);

/* ---- demand.c */

void exact_meter_key(exact_partition *p, uint64_t key, double ru);

static inline void exact_meter(exact_container *x, uint32_t id, uint64_t key, double ru) {
    exact_partition *p = &x->partitions.at[id];
    if (!p->metered) *vector_push(x->metered) = id;
    p->metered = true;
    p->demand_ru += ru;
    if (key != NO_KEY && isfinite(x->container->watch_share)) exact_meter_key(p, key, ru);
}

/* Hands the minute's counts and demand to the metrics and to the policies' watch. */
void exact_report(exact *e, exact_container *x);

/* ---- synthetic.c */

/* Decides which partitions to watch for the rest of the minute. */
void exact_watch(exact *e, exact_container *x);
void exact_deal_second(exact *e, exact_container *x);

/* Shows the container's jobs and retry budgets the outcomes before the second at hand. */
void exact_steer(exact *e, exact_container *x);

/* Deals out what the unwatched partitions have served since the last call. */
void exact_flush(exact *e, exact_container *x);

/* ---- recorded.c */

struct recorded_intake *recorded_intake_new(const world *w);
void recorded_intake_free(struct recorded_intake *intake);
int64_t recorded_next_s(const struct recorded_intake *intake);

/* Takes the rows of the second at hand. */
void recorded_take_second(exact *e);
