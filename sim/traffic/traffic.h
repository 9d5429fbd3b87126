/* What the tenants send, whatever the model. Built once, and then shared by the models' threads. */
#pragma once

#include "base/units.h"
#include "base/vector.h"
#include "trace/trace.h"
#include "traffic/feed.h"
#include "traffic/keyspace.h"

/* A share of a feed's requests with one cost and one set of keys. */
typedef struct {
    size_t feed, tenant;
    double share, ru;
    keys_spec keys;
} stream;

/* What a team knows, or should, of a launch. */
typedef struct {
    const char *tenant;
    double at_s, ru_per_s; /* the true peak that it adds */
    double lead_s, forecast_error, forget_chance;
    rng draws; /* the same in every model */
} launch;

typedef struct {
    const scenario *scenario;
    VECTOR(feed) feeds;
    VECTOR(stream) streams; /* in order of feed */
    size_t *first_streams;  /* by tenant, and one past the last */
    const trace *trace;     /* or NULL */
    key_cache *placed_keys;
} traffic;

traffic *traffic_new(const scenario *s, const trace *recorded);
void traffic_free(traffic *t);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(traffic, traffic_free)

/* Requests in each second of a minute. */
typedef struct {
    double in_second[MINUTE_S];
} arrivals;

/* Draws a minute of a feed into `streams[0 .. stream_count)`. The draws depend only on the seed,
 * the feed and the minute, so every model sees the same. */
void traffic_draw(const traffic *t, const feed *f, int64_t minute, arrivals *streams);
