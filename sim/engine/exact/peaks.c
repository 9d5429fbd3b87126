/* An unwatched partition is not served second by second. Its peak is its mean plus two independent
 * rises: its share of how far its sources rose, and the chance in dealing their requests out. */
#include "engine/exact/peaks.h"

#include "metrics/peak.h"

enum { SECOND, INTERVAL, SPANS };
static const size_t SPAN_S[SPANS] = {1, SCALE_INTERVAL_S};

typedef struct {
    second_moments moments;
    double rise_squared[SPANS];
    double share; /* of the source at hand */
} estimate;

void exact_note_peak(exact *e, const exact_container *x, uint32_t id, double second_share,
                     double interval_share) {
    metrics *m = e->world->metrics;
    container_metrics *c = &m->containers[x->container->index];
    c->minute.used_share = MAX(c->minute.used_share, second_share);
    c->minute.scaled_share = MAX(c->minute.scaled_share, interval_share);
    if (c->size.billing != TS_BILL_AUTOSCALE_DYNAMIC || interval_share <= SCALE_FLOOR_SHARE) return;
    double limit = store_limit_of(&x->container->store, id);
    c->minute.above_floor_ru_per_s =
        bill_scale_partition(&c->bill, id, scale_above_floor_ru_per_s(interval_share, limit),
                             (double)e->world->minute_start_s);
}

static double busiest_ru_per_s(const double ru[MINUTE_S], size_t span_s) {
    double most = 0;
    for (size_t from = 0; from < MINUTE_S; from += span_s) {
        double sum = 0;
        for (size_t s = from; s < from + span_s; s++) sum += ru[s];
        most = MAX(most, sum);
    }
    return most / (double)span_s;
}

typedef struct {
    double ru[MINUTE_S];
    second_moments moments;
} source_minute;

static void add_route(source_minute *source, const double *counts, double ru, double minute_s) {
    double rate = 0;
    for (size_t s = 0; s < MINUTE_S; s++) {
        source->ru[s] += counts[s] * ru;
        rate += counts[s];
    }
    rate /= minute_s;
    source->moments.mean_ru += rate * ru;
    source->moments.variance += rate * ru * ru;
    source->moments.third += rate * ru * ru * ru;
}

static void add_source(estimate *partitions, const spread *s, const source_minute *source,
                       size_t spans) {
    double rise[SPANS] = {0};
    for (size_t i = 0; i < spans; i++) {
        rise[i] = busiest_ru_per_s(source->ru, SPAN_S[i]) - source->moments.mean_ru;
    }
    const atom *first = s->atoms.at + s->watched, *end = s->atoms.at + s->atoms.count;
    for (const atom *a = first; a < end; a++) partitions[a->partition].share += a->share;
    for (const atom *a = first; a < end; a++) {
        estimate *p = &partitions[a->partition];
        double chance = p->share * MAX(0, 1 - p->share);
        p->moments.mean_ru += p->share * source->moments.mean_ru;
        p->moments.variance += chance * source->moments.variance;
        p->moments.third += chance * source->moments.third;
        for (size_t i = 0; i < SPANS; i++) p->rise_squared[i] += pow(p->share * rise[i], 2);
        p->share = 0;
    }
}

static double draw_peak(const estimate *p, size_t length, double minute_s, rng *draws) {
    double mean = p->moments.mean_ru, span_s = (double)SPAN_S[length];
    double dealt = peak_drawn(p->moments, span_s, minute_s, draws) - mean;
    return mean + sqrt(p->rise_squared[length] + dealt * dealt);
}

static void draw_unwatched(exact *e, const exact_container *x, size_t spans) {
    const world *w = e->world;
    const container *c = x->container;
    double minute_s = (double)(w->minute_end_s - w->minute_start_s);
    source_minute *sources = g_new0(source_minute, c->sources.count);
    estimate *partitions = g_new0(estimate, x->partitions.count);
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        add_route(&sources[r->source], e->arrivals[r->stream - w->traffic->streams.at].in_second,
                  r->ru, minute_s);
    }
    for (size_t i = 0; i < c->sources.count; i++) {
        if (sources[i].moments.mean_ru > 0)
            add_source(partitions, &x->spreads[i], &sources[i], spans);
    }
    rng draws = random_numbered(w->draws, index_pair(c->index, (uint64_t)w->minute_start_s));
    for (size_t i = 0; i < x->metered.count; i++) {
        uint32_t id = x->metered.at[i];
        double peak[SPANS] = {0}, limit = store_limit_of(&c->store, id);
        for (size_t length = 0; partitions[id].moments.mean_ru > 0 && length < spans; length++) {
            peak[length] = draw_peak(&partitions[id], length, minute_s, &draws);
        }
        exact_note_peak(e, x, id, peak[SECOND] / limit, peak[INTERVAL] / limit);
    }
    g_free(sources);
    g_free(partitions);
}

void exact_draw_peaks(exact *e, const exact_container *x) {
    const store *s = &x->container->store;
    const container_metrics *c = &e->world->metrics->containers[x->container->index];
    bool scaled = bills_by_use(c->size.billing);
    if (!x->synthetic || x->watch_all || (!scaled && c->minute.used_share >= 1)) return;
    if (s->partitions.count > 1) {
        draw_unwatched(e, x, scaled ? SPANS : 1);
    } else if (!x->partitions.at[0].watched) {
        exact_note_peak(
            e, x, 0, c->minute.busiest_second_ru / store_limit(s),
            scaled ? busiest_ru_per_s(x->ru_in_second, SCALE_INTERVAL_S) / store_limit(s) : 0);
    }
}
