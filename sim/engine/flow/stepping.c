/* Serves unsteady minutes second by second, on a few sample stations for each group. */
#include "engine/flow/flow.h"

/* Before the first second that counts, the stations build the backlog of the load before it. */
enum { WARM_UP_S = 30 };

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
    const flow_container *x = t->container;
    const struct replicas *own = t->group->replicas;
    vector_reserve(f->bursts, own->stations.count);
    const sender *last = NULL;
    for (size_t i = 0; i < x->speaking.count; i++) {
        sender *s = x->speaking.at[i];
        size_t atoms = s->requests_per_s > 0 ? find_atoms(t, s->source) : 0;
        if (atoms == 0) continue;
        double mean = s->requests_per_s * f->edges.at[atoms];
        s->sampled[t->at].expected += mean * t->group->stands_for;
        t->client = &s->clients[t->at];
        t->ru = s->ru * (t->at == GATE_STAGE ? s->kept : 1);
        for (size_t n = 0; n < own->stations.count; n++) {
            if (!last || last->bursts_with != s->bursts_with) {
                f->bursts.at[n] = random_gamma_of_mean_1(&f->draws, s->burstiness);
            }
            t->station = own->stations.at[n];
            random_deal(&f->draws, random_poisson(&f->draws, mean * f->bursts.at[n]), f->edges.at,
                        atoms, offer, t);
        }
        last = s;
    }
}

static void take_counts(const turn *t, station *s, double partitions_each) {
    struct replicas *own = t->group->replicas;
    sender *senders = t->container->senders;
    for (size_t i = 0; t->at == GATE_STAGE && i < s->cells.count; i++) {
        senders[s->cells.at[i].client->id].passed_here += s->cells.at[i].counts.served;
    }
    for (cell *c = s->cells.at; c && c < s->cells.at + s->cells.count; c++) {
        sender *from = &senders[c->client->id];
        tally_add(&from->sampled[t->at].second, &c->counts, partitions_each);
        from->passed_squared += from->passed_here * from->passed_here * partitions_each;
        from->passed_here = 0;
        if (c->counts.throttled > 0 && t->counted) {
            size_t number = index_add(&own->row_index, index_pair(c->client->id, c->key));
            if (number == own->rows.count) *vector_push(own->rows) = (replica_row){0};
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
    double partitions_each = g->stands_for / (double)own->stations.count;
    own->busy = false;
    for (size_t n = 0; n < own->stations.count; n++) {
        station *s = own->stations.at[n];
        t->container->station_seconds++;
        t->container->batches += (double)s->batches.count;
        s->weight = t->counted ? partitions_each : 0;
        stations_serve(&t->flow->admission, &s, 1, t->now_s);
        take_counts(t, s, partitions_each);
        own->busy = own->busy || s->batches.count > 0 || ledger_owes(&s->own, t->now_s + 1);
    }
    return true;
}

/* The partitions get what the gate let through, with the bursts that it left. */
static void pass_gate(const flow_container *x, sender *s) {
    double passed = s->requests_per_s = s->sampled[GATE_STAGE].second.served;
    if (passed > 0 && x->gate.replicas->stations.count > 1) {
        double bursts = s->passed_squared - passed * passed - passed;
        s->burstiness = fmin(s->burstiness, sqrt(fmax(0, bursts)) / passed);
    }
    s->passed_squared = 0;
}

static void note_spike(group *g, int64_t now_s) {
    if (now_s % MINUTE_S == 0) g->spike_ru = g->scaled_ru_per_s = 0;
    g->interval_ru = (now_s % SCALE_INTERVAL_S ? g->interval_ru : 0) + g->usable_ru;
    g->spike_ru = MAX(g->spike_ru, g->usable_ru);
    g->scaled_ru_per_s = MAX(g->scaled_ru_per_s, g->interval_ru / SCALE_INTERVAL_S);
}

static void step_second(flow *f, flow_container *x, span *minute, int64_t now_s, bool counted) {
    bool moved = senders_offer(f, x, minute, now_s);
    if (moved || x->resized) {
        flow_weigh(x);
        stand_ins_count(x);
        for (size_t i = 0; i < x->groups.live.count; i++) {
            x->groups.live.at[i]->usable_ru = flow_usable_load(x, x->groups.live.at[i]).mean_ru;
        }
    }
    turn t = {f, x, &x->gate, GATE_STAGE, now_s, .counted = counted};
    bool gated = flow_has_gate(x) && step_group(&t), stepped = gated;
    for (size_t i = 0; gated && i < x->speaking.count; i++) pass_gate(x, x->speaking.at[i]);
    t.at = PARTITION_STAGE;
    for (size_t i = 0; i < x->groups.live.count; i++) {
        t.group = x->groups.live.at[i];
        note_spike(t.group, now_s);
        stepped |= t.group->stands_for > 0 && step_group(&t);
    }
    if (!stepped) return;
    senders_end_second(x, gated);
    x->stepped_s++;
}

void stepping_warm_up(flow *f, flow_container *x) {
    const world *w = f->world;
    span minute = span_between((double)w->minute_start_s, (double)w->minute_end_s);
    int64_t from_s = MAX((int64_t)x->container->from_s, w->minute_start_s - WARM_UP_S);
    for (int64_t now_s = from_s; now_s < w->minute_start_s; now_s++) {
        step_second(f, x, &minute, now_s, false);
    }
    senders_restart(x);
    x->busiest_second_ru = 0;
}

void stepping_advance(flow *f, flow_container *x, int64_t until_s) {
    const world *w = f->world;
    span minute = span_between((double)w->minute_start_s, (double)w->minute_end_s);
    for (; x->clock_s < until_s; x->clock_s++) {
        senders_steer(f, x);
        step_second(f, x, &minute, x->clock_s, true);
    }
}

void stepping_list_rows(flow *f, flow_container *x, const group *g) {
    const container *c = x->container;
    turn t = {f, x, .group = (group *)g};
    f->rows.count = 0;
    for (const route *r = c->routes.at; r < c->routes.at + c->routes.count; r++) {
        const flow_route *own = &x->routes[r->client.id];
        for (size_t a = 0,
                    atoms = own->sender && own->sender->heard ? find_atoms(&t, r->source) : 0;
             a < atoms; a++) {
            uint64_t name = index_pair(own->sender->clients[PARTITION_STAGE].id, t.atoms[a].key);
            size_t number = index_find(&g->replicas->row_index, name);
            replica_row seen = number == SIZE_MAX ? (replica_row){0} : g->replicas->rows.at[number];
            double requests = own->requests * t.atoms[a].share, failed = own->portion * seen.failed;
            double served = fmax(0, requests - failed);
            if (requests + seen.throttled <= 0) continue;
            if (r->kind == ROUTE_PIECES && failed > 0)
                world_note_piece_failures(r, failed / (served + failed));
            *vector_push(f->rows) =
                engine_row(r, t.atoms[a].key,
                           (tally){requests, requests * r->ru, served, served * r->ru,
                                   own->portion * seen.throttled, failed});
        }
    }
}
