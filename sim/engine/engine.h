/* Runs one model. An event queue orders what changes the world, by time and then by insertion, and
 * a resolution serves the traffic in between. Minutes with no work are passed over. */
#pragma once

#include "engine/world/world.h"

/* How traffic is served. `self` is what `start` returned. */
typedef struct {
    void *(*start)(world *w);
    void (*stop)(void *self);

    /* The next second in which it has work that the calendar does not know of, or INT64_MAX. */
    int64_t (*next_work_s)(void *self);
    void (*open_minute)(void *self);
    /* Serves what is left of the minute, and hands its figures to the metrics. */
    void (*close_minute)(void *self);

    /* Changes to a container in one second: `before_change` serves the traffic up to it, `split`
     * follows each split, and `after_change` ends them. A new container gets the last alone. */
    void (*before_change)(void *self, container *c, int64_t now_s);
    void (*split)(void *self, container *c, uint32_t parent, int64_t now_s);
    void (*after_change)(void *self, container *c, int64_t now_s);
} resolution_ops;

extern const resolution_ops EXACT_RESOLUTION, FLOW_RESOLUTION;

/* Flow steps through every second of a run of up to this long. */
#define SHORT_RUN_S (3.0 * HOUR_S)

typedef struct {
    resolution used;
    const resolution_ops *ops;
    const char *warning; /* or NULL */
} resolution_choice;

resolution_choice engine_choose(const traffic *t);

/* A route's counts on one partition, as evidence. Work that goes back to a job has not failed. */
static inline partition_row engine_row(const route *r, uint64_t key, tally counts) {
    if (r->kind == ROUTE_JOB || r->kind == ROUTE_REPLICATION) counts.failed = 0;
    return (partition_row){r->client.tenant, key, r->client.rules->priority, counts};
}

typedef struct {
    void (*show)(void *listener, double share_done);
    void *listener;
} engine_progress;

/* Leaves the figures in w->metrics. */
bool engine_run(world *w, const resolution_ops *ops, engine_progress progress, GError **error);
