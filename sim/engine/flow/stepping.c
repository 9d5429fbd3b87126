/* Serves unsteady minutes second by second, on a few sample stations for each group. */
#include "engine/flow/flow.h"

/* Before the first second that counts, the stations build the backlog of the load before it. */
enum { WARM_UP_S = 40 };

/* How fast the gate learns what the partitions refuse. */
static const double KEPT_GAIN = 0.3, KEPT_MIN = 0.01;

/* One group in one second. */
typedef struct {
    flow *flow;
    flow_container *container;
    group *group;
    stage at;
    int64_t now_s;
    bool counted;

    station *station;
    const client *client;
    const group_atom *atoms;
    double ru;
} turn;

static void offer(void *context, size_t atom, double count) {
    const turn *t = context;
    size_t own = station_cell(t->station, t->client, t->atoms[atom].key);
    station_offer(t->station, own, t->ru, count, t->now_s);
}

/* Atoms are in order of source. Leaves their running shares in f->edges. */
static size_t find_atoms(turn *t, size_t source) {
    const group *g = t->group;
    size_t first = 0, end = g->atoms.count;
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (g->atoms.at[middle].source < source) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    flow *f = t->flow;
    f->edges.count = 0;
    *vector_push(f->edges) = 0;
    for (; end < g->atoms.count && g->atoms.at[end].source == source; end++) {
        double sum = f->edges.at[end - first] + g->atoms.at[end].share;
        *vector_push(f->edges) = sum;
    }
    t->atoms = g->atoms.at + first;
    return end - first;
}

static void draw_arrivals(turn *t) {
    flow *f = t->flow;
    flow_container *x = t->container;
    const container *c = x->container;
    const struct replicas *own = t->group->replicas;
    vector_reserve(f->bursts, own->stations.count);
    size_t drawn_feed = SIZE_MAX;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        size_t atoms = x->rates.at[i] > 0 ? find_atoms(t, r->source) : 0;
        if (atoms == 0) continue;
        flow_route *seen = &x->routes[r->client.id];
        double mean = x->rates.at[i] * f->edges.at[atoms];
        double burstiness = f->world->traffic->feeds.at[r->stream->feed].burstiness;
        seen->sampled[t->at].expected += mean * (double)MAX(t->group->members.count, 1);
        t->client = bundling_client(&x->bundles, r->client.id, t->at);
        t->ru = r->ru * (t->at == GATE_STAGE ? seen->kept : 1);
        for (size_t n = 0; n < own->stations.count; n++) {
            if (drawn_feed != r->stream->feed) {
                f->bursts.at[n] = random_gamma_of_mean_1(&f->draws, burstiness);
            }
            t->station = own->stations.at[n];
            random_deal(&f->draws, random_poisson(&f->draws, mean * f->bursts.at[n]), f->edges.at,
                        atoms, offer, t);
        }
        drawn_feed = r->stream->feed;
    }
}

static void take_counts(const turn *t, station *s, double partitions_each) {
    struct replicas *own = t->group->replicas;
    for (cell *c = s->cells.at; c && c < s->cells.at + s->cells.count; c++) {
        tally_add(&t->container->routes[c->client->id].sampled[t->at].second, &c->counts,
                  partitions_each);
        if (c->counts.throttled > 0 && t->counted) {
            size_t number = index_add(&own->row_index, index_pair(c->client->id, c->key));
            if (number == own->rows.count)
                *vector_push(own->rows) = (replica_row){c->client, c->key, 0, 0};
            own->rows.at[number].throttled += c->counts.throttled / (double)own->stations.count;
            own->rows.at[number].failed += c->counts.failed / (double)own->stations.count;
        }
        c->counts = (tally){0};
    }
}

/* False if the group surely serves all that comes, and so is passed over. */
static bool step_group(turn *t) {
    group *g = t->group;
    if (!g->contested && !t->container->bundles.has_bank && !(g->replicas && g->replicas->busy)) {
        return false;
    }
    replicas_provide(t->container, g, t->now_s);
    draw_arrivals(t);
    struct replicas *own = g->replicas;
    double partitions_each = (double)MAX(g->members.count, 1) / (double)own->stations.count;
    own->busy = false;
    for (size_t n = 0; n < own->stations.count; n++) {
        station *s = own->stations.at[n];
        s->weight = t->counted ? partitions_each : 0;
        stations_serve(&t->flow->admission, &s, 1, t->now_s);
        take_counts(t, s, partitions_each);
        own->busy = own->busy || s->batches.count > 0 || ledger_owes(&s->own, t->now_s + 1);
    }
    return true;
}

/* Sets the rates to those of the second that starts at `time_s`. */
static void offer_second(const flow *f, flow_container *x, span *minute, int64_t time_s) {
    const world *w = f->world;
    const container *c = x->container;
    minute->from_s = (double)time_s;
    minute->to_s = minute->from_s + 1;
    vector_reserve(x->rates, c->sending.count);
    double ru = 0;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        x->rates.at[i] = feed_requests(&w->traffic->feeds.at[r->stream->feed], minute) * r->share;
        x->routes[r->client.id].offered += x->rates.at[i];
        ru += x->rates.at[i] * r->ru;
    }
    x->busiest_second_ru = MAX(x->busiest_second_ru, ru);
    bundling_offer(&x->bundles, w, x->rates.at);
    flow_weigh(x);
}

static void end_second(flow_container *x, bool gated) {
    for (flow_route *r = x->routes; r < x->routes + x->container->routes.count; r++) {
        const tally *inner = &r->sampled[PARTITION_STAGE].second;
        double passed = r->sampled[GATE_STAGE].second.served;
        if (gated && passed > 0) {
            r->kept += KEPT_GAIN * (fmax(KEPT_MIN, 1 - inner->failed / passed) - r->kept);
        }
        for (sampled_route *s = r->sampled; s < r->sampled + STAGES; s++) {
            tally_add(&s->minute, &s->second, 1);
            s->second = (tally){0};
        }
    }
}

static void step_second(flow *f, flow_container *x, int64_t now_s, bool counted) {
    const container *c = x->container;
    turn t = {f, x, &x->gate, GATE_STAGE, now_s, .counted = counted};
    bool gated = flow_has_gate(x) && step_group(&t), stepped = gated;
    for (size_t i = 0; gated && i < c->sending.count; i++) {
        x->rates.at[i] = x->routes[c->sending.at[i]].sampled[GATE_STAGE].second.served;
    }
    t.at = PARTITION_STAGE;
    for (size_t i = 0; i < x->groups.live.count; i++) {
        t.group = x->groups.live.at[i];
        stepped |= step_group(&t);
    }
    if (!stepped) return;
    end_second(x, gated);
    x->stepped_s++;
}

static void restart_route(flow_route *r) {
    r->sampled[GATE_STAGE] = r->sampled[PARTITION_STAGE] = (sampled_route){0};
    r->offered = 0;
}

void stepping_begin(flow *f, flow_container *x) {
    const world *w = f->world;
    size_t routes = x->container->routes.count;
    for (size_t i = 0; i < routes; i++) x->routes[i].kept = 1;
    span minute = span_between((double)w->minute_start_s, (double)w->minute_end_s);
    int64_t from_s = MAX((int64_t)x->container->from_s, w->minute_start_s - WARM_UP_S);
    for (int64_t now_s = from_s; now_s < w->minute_start_s; now_s++) {
        offer_second(f, x, &minute, now_s);
        step_second(f, x, now_s, false);
    }
    for (size_t i = 0; i < routes; i++) restart_route(&x->routes[i]);
    x->busiest_second_ru = 0;
}

void stepping_advance(flow *f, flow_container *x, int64_t until_s) {
    const world *w = f->world;
    span minute = span_between((double)w->minute_start_s, (double)w->minute_end_s);
    for (; x->clock_s < until_s; x->clock_s++) {
        offer_second(f, x, &minute, x->clock_s);
        step_second(f, x, x->clock_s, true);
    }
}

/* The samples drew more or fewer requests than expected. The difference fares as the rest did. */
static tally route_counts(const flow_route *r, double requests, double ru) {
    tally counts = {requests, requests * ru, .served = requests};
    for (const sampled_route *s = r->sampled; s < r->sampled + STAGES; s++) {
        double concluded = s->minute.served + s->minute.failed;
        double scale =
            concluded > 0 ? fmax(0, 1 + (s->expected - s->minute.requests) / concluded) : 1;
        counts.throttled += s->minute.throttled * scale;
        counts.failed += s->minute.failed * scale;
        counts.served -= s->minute.failed * scale + (s->minute.requests - concluded);
    }
    counts.served = fmax(counts.served, 0);
    counts.ru_served = counts.served * ru;
    return counts;
}

void stepping_count(flow *f, flow_container *x) {
    world *w = f->world;
    const container *c = x->container;
    for (size_t i = 0; i < c->routes.count; i++) {
        const route *r = &c->routes.at[i];
        flow_route *seen = &x->routes[i];
        /* The same sum as a steady minute's, so that every model has the same requests. */
        double requests = r->kind == ROUTE_JOB || seen->offered == 0
                              ? seen->offered
                              : w->calendar.requests[r->stream->feed] * r->share;
        tally counts = route_counts(seen, requests, r->ru);
        seen->pending += counts.requests - counts.served - counts.failed;
        if (counts.requests + counts.served + counts.throttled > 0) world_count(w, r, &counts);
        x->throttled |= counts.throttled > 0;
        restart_route(seen);
    }
}

void stepping_list_rows(flow *f, flow_container *x, const group *g) {
    const world *w = f->world;
    const container *c = x->container;
    const struct replicas *own = g->replicas;
    turn t = {f, x, .group = (group *)g};
    f->rows.count = 0;
    for (size_t i = 0; i < own->rows.count; i++) {
        const replica_row *row = &own->rows.at[i];
        *vector_push(f->rows) =
            (partition_row){row->client->tenant,
                            row->key,
                            row->client->rules->priority,
                            {.throttled = row->throttled, .failed = row->failed}};
    }
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        for (size_t a = 0, atoms = find_atoms(&t, r->source); a < atoms; a++) {
            size_t number = index_find(&own->row_index, index_pair(r->client.id, t.atoms[a].key));
            if (number == SIZE_MAX) {
                number = f->rows.count;
                *vector_push(f->rows) = (partition_row){r->client.tenant, t.atoms[a].key,
                                                        .priority = r->client.rules->priority};
            }
            tally *counts = &f->rows.at[number].counts;
            counts->requests = w->calendar.requests[r->stream->feed] * r->share * t.atoms[a].share;
            counts->served = fmax(0, counts->requests - counts->failed);
            counts->ru_offered = counts->requests * r->ru;
            counts->ru_served = counts->served * r->ru;
        }
    }
}

/* A steady state has no backlog of its own, so what still waits is taken as served. */
void stepping_end(flow *f, flow_container *x) {
    const container *c = x->container;
    for (size_t i = 0; i < c->routes.count; i++) {
        const route *r = &c->routes.at[i];
        double pending = x->routes[i].pending;
        if (pending != 0)
            world_count(f->world, r, &(tally){.served = pending, .ru_served = pending * r->ru});
        x->routes[i].pending = 0;
    }
    replicas_drop(x);
}
