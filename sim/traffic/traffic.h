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
    bool writes, to_writer; /* the second: it must go to the one write region */
    fan_out fan_out;
    double visit_ru; /* added for each place but the first that a request must ask */
    size_t region;   /* of its clients; for copies, the one that receives them */
} stream;

typedef VECTOR(stream) stream_list;

/* What a team knows, or should, of a launch. */
typedef struct {
    const char *tenant;
    double at_s, until_s;                         /* the second is INFINITY if it stays */
    double ru_per_s;                              /* the true peak that it adds */
    double lead_s, forecast_error, forget_chance; /* NAN unless it has its own */
    rng draws;                                    /* the same in every model */
} launch;

/* Where a tenant's parts of the lists below begin. */
typedef struct {
    size_t feed, mix, launch;
} traffic_start;

#define NO_REGION SIZE_MAX

/* A stretch of time in which the same regions are up and take writes. */
typedef struct {
    double from_s, to_s;
    size_t *serving; /* by the clients' region: itself, where they fail over to, or NO_REGION */
    size_t writer;   /* the one write region, or NO_REGION */
} epoch;

typedef struct {
    const scenario *scenario;
    VECTOR(feed) feeds;
    stream_list streams; /* in order of feed */
    stream_list mixes;   /* of each tenant, with no feed */
    VECTOR(launch) launches;
    traffic_start *starts; /* by tenant, and one past the last */
    size_t region_count;
    VECTOR(epoch) epochs;
    const trace *trace; /* or NULL */
    key_cache *placed_keys;
    GPtrArray *owned;
} traffic;

traffic *traffic_new(const scenario *s, const trace *recorded);
void traffic_free(traffic *t);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(traffic, traffic_free)

/* Requests in each second of a minute. */
typedef struct {
    double in_second[MINUTE_S];
} arrivals;

/* Draws a minute of a feed into `streams[0 .. stream_count)`. The draws depend only on the seed,
 * the feed and the minute, so every model sees the same. Jobs and copies depend on the model, and
 * are left as they are. */
void traffic_draw(const traffic *t, const feed *f, int64_t minute, arrivals *streams);

/* Draws a minute of one stream anew, with the same bursts, as if it had this share of its feed. */
void traffic_redraw(const traffic *t, const stream *s, double share, int64_t minute, arrivals *out);

/* Draws that belong to one stream and minute. */
rng traffic_stream_draws(const traffic *t, const stream *s, int64_t minute);

/* ---- In streams.c */

/* Adds the streams of a tenant's mix, with no feed yet. With `hot_key` they all go to that key. */
void traffic_mix_streams(const traffic *t, const tenant_spec *tenant, const keys_spec *hot_key,
                         stream_list *streams);

/* ---- In failover.c */

void traffic_find_epochs(traffic *t);

/* The region that gets a stream's requests, or NO_REGION. */
size_t traffic_destination(const traffic *t, const stream *s, const epoch *when);

/* ---- In tenant_feeds.c */

void traffic_add_tenant(traffic *t, const tenant_spec *tenant);
