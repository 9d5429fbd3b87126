#include "traffic/traffic.h"

#include <math.h>

static void add_tenant(traffic *t, const tenant_spec *tenant) {
    feed f = {.tenant = tenant->index,
              .rate = tenant->rate,
              .repeat_s = tenant->repeat_s,
              .scale = tenant->scale,
              .burstiness = tenant->burstiness,
              .draws = random_named(random_named((rng){(uint64_t)t->scenario->seed}, "arrivals"),
                                    tenant->name),
              .first_stream = t->streams.count,
              .stream_count = tenant->mix.count};
    if (tenant->daily.on) feed_set_daily(&f, tenant->daily.swing, tenant->daily.peak_s);
    const mix_spec *parts = tenant->mix.items;
    for (size_t i = 0; i < tenant->mix.count; i++) {
        f.mean_ru += parts[i].share * parts[i].ru;
        *vector_push(t->streams) =
            (stream){t->feeds.count, tenant->index, parts[i].share, parts[i].ru, parts[i].keys};
    }
    *vector_push(t->feeds) = f;
}

traffic *traffic_new(const scenario *s, const trace *recorded) {
    traffic *t = g_new0(traffic, 1);
    t->scenario = s;
    t->trace = recorded;
    t->placed_keys = key_cache_new();
    t->first_streams = g_new0(size_t, s->tenant_count + 1);
    for (size_t i = 0; i < s->tenant_count; i++) {
        if (s->tenants[i]->rate.count) add_tenant(t, s->tenants[i]);
        t->first_streams[i + 1] = t->streams.count;
    }
    return t;
}

void traffic_free(traffic *t) {
    vector_free(t->feeds);
    vector_free(t->streams);
    key_cache_free(t->placed_keys);
    g_free(t->first_streams);
    g_free(t);
}

static void take_second(void *context, size_t second, double count) {
    ((arrivals *)context)->in_second[second] = count;
}

void traffic_draw(const traffic *t, const feed *f, int64_t minute, arrivals *streams) {
    rng draws = random_numbered(f->draws, (uint64_t)minute);
    double start_s = (double)(minute * MINUTE_S), edges[MINUTE_S + 1] = {0};
    size_t seconds = (size_t)MIN(MINUTE_S, t->scenario->duration_s - start_s);
    span second = span_between(start_s, start_s + (double)seconds);
    for (size_t i = 0; i < seconds; i++) {
        second.from_s = start_s + (double)i;
        second.to_s = second.from_s + 1;
        edges[i + 1] =
            edges[i] + feed_requests(f, &second) * random_gamma_of_mean_1(&draws, f->burstiness);
    }
    for (size_t i = 0; i < f->stream_count; i++) {
        streams[i] = (arrivals){0};
        double mean = edges[seconds] * t->streams.at[f->first_stream + i].share;
        random_deal(&draws, random_poisson(&draws, mean), edges, seconds, take_second, &streams[i]);
    }
}
