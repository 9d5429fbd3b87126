/* One model's containers, and how the traffic is routed into them. Both resolutions act on this. */
#pragma once

#include "engine/serve/station.h"
#include "engine/world/source.h"
#include "metrics/metrics.h"
#include "store/store.h"
#include "traffic/calendar.h"

typedef struct container container;

/* A tenant's `rate_limit` is the budget with this id plus its index. */
enum { RATE_LIMIT_BUDGET = 1000 };

typedef enum {
    ROUTE_PLAIN,       /* each first attempt is a request */
    ROUTE_JOB,         /* refused work goes back to the pool */
    ROUTE_PIECES,      /* a request sends several, and fails if any does */
    ROUTE_REPLICATION, /* writes that another region has served */
} route_kind;

/* One stream, or one priority of a tenant's recorded rows, in one container. */
typedef struct {
    client client;        /* its id is the route's index in the container */
    const stream *stream; /* NULL for recorded rows */
    size_t source;
    double share, ru; /* attempts for each request of its feed, and the cost of one */
    route_kind kind;
    container *container;
    tally uncounted; /* for world_steer: outcomes in this minute that world_count has not had */
    struct route_state *state; /* NULL if its outcomes are only added up */
} route;

/* Where a stream goes for a time. */
typedef struct {
    const stream *stream;
    double from_s, to_s;
    container *container; /* NULL while no region takes it */
    size_t route;
    bool tended; /* it has no route, or one with a state */
} leg;

/* A tenant's time in a container, which is that of the first region. */
typedef struct {
    const tenant_spec *tenant;
    container *container;
    double from_s, to_s;
    ts_class rules[TRACE_PRIORITIES], copy_rules;
    VECTOR(leg) legs;
    size_t *first_legs; /* by feed of the tenant's, and one past the last */
    size_t first_recorded_route;
} stay;

/* A level that changes in steps, and its mean over the open minute. */
typedef struct {
    double value;
    double minute_start_s, missed; /* how far the minute so far fell short of `value` */
} level;

struct busy_run {
    int64_t first_minute, last_minute;
};

struct container {
    const char *name;
    size_t index;
    const container_settings *settings;
    bool listed;                           /* in the model's `containers` */
    container *first_region, *next_region; /* the first stands for all before the policies */
    size_t region;
    double from_s, peak_demand_ru_per_s;
    double peak_fan_out_ru_per_s; /* on each partition, on top of that */
    VECTOR(launch) launches;      /* by time */
    VECTOR(stay *) stays;
    VECTOR(route) routes;
    VECTOR(key_source) sources;
    VECTOR(ts_point) data_points;
    struct skewed_data *skewed; /* NULL if its data is spread evenly */
    VECTOR(size_t) steered;     /* the routes of jobs, and those under a retry budget */

    store store;
    level limit, capacity;
    double watch_share; /* INFINITY unless a policy set TS_WATCH */
    key_index busy_index;
    VECTOR(struct busy_run) busy_runs;

    /* Of the open minute. */
    bool active;
    VECTOR(size_t) sending; /* routes whose feed is active, a feed's together */
    VECTOR(ts_busy_partition) busy;
};

typedef struct {
    const traffic *traffic;
    const scenario *scenario;
    const model_spec *model;
    VECTOR(container *) containers;
    VECTOR(stay *) stays;
    stay **homes; /* by tenant: where it is now */
    metrics *metrics;
    rng draws;
    VECTOR(struct job *) jobs;
    GPtrArray *owned;

    calendar calendar;
    int64_t minute_start_s, minute_end_s;
    VECTOR(container *) active; /* in the open minute */
    VECTOR(const leg *) tended;
} world;

/* Places the tenants, and finds each container's peak demand. No container is made yet. */
world *world_new(const traffic *t, const model_spec *model, GError **error);
void world_free(world *w);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(world, world_free)

/* Whether any model stores keys as TENANT/key, which a trace must know before it is read. */
bool world_uses_tenant_keys(const scenario *s);

/* Works out where a container's keys lie, once it has its first size. */
void world_place_keys(world *w, container *c);

void world_open_minute(world *w, int64_t minute);
void world_activate(world *w, container *c);

/* Adds what became of some attempts of a route, best those of one partition, to the open minute. */
void world_count(world *w, const route *r, const tally *outcomes);

/* Where world_count gets a route of pieces as one sum: the share of them that failed on one
 * partition in the open minute. The highest counts. */
void world_note_piece_failures(const route *r, double failure_rate);

/* Where world_count gets the expected 429s of a route under a retry budget: their standard
 * deviation from one stretch of the budget's memory to the next, scaled to the minute. */
void world_note_refusal_deviation(const route *r, double refusals);

/* Lets a container's jobs and retry budgets react to the outcomes before `now_s`, by changing the
 * `share` and `give_up_chance` of its `steered` routes. Without it they react once a minute. */
void world_steer(world *w, container *c, int64_t now_s);

/* Whether the route's job starts in the open minute, or may end in it. */
bool world_job_is_turning(const world *w, const route *r);

/* Follows the last world_count of a minute. */
void world_close_minute(world *w);

/* Shows the store of a first region, as it is now, to the others. */
void world_mirror(container *c);

/* Notes a live partition's demand in the open minute, if a policy watches for so much. */
void world_note_busy(world *w, container *c, uint32_t id, double demand_ru_per_s,
                     double top_key_ru_per_s);

void level_set(level *l, double value, double now_s);
double level_mean(const level *l, const world *w);

/* ---- Steps of world_new */

bool world_place_tenants(world *w, GError **error);
void world_add_regions(world *w);
void world_add_routes(world *w);
void world_find_peaks(world *w);
void world_list_launches(world *w);
void world_sum_data(container *c);
void world_skew_data(world *w, container *c);
void world_free_skew(container *c);

/* A region of a first region's container. */
static inline container *world_region(const world *w, const container *c, size_t region) {
    return region ? w->containers.at[c->next_region->index + region - 1] : (container *)c;
}

/* Zeroed memory that lives as long as the world. */
void *world_allocate(world *w, size_t count, size_t size);
