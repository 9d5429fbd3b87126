#include "engine/flow/bundles.h"

#include <stdlib.h>

/* A feed's requests find a partition fuller than others do by burstiness^2 x its own RU there. Past
 * this share of the limit that shows in their outcome. */
static const double OWN_CROWD_SHARE = 4e-3;

/* Costs under this share of the limit are one band. Above it a band spans a factor of four. */
static const double SMALL_COST_SHARE = 0.02;

static uint64_t mix_number(uint64_t sum, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return index_pair(sum, bits);
}

static kind kind_of(const world *w, const bundling *b, const route *r) {
    const client *c = &r->client;
    const ts_class *rules = c->rules;
    const feed *f = &w->traffic->feeds.at[r->stream->feed];
    double crowd_ru = f->burstiness * f->burstiness * feed_rate_max(f) * f->mean_ru *
                      b->heaviest_share[r->source];
    bool own_bursts = crowd_ru > OWN_CROWD_SHARE * store_limit(&b->container->store);
    bool own_tenant = rules->fairness.by == TS_GROUP_BY_TENANT || c->give_up_chance;
    const double traits[] = {own_bursts ? (double)r->stream->feed : -1,
                             own_tenant ? (double)c->tenant : -1,
                             c->retries,
                             (double)c->timeout_s,
                             c->backoff_s,
                             c->backoff_max_s,
                             c->jitter,
                             rules->priority,
                             rules->fairness.by,
                             rules->fairness.free_share,
                             rules->fairness.weight,
                             rules->fairness.delay_s,
                             rules->slip_share,
                             rules->slip_priority};
    kind k = {.route = c->id, .burstiness = own_bursts ? f->burstiness : 0};
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++) k.id = mix_number(k.id, traits[i]);
    for (const ts_budget *u = rules->budgets; u < rules->budgets + rules->budget_count; u++) {
        const double terms[] = {u->id,    u->scope,  u->ru_per_s,
                                u->share, u->bank_s, u->peak_ru_per_s};
        for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) k.id = mix_number(k.id, terms[i]);
        k.absolute |= u->ru_per_s > 0;
    }
    return k;
}

static int compare_bundles(const void *left, const void *right) {
    const bundle *a = left, *b = right;
    if (a->source != b->source) return COMPARE(a->source, b->source);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->cost_band, b->cost_band);
}

static void make_bundles(bundling *b, const world *w) {
    const container *c = b->container;
    bundle *own = g_new(bundle, c->routes.count);
    key_index kinds = {0}, bundles = {0};
    for (size_t i = 0; i < c->routes.count; i++) {
        const route *r = &c->routes.at[i];
        kind k = kind_of(w, b, r);
        size_t number = index_add(&kinds, k.id);
        if (number == b->kinds.count) *vector_push(b->kinds) = k;
        double size = r->ru / (SMALL_COST_SHARE * store_limit(&c->store));
        own[i] =
            (bundle){r->source,          number,   size < 1 ? 0 : 1 + ilogb(size) / 2, .passed = 1,
                     .bursts_passed = 1, .kept = 1};
        uint64_t name = index_pair(r->source << 32 | number, (uint64_t)own[i].cost_band);
        if (index_add(&bundles, name) == b->bundles.count) *vector_push(b->bundles) = own[i];
    }
    vector_sort(b->bundles, compare_bundles);
    for (size_t i = 0; i < c->routes.count; i++) {
        const bundle *found =
            bsearch(&own[i], b->bundles.at, b->bundles.count, sizeof *own, compare_bundles);
        b->bundle_of[i] = (size_t)(found - b->bundles.at);
    }
    for (size_t i = 0; i < b->bundles.count; i++) {
        source_load *s = &b->sources[b->bundles.at[i].source];
        if (s->end_bundle == 0) s->first_bundle = i;
        s->end_bundle = i + 1;
    }
    index_free(&kinds);
    index_free(&bundles);
    g_free(own);
}

static double most_served_ru_per_s(const ts_class *rules, const store *s) {
    double each = tightest_rate_ru_per_s(rules, TS_PER_PARTITION, store_limit(s));
    for (const ts_budget *u = rules->budgets; u < rules->budgets + rules->budget_count; u++) {
        if (u->bank_s > 0) each = fmax(each, u->peak_ru_per_s);
    }
    return each * (double)s->live_count;
}

/* The gate is served like one large partition that has only the container-wide budgets. Those that
 * the partitions could never spend are left out, or both stages would refuse the same peaks. */
static ts_class gate_rules(const ts_class *rules, const store *s) {
    ts_class gate = *rules;
    gate.fairness.free_share /= (double)s->live_count;
    gate.budget_count = 0;
    for (const ts_budget *u = rules->budgets; u < rules->budgets + rules->budget_count; u++) {
        if (u->scope != TS_PER_CONTAINER ||
            u->ru_per_s + u->share * store_capacity(s) >= most_served_ru_per_s(rules, s)) {
            continue;
        }
        gate.budgets[gate.budget_count] = *u;
        gate.budgets[gate.budget_count++].scope = TS_PER_PARTITION;
    }
    return gate;
}

void bundling_resize(bundling *b) {
    const container *c = b->container;
    double limit = store_limit(&c->store);
    b->tightest_share = b->tightest_key_share = b->key_cap_share = INFINITY;
    b->has_bank = false;
    for (size_t i = 0; i < b->kinds.count; i++) {
        const ts_class *rules = c->routes.at[b->kinds.at[i].route].client.rules;
        b->tightest_share =
            fmin(b->tightest_share, tightest_in_scope_ru(rules, TS_PER_PARTITION, limit) / limit);
        b->tightest_key_share =
            fmin(b->tightest_key_share, tightest_in_scope_ru(rules, TS_PER_KEY, limit) / limit);
        b->key_cap_share =
            fmin(b->key_cap_share, tightest_rate_ru_per_s(rules, TS_PER_KEY, limit) / limit);
        for (const ts_budget *u = rules->budgets; u < rules->budgets + rules->budget_count; u++) {
            double rate = u->ru_per_s + u->share * store_weakest_limit(&c->store);
            if (u->bank_s <= 0 || u->peak_ru_per_s <= rate) continue;
            b->has_bank = true;
            b->bank_s = u->bank_s;
            b->bank_peak_ru_per_s = u->peak_ru_per_s;
        }
    }
    for (size_t i = 0; b->gate_rules && i < c->routes.count; i++) {
        b->gate_rules[i] = gate_rules(c->routes.at[i].client.rules, &c->store);
        b->gate_clients[i] = c->routes.at[i].client;
        b->gate_clients[i].rules = &b->gate_rules[i];
    }
}

void bundling_start(bundling *b, const world *w, const container *c) {
    *b = (bundling){.container = c,
                    .bundle_of = g_new(size_t, c->routes.count),
                    .sources = g_new0(source_load, c->sources.count),
                    .heaviest_share = g_new0(double, c->sources.count)};
    for (size_t i = 0; i < c->sources.count; i++) {
        const key_source *s = &c->sources.at[i];
        double key = 0;
        for (size_t k = 0; k < s->named.count; k++) key = fmax(key, s->named.at[k].share);
        b->heaviest_share[i] = key + (1 - key) / (double)c->store.live_count;
    }
    bool gated = false;
    for (const route *r = c->routes.at; r < c->routes.at + c->routes.count; r++) {
        gated |= isfinite(tightest_rate_ru_per_s(r->client.rules, TS_PER_CONTAINER, 0));
    }
    if (gated) {
        b->gate_clients = g_new(client, c->routes.count);
        b->gate_rules = g_new(ts_class, c->routes.count);
    }
    make_bundles(b, w);
    bundling_resize(b);
}

void bundling_clear(bundling *b) {
    vector_free(b->kinds);
    vector_free(b->bundles);
    vector_free(b->offered_bundles);
    vector_free(b->offered_sources);
    g_free(b->bundle_of);
    g_free(b->sources);
    g_free(b->heaviest_share);
    g_free(b->gate_clients);
    g_free(b->gate_rules);
}

const client *bundling_client(const bundling *b, size_t route_index, stage at) {
    return at == GATE_STAGE ? &b->gate_clients[route_index]
                            : &b->container->routes.at[route_index].client;
}

void bundling_offer(bundling *b, const world *w, const double *rates) {
    const container *c = b->container;
    for (size_t i = 0; i < b->offered_bundles.count; i++) {
        bundle *u = &b->bundles.at[b->offered_bundles.at[i]];
        source_load *s = &b->sources[u->source];
        u->offered = s->offered = (moments){0};
        s->dearest_ru = s->burst_scale_ru = s->last_feed_ru = 0;
    }
    b->offered_bundles.count = b->offered_sources.count = 0;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        if (rates[i] <= 0) continue;
        double burstiness = w->traffic->feeds.at[r->stream->feed].burstiness;
        moments own = moments_of_requests(rates[i], r->ru, burstiness);
        source_load *s = &b->sources[r->source];
        /* A feed's routes burst together, so the variance is that of their sum. */
        if (s->last_feed != r->stream->feed) s->last_feed_ru = 0;
        own.burst_variance += 2 * own.ru * s->last_feed_ru * burstiness * burstiness;
        s->last_feed = r->stream->feed;
        s->last_feed_ru += own.ru;
        bundle *u = &b->bundles.at[b->bundle_of[r->client.id]];
        if (u->offered.requests == 0) *vector_push(b->offered_bundles) = b->bundle_of[r->client.id];
        if (s->offered.requests == 0) *vector_push(b->offered_sources) = r->source;
        moments_add(&u->offered, &own, 1);
        moments_add(&s->offered, &own, 1);
        s->dearest_ru = MAX(s->dearest_ru, r->ru);
        s->burst_scale_ru = MAX(s->burst_scale_ru, s->last_feed_ru * burstiness * burstiness);
    }
}
