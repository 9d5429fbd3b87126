/* Serves a minute, or the part of it between two changes, from the table of steady states. */
#include "engine/flow/flow.h"

/* The gate and the partitions each depend on the other's outcome. They start from the last
 * minute's, so a few rounds settle them. */
enum { GATE_ROUNDS = 4 };

static void look_up(flow *f, const flow_container *x, const group *g, stage at, double seconds) {
    situation_describe(&f->situation, &x->bundles, g, banks_limit_ru_per_s(x, g), at);
    table_look_up(&f->table, &f->situation, g->weight * seconds / f->world->scenario->duration_s);
}

static void note_worst(bundle *u, const group *g, double share, double failure_rate) {
    if (failure_rate <= u->worst_failure_rate) return;
    u->worst_failure_rate = failure_rate;
    u->worst_share = share;
    u->worst_partition = g->members.at[0];
}

/* Adds the group's outcome to each bundle's `in_stage`. */
static void serve_group(flow *f, flow_container *x, const group *g, stage at, double seconds) {
    look_up(f, x, g, at, seconds);
    const situation *s = &f->situation;
    double members = (double)MAX(g->members.count, 1), part = seconds / MINUTE_S;
    double burst_share = f->table.nearest ? f->table.nearest->burst_share : 0;
    for (const piece *p = s->pieces.at; p && p < s->pieces.at + s->pieces.count; p++) {
        bundle *u = &x->bundles.bundles.at[p->bundle];
        double share = g->atoms.at[p->atom].share;
        outcome own = f->table.outcomes.at[p->lane];
        u->in_stage[at].throttled += own.throttled * share * members;
        u->in_stage[at].failed += own.failed * share * members;
        u->failed_here += own.failed * share;
        if (own.throttled > 0) {
            const double *spreads = f->table.spreads.at[p->lane];
            u->clumps[FAILURE_CLUMPS].here += part * share * own.failed * spreads[FAILURE_CLUMPS];
            u->clumps[REFUSAL_CLUMPS].here +=
                part * share * own.throttled * spreads[REFUSAL_CLUMPS];
        }
        u->share_here += share;
        if (at == GATE_STAGE && f->table.nearest) {
            u->bursts_passed = f->table.nearest->lanes[p->lane].bursts_served;
        }
    }
    for (const piece *p = s->pieces.at; p && p < s->pieces.at + s->pieces.count; p++) {
        bundle *u = &x->bundles.bundles.at[p->bundle];
        if (at == PARTITION_STAGE && u->share_here > 0) {
            note_worst(u, g, u->share_here, u->failed_here / u->share_here);
        }
        for (clump_sum *sum = u->clumps; sum < u->clumps + CLUMP_KINDS; sum++) {
            if (sum->here > 0) clump_sum_end_group(sum, members, burst_share);
        }
        u->failed_here = u->share_here = 0;
    }
}

static bool serve_stages(flow *f, flow_container *x, bool gated, double seconds) {
    const bundling *b = &x->bundles;
    size_t count = b->offered_bundles.count;
    for (size_t i = 0; i < count; i++) {
        bundle *u = bundling_offered(b, i);
        u->in_stage[GATE_STAGE] = u->in_stage[PARTITION_STAGE] = (outcome){0};
        u->passed = u->bursts_passed = 1;
    }
    if (gated) serve_group(f, x, &x->gate, GATE_STAGE, seconds);
    for (size_t i = 0; gated && i < count; i++) {
        bundling_offered(b, i)->passed -= bundling_offered(b, i)->in_stage[GATE_STAGE].failed;
    }
    bool contested = gated;
    for (size_t i = 0; i < x->hot.count; i++) {
        const group *g = x->hot.at[i];
        if (g->contested) serve_group(f, x, g, PARTITION_STAGE, seconds);
        contested |= g->contested;
    }
    for (size_t i = 0; gated && i < count; i++) {
        bundle *u = bundling_offered(b, i);
        u->kept = fmax(KEPT_MIN, 1 - u->in_stage[PARTITION_STAGE].failed);
    }
    return contested;
}

void steady_advance(flow *f, flow_container *x, int64_t until_s) {
    const world *w = f->world;
    double seconds = (double)(until_s - x->clock_s);
    x->clock_s = until_s;
    flow_weigh(x);
    bool gated = flow_has_gate(x) && x->gate.contested;
    for (int round = 1; gated && round < GATE_ROUNDS; round++) serve_stages(f, x, true, 0);
    if (!serve_stages(f, x, gated, seconds)) return;
    double part = seconds / (double)(w->minute_end_s - w->minute_start_s);
    for (size_t i = 0; i < x->bundles.offered_bundles.count; i++) {
        bundle *u = bundling_offered(&x->bundles, i);
        outcome gate = u->in_stage[GATE_STAGE], inner = u->in_stage[PARTITION_STAGE];
        u->in_minute.throttled += part * (gate.throttled + u->passed * inner.throttled);
        u->in_minute.failed += part * (gate.failed + u->passed * inner.failed);
        x->throttled |= u->in_minute.throttled > 0;
    }
}

static tally counts_of(double requests, double ru, outcome each) {
    double failed = requests * fmin(each.failed, 1), served = requests - failed;
    return (tally){requests, requests * ru, served, served * ru, requests * each.throttled, failed};
}

/* A tenant whose mean is under its threshold still has bad minutes. The counts stay expected
 * values, but the SEV rule sees a draw. The bundles of a container draw from copies of one stream,
 * so that they have their bad minutes together. */
static void draw_luck(flow *f, const flow_container *x) {
    rng minute = {random_bits(&f->luck)};
    for (size_t i = 0; i < x->bundles.offered_bundles.count; i++) {
        bundle *u = bundling_offered(&x->bundles, i);
        if (u->in_minute.failed <= 0) continue;
        double deviation = clump_sum_deviation(&u->clumps[FAILURE_CLUMPS]);
        u->luck = random_gamma_of_mean_1(&(rng){minute.state}, deviation / u->in_minute.failed);
    }
}

void steady_count(flow *f, flow_container *x) {
    world *w = f->world;
    const container *c = x->container;
    if (x->throttled) draw_luck(f, x);
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        const bundle *u = &x->bundles.bundles.at[x->bundles.bundle_of[r->client.id]];
        double requests = w->calendar.requests[r->stream->feed] * r->share;
        tally counts = counts_of(requests, r->ru, u->in_minute);
        if (r->kind == ROUTE_PIECES) world_note_piece_failures(r, u->worst_failure_rate);
        if (r->client.give_up_chance) {
            world_note_refusal_deviation(r, requests *
                                                clump_sum_deviation(&u->clumps[REFUSAL_CLUMPS]));
        }
        world_count(w, r, &counts);
        if (counts.failed <= 0 || r->kind != ROUTE_PLAIN) continue;
        double drawn = fmin(requests, random_poisson(&f->luck, counts.failed * u->luck));
        metrics_chance_failures(w->metrics, r->client.tenant, drawn - counts.failed);
        if (u->worst_failure_rate <= 0) continue;
        const partition *p = &c->store.partitions.at[u->worst_partition];
        metrics_worst_partition(w->metrics, r->client.tenant, u->worst_failure_rate,
                                requests * u->worst_share * u->worst_failure_rate, p->low, p->high);
    }
    for (size_t i = 0; x->throttled && i < x->bundles.offered_bundles.count; i++) {
        bundle *u = bundling_offered(&x->bundles, i);
        u->in_minute = (outcome){0};
        u->worst_failure_rate = 0;
        memset(u->clumps, 0, sizeof u->clumps);
    }
}

void steady_list_rows(flow *f, flow_container *x, const group *g, stage at, double minutes) {
    const world *w = f->world;
    const container *c = x->container;
    const situation *s = &f->situation;
    look_up(f, x, g, at, 0);
    f->rows.count = 0;
    for (const piece *p = s->pieces.at; p && p < s->pieces.at + s->pieces.count; p++) {
        const group_atom *atom = &g->atoms.at[p->atom];
        const sampled_lane *sampled = f->table.nearest ? &f->table.nearest->lanes[p->lane] : NULL;
        outcome each = f->table.outcomes.at[p->lane];
        for (size_t i = 0; i < c->sending.count; i++) {
            if (x->bundles.bundle_of[c->sending.at[i]] != p->bundle) continue;
            const route *r = &c->routes.at[c->sending.at[i]];
            double requests = w->calendar.requests[r->stream->feed] * r->share * atom->share;
            partition_row row = engine_row(r, atom->key, counts_of(requests, r->ru, each));
            *vector_push(f->rows) = row;
            if (!sampled || !sampled->waits || !r->client.waits || sampled->counts.served <= 0)
                continue;
            wait_add(r->client.waits, sampled->waits,
                     minutes * (double)MAX(g->members.count, 1) * row.counts.served /
                         sampled->counts.served);
        }
    }
}
