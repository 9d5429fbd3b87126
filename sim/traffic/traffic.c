#include "traffic/traffic.h"

#include <math.h>

traffic *traffic_new(const scenario *s, const trace *recorded) {
    traffic *t = g_new(traffic, 1);
    *t = (traffic){.scenario = s,
                   .starts = g_new0(traffic_start, s->tenant_count + 1),
                   .region_count = MAX(s->regions.count, 1),
                   .trace = recorded,
                   .placed_keys = key_cache_new(),
                   .owned = g_ptr_array_new_with_free_func(g_free)};
    traffic_find_epochs(t);
    for (size_t i = 0; i < s->tenant_count; i++) {
        traffic_add_tenant(t, s->tenants[i]);
        t->starts[i + 1] = (traffic_start){t->feeds.count, t->mixes.count, t->launches.count};
    }
    return t;
}

void traffic_free(traffic *t) {
    vector_free(t->feeds);
    vector_free(t->streams);
    vector_free(t->launches);
    vector_free(t->mixes);
    vector_free(t->epochs);
    key_cache_free(t->placed_keys);
    g_ptr_array_unref(t->owned);
    g_free(t->starts);
    g_free(t);
}

/* The running sums of a minute's expected requests, with its bursts. */
typedef struct {
    double edges[MINUTE_S + 1];
    size_t seconds;
} minute_shape;

static minute_shape draw_shape(const traffic *t, const feed *f, int64_t minute, rng *draws) {
    double start_s = (double)(minute * MINUTE_S);
    minute_shape shape = {.seconds = (size_t)MIN(MINUTE_S, t->scenario->duration_s - start_s)};
    span second = span_between(start_s, start_s + (double)shape.seconds);
    for (size_t i = 0; i < shape.seconds; i++) {
        second.from_s = start_s + (double)i;
        second.to_s = second.from_s + 1;
        double burst = random_gamma_of_mean_1(draws, f->burstiness);
        shape.edges[i + 1] = shape.edges[i] + feed_requests(f, &second) * burst;
    }
    return shape;
}

static void take_second(void *context, size_t second, double count) {
    ((arrivals *)context)->in_second[second] = count;
}

static void draw_share(const minute_shape *shape, double share, rng *draws, arrivals *out) {
    *out = (arrivals){0};
    double count = random_poisson(draws, shape->edges[shape->seconds] * share);
    random_deal(draws, count, shape->edges, shape->seconds, take_second, out);
}

void traffic_draw(const traffic *t, const feed *f, int64_t minute, arrivals *streams) {
    if (f->kind != FEED_CLIENTS) return;
    rng draws = random_numbered(f->draws, (uint64_t)minute);
    minute_shape shape = draw_shape(t, f, minute, &draws);
    for (size_t i = 0; i < f->stream_count; i++) {
        draw_share(&shape, t->streams.at[f->first_stream + i].share, &draws, &streams[i]);
    }
}

rng traffic_stream_draws(const traffic *t, const stream *s, int64_t minute) {
    const feed *f = &t->feeds.at[s->feed];
    size_t number = (size_t)(s - t->streams.at) - f->first_stream;
    return random_numbered(random_numbered(f->draws, (uint64_t)minute), number);
}

void traffic_redraw(const traffic *t, const stream *s, double share, int64_t minute,
                    arrivals *out) {
    const feed *f = &t->feeds.at[s->feed];
    rng bursts = random_numbered(f->draws, (uint64_t)minute);
    rng draws = random_named(traffic_stream_draws(t, s, minute), "attempts");
    minute_shape shape = draw_shape(t, f, minute, &bursts);
    draw_share(&shape, share, &draws, out);
}
