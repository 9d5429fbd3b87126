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

static double *arrivals_of(const exact *e, const route *r) {
    return e->arrivals[r->stream - e->world->traffic->streams.at].in_second;
}

static size_t second_of_minute(const exact *e, int64_t time_s) {
    return (size_t)(time_s - e->world->minute_start_s);
}

/* The attempts of a job, a fan-out or a copy depend on the model. A job's are settled second by
 * second, and until then stand at the most that they could be. */
static bool draw_own_arrivals(const exact *e, const container *c) {
    const world *w = e->world;
    bool has_job = false;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        arrivals *own = &e->arrivals[r->stream - w->traffic->streams.at];
        if (r->kind == ROUTE_JOB) {
            has_job = true;
            if (e->now_s == w->minute_start_s) *own = (arrivals){0};
            double most =
                ceil(feed_rate_max(&w->traffic->feeds.at[r->stream->feed]) * r->stream->share);
            for (int64_t now_s = e->now_s; now_s < w->minute_end_s; now_s++) {
                own->in_second[second_of_minute(e, now_s)] = most;
            }
        } else if (r->kind != ROUTE_PLAIN && e->now_s == w->minute_start_s) {
            traffic_redraw(w->traffic, r->stream, r->share, w->calendar.minute, own);
        }
    }
    return has_job;
}

/* Adds each route's busiest remaining second to its source's load. Returns the tightest budget. */
static double load_sources(const exact *e, exact_container *x) {
    const container *c = x->container;
    double limit = store_limit(&c->store), budget_ru = limit;
    for (size_t i = 0; i < c->sources.count; i++) x->spreads[i].load = (second_load){0};
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        const double *counts = arrivals_of(e, r);
        double most = 0, ru = r->ru;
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
    bool stepped = draw_own_arrivals(e, c);
    double budget_ru = load_sources(e, x), limit = store_limit(&c->store);
    for (size_t id = 0; id < x->partitions.count; id++)
        x->partitions.at[id].load = (second_load){0};
    for (const spread *s = x->spreads; s < x->spreads + c->sources.count; s++) {
        for (size_t i = 0; s->load.mean_ru > 0 && i < s->atoms.count; i++) {
            const atom *a = &s->atoms.at[i];
            second_load_add(&x->partitions.at[a->partition].load, &s->load, a->share);
        }
    }
    for (size_t id = 0; id < x->partitions.count; id++) {
        exact_partition *p = &x->partitions.at[id];
        double weakness = MIN(1, store_limit_of(&c->store, (uint32_t)id) / limit);
        stepped |= p->watched =
            x->watch_all || p->station || could_overflow(&p->load, budget_ru * weakness, SURETY);
    }
    for (size_t i = 0; i < c->sources.count; i++) put_watched_first(x, &x->spreads[i]);
    if (stepped && !x->stepping) *vector_push(e->stepping) = x;
    x->stepping |= stepped;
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
    double ru = d->route->ru;
    station *s = exact_due_station(d->exact, d->container, a->partition);
    station_offer(s, station_cell(s, &d->route->client, a->key), ru, count, d->exact->now_s);
    exact_meter(d->container, a->partition, a->key, count * ru);
}

/* What the unwatched partitions have served of a route since the last flush. */
static tally served_outright(const exact *e, const exact_container *x, const route *r) {
    const double *counts = arrivals_of(e, r);
    double count = -x->dealt[r->client.id];
    for (size_t i = second_of_minute(e, x->flushed_s); i < second_of_minute(e, e->now_s); i++) {
        count += counts[i];
    }
    return (tally){count, count * r->ru, .served = count, .ru_served = count * r->ru};
}

void exact_steer(exact *e, exact_container *x) {
    container *c = x->container;
    if (c->steered.count == 0) return;
    for (size_t i = 0; i < c->routes.count; i++) c->routes.at[i].uncounted = (tally){0};
    for (size_t i = 0; x->synthetic && i < c->sending.count; i++) {
        route *r = &c->routes.at[c->sending.at[i]];
        if (r->state) r->uncounted = served_outright(e, x, r);
    }
    for (size_t i = 0; i < x->stations.count; i++) {
        const station *s = x->stations.at[i];
        for (size_t j = 0; j < s->cells.count; j++) {
            tally_add(&c->routes.at[s->cells.at[j].client->id].uncounted, &s->cells.at[j].counts,
                      1);
        }
    }
    world_steer(e->world, c, e->now_s);
}

static double arrive(exact *e, const route *r) {
    double *count = &arrivals_of(e, r)[second_of_minute(e, e->now_s)];
    if (r->kind != ROUTE_JOB) return *count;
    double rate = feed_rate_max(&e->world->traffic->feeds.at[r->stream->feed]);
    return *count = floor(rate * r->share + random_uniform(&e->draws));
}

void exact_deal_second(exact *e, exact_container *x) {
    const container *c = x->container;
    exact_steer(e, x);
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        const spread *s = &x->spreads[r->source];
        double count = arrive(e, r);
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
    exact_meter(d->container, a->partition, a->key, count * d->route->ru);
}

void exact_flush(exact *e, exact_container *x) {
    const container *c = x->container;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        const spread *s = &x->spreads[r->source];
        const double *counts = arrivals_of(e, r);
        tally served = served_outright(e, x, r);
        for (size_t j = second_of_minute(e, x->flushed_s); j < second_of_minute(e, e->now_s); j++) {
            x->ru_in_second[j] += counts[j] * r->ru;
        }
        x->dealt[r->client.id] = 0;
        if (served.requests <= 0 || s->watched == s->atoms.count) continue;
        world_count(e->world, r, &served);
        random_deal(&e->draws, served.requests, s->edges.at + s->watched,
                    s->atoms.count - s->watched, meter,
                    &(dealing){e, x, r, s->atoms.at + s->watched});
    }
    x->flushed_s = e->now_s;
}
