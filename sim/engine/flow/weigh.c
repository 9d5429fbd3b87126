/* Finds the groups that could overflow. */
#include "engine/flow/flow.h"

/* Bernstein's bound is some ten times too careful here, so a group that is passed over would have
 * overflowed in about one second in 10^4, and then by little. */
static const double SURETY = 7;

/* All groups are surveyed again when a source has moved by this factor. */
static const double SURVEY_DRIFT = 1.04;

static void weigh_group(const bundling *b, group *g, double budget_ru) {
    second_load load = {0};
    for (size_t i = 0; i < g->parts.count; i++) {
        bundling_add_load(b, g->parts.at[i].source, g->parts.at[i].share, &load);
    }
    g->load = load;
    g->contested = could_overflow(&load, budget_ru, SURETY);
}

/* Whether a key could pass this share of its budget, even if every source's top key were the same.
 */
static bool key_could_overflow(const bundling *b, const group *g, double share) {
    if (isinf(b->tightest_key_share)) return false;
    second_load load = {0};
    for (size_t i = 0; i < g->parts.count; i++) {
        bundling_add_load(b, g->parts.at[i].source, g->parts.at[i].top_key_share, &load);
    }
    return could_overflow(&load, share * b->tightest_key_share * g->limit_ru_per_s, SURETY);
}

static void weigh_member(const flow_container *x, group *g) {
    weigh_group(&x->bundles, g, g->limit_ru_per_s * x->bundles.tightest_share);
    g->contested = g->contested || key_could_overflow(&x->bundles, g, 1);
}

static void weigh_gate(flow_container *x) {
    const bundling *b = &x->bundles;
    double budget_ru = INFINITY;
    for (size_t i = 0; i < b->kinds.count; i++) {
        const ts_class *rules = &b->gate_rules[b->kinds.at[i].route];
        budget_ru = fmin(budget_ru, tightest_budget_ru(rules, x->gate.limit_ru_per_s));
    }
    weigh_group(b, &x->gate, budget_ru);
    if (!flow_has_gate(x)) x->groups.live.at[0]->contested |= x->gate.contested;
}

void flow_weigh_all(flow_container *x) {
    grouping_refresh(&x->groups);
    double worst_load = 0;
    for (size_t i = 0; i < x->groups.live.count; i++) {
        group *g = x->groups.live.at[i];
        g->limit_ru_per_s = store_limit_of(&x->container->store, g->members.at[0]);
        weigh_member(x, g);
        worst_load = MAX(worst_load, g->load.mean_ru / g->limit_ru_per_s);
    }
    double hot_load = fmin(worst_load / SURVEY_DRIFT, x->container->watch_share) / SURVEY_DRIFT;
    x->hot.count = 0;
    for (size_t i = 0; i < x->groups.live.count; i++) {
        group *g = x->groups.live.at[i];
        double budget_ru = g->limit_ru_per_s * x->bundles.tightest_share / SURVEY_DRIFT;
        if (g->load.mean_ru >= hot_load * g->limit_ru_per_s ||
            could_overflow(&g->load, budget_ru, SURETY) ||
            key_could_overflow(&x->bundles, g, 1 / SURVEY_DRIFT)) {
            *vector_push(x->hot) = g;
        }
    }
    for (size_t i = 0; i < x->container->sources.count; i++) {
        x->surveyed[i] = x->bundles.sources[i].offered;
    }
    x->surveyed_count = x->bundles.offered_sources.count;
    if (x->bundles.gate_rules) weigh_gate(x);
    x->resized = false;
}

static bool has_drifted(double now, double then) {
    return now > then * SURVEY_DRIFT || now * SURVEY_DRIFT < then;
}

void flow_weigh(flow_container *x) {
    const bundling *b = &x->bundles;
    bool drifted = x->resized || x->surveyed_count != b->offered_sources.count;
    for (size_t i = 0; i < b->offered_sources.count; i++) {
        size_t source = b->offered_sources.at[i];
        const moments *now = &b->sources[source].offered, *then = &x->surveyed[source];
        drifted |=
            has_drifted(now->ru, then->ru) || has_drifted(now->ru_squared + now->burst_variance,
                                                          then->ru_squared + then->burst_variance);
    }
    if (drifted) {
        flow_weigh_all(x);
        return;
    }
    for (size_t i = 0; i < x->hot.count; i++) weigh_member(x, x->hot.at[i]);
    if (x->bundles.gate_rules) weigh_gate(x);
}
