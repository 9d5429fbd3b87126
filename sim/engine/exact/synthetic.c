/* Deals synthetic requests out to partitions and keys. */
#include "engine/exact/exact.h"

/* An unwatched partition would have overflowed in fewer than one second in 10^11. */
static const double SURETY = 25;

static void spread_out(exact_container *x) {
    const container *c = x->container;
    for (size_t i = 0; i < c->sources.count; i++) {
        const key_source *keys = &c->sources.at[i];
        spread *s = &x->spreads[i];
        s->atoms.count = 0;
        for (const named_key *k = keys->named.at; k && k < keys->named.at + keys->named.count;
             k++) {
            *vector_push(s->atoms) =
                (atom){store_find(&c->store, k->position), k->position, k->share};
        }
        for (uint32_t id = 0; !keys->one_key && id < c->store.partitions.count; id++) {
            const partition *p = &c->store.partitions.at[id];
            double share = p->child ? 0 : source_within(keys, p->low, p->high).unnamed_share;
            if (share > 0) *vector_push(s->atoms) = (atom){id, NO_KEY, share};
        }
        vector_reserve(s->edges, s->atoms.count + 1);
    }
    x->spread_out = true;
}

static const double *arrivals_of(const exact *e, const route *r) {
    return e->arrivals[r->stream - e->world->traffic->streams.at].in_second;
}

static size_t second_of_minute(const exact *e, int64_t time_s) {
    return (size_t)(time_s - e->world->minute_start_s);
}

/* Adds each route's busiest remaining second to its source's load. Returns the tightest budget. */
static double load_sources(const exact *e, exact_container *x) {
    const container *c = x->container;
    double limit = store_limit(&c->store), budget_ru = limit;
    for (size_t i = 0; i < c->sources.count; i++) x->spreads[i].load = (second_load){0};
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        const double *counts = arrivals_of(e, r);
        double most = 0, ru = r->stream->ru;
        for (size_t s = second_of_minute(e, e->now_s); s < MINUTE_S; s++)
            most = MAX(most, counts[s]);
        second_load_add(&x->spreads[r->source].load, &(second_load){ru, ru * ru, most ? ru / 3 : 0},
                        most);
        budget_ru = fmin(budget_ru, tightest_budget_ru(r->client.rules, limit));
    }
    return budget_ru;
}

static void put_watched_first(const exact_container *x, spread *s) {
    atom *atoms = s->atoms.at;
    s->watched = 0;
    for (size_t i = 0; i < s->atoms.count; i++) {
        if (!x->partitions.at[atoms[i].partition].watched) continue;
        atom other = atoms[s->watched];
        atoms[s->watched++] = atoms[i];
        atoms[i] = other;
    }
    s->edges.at[0] = 0;
    for (size_t i = 0; i < s->atoms.count; i++)
        s->edges.at[i + 1] = s->edges.at[i] + atoms[i].share;
}

void exact_watch(exact *e, exact_container *x) {
    const container *c = x->container;
    if (!x->spread_out) spread_out(x);
    double budget_ru = load_sources(e, x);
    for (size_t id = 0; id < x->partitions.count; id++)
        x->partitions.at[id].load = (second_load){0};
    for (const spread *s = x->spreads; s < x->spreads + c->sources.count; s++) {
        for (size_t i = 0; s->load.mean_ru > 0 && i < s->atoms.count; i++) {
            const atom *a = &s->atoms.at[i];
            second_load_add(&x->partitions.at[a->partition].load, &s->load, a->share);
        }
    }
    bool any = false;
    for (size_t id = 0; id < x->partitions.count; id++) {
        exact_partition *p = &x->partitions.at[id];
        any |= p->watched =
            x->watch_all || p->station || could_overflow(&p->load, budget_ru, SURETY);
    }
    for (size_t i = 0; i < c->sources.count; i++) put_watched_first(x, &x->spreads[i]);
    if (any && !x->stepping) *vector_push(e->stepping) = x;
    x->stepping |= any;
}

typedef struct {
    exact *exact;
    exact_container *container;
    const route *route;
    const atom *atoms;
} dealing;

static void offer(void *context, size_t index, double count) {
    const dealing *d = context;
    const atom *a = &d->atoms[index];
    double ru = d->route->stream->ru;
    station *s = exact_due_station(d->exact, d->container, a->partition);
    station_offer(s, station_cell(s, &d->route->client, a->key), ru, count, d->exact->now_s);
    exact_meter(d->container, a->partition, a->key, count * ru);
}

void exact_deal_second(exact *e, exact_container *x) {
    const container *c = x->container;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        const spread *s = &x->spreads[r->source];
        double count = arrivals_of(e, r)[second_of_minute(e, e->now_s)];
        if (count == 0 || s->watched == 0) continue;
        count = random_binomial(&e->draws, count,
                                s->edges.at[s->watched] / s->edges.at[s->atoms.count]);
        x->dealt[r->client.id] += count;
        random_deal(&e->draws, count, s->edges.at, s->watched, offer,
                    &(dealing){e, x, r, s->atoms.at});
    }
}

static void meter(void *context, size_t index, double count) {
    const dealing *d = context;
    const atom *a = &d->atoms[index];
    exact_meter(d->container, a->partition, a->key, count * d->route->stream->ru);
}

void exact_flush(exact *e, exact_container *x) {
    const container *c = x->container;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        const spread *s = &x->spreads[r->source];
        const double *counts = arrivals_of(e, r);
        double count = -x->dealt[r->client.id], ru = r->stream->ru;
        for (size_t j = second_of_minute(e, x->flushed_s); j < second_of_minute(e, e->now_s); j++) {
            count += counts[j];
            x->ru_in_second[j] += counts[j] * ru;
        }
        x->dealt[r->client.id] = 0;
        if (count <= 0 || s->watched == s->atoms.count) continue;
        tally_add(metrics_tenant(e->world->metrics, r->client.tenant),
                  &(tally){.requests = 1, .ru_offered = ru, .served = 1, .ru_served = ru}, count);
        random_deal(&e->draws, count, s->edges.at + s->watched, s->atoms.count - s->watched, meter,
                    &(dealing){e, x, r, s->atoms.at + s->watched});
    }
    x->flushed_s = e->now_s;
}
