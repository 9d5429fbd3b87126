/* What a partition can use of its load, where a bucket, a key cap or a rate limit holds some of it
 * back. Autoscale's bill and Normalized RU go by that, and not by what was asked. */
#include "engine/flow/flow.h"

/* A peak lies about this many standard deviations over the mean. */
static const double PEAK_DEVIATIONS = 3;

static double variance_under(double variance, double room_ru) {
    return fmin(variance, pow(fmax(0, room_ru) / PEAK_DEVIATIONS, 2));
}

/* `here` is a kind's load on the partition, and `all` its load on the container. */
static second_load held_back(const flow_container *x, const group *g, const kind *k, moments here,
                             moments all) {
    const container *c = x->container;
    const ts_class *rules = c->routes.at[k->route].client.rules;
    double wide_ru = tightest_rate_ru_per_s(rules, TS_PER_CONTAINER, store_capacity(&c->store));
    double own_ru = tightest_rate_ru_per_s(rules, TS_PER_PARTITION, g->limit_ru_per_s);
    double share = here.ru / all.ru, passed = fmin(1, wide_ru / all.ru);
    double of_all = variance_under(all.ru_squared + all.burst_variance, wide_ru - all.ru);
    second_load load = {passed * here.ru,
                        passed * here.ru_squared * (1 - share) + share * share * of_all, 0};
    /* The partition's own limit caps the sum of all kinds, and the caller sees to that. */
    if (own_ru >= g->limit_ru_per_s) return load;
    return (second_load){fmin(load.mean_ru, own_ru),
                         variance_under(load.variance, own_ru - load.mean_ru), 0};
}

second_load flow_usable_load(const flow_container *x, const group *g) {
    const bundling *b = &x->bundles;
    if (!b->gate_rules && b->tightest_share >= 1 && isinf(b->key_cap_share)) return g->load;
    moments *here = g_new0(moments, 2 * b->kinds.count);
    moments *all = here + b->kinds.count;
    for (size_t i = 0; i < b->offered_bundles.count; i++) {
        const bundle *u = bundling_offered(b, i);
        moments_add(&all[u->kind], &u->offered, 1);
    }
    for (const group_part *p = g->parts.at; p < g->parts.at + g->parts.count; p++) {
        const source_load *s = &b->sources[p->source];
        double key_cap_share = b->key_cap_share * g->limit_ru_per_s / s->offered.ru;
        double share = p->share - fmax(0, p->top_key_share - key_cap_share);
        for (size_t i = s->first_bundle; i < s->end_bundle; i++) {
            moments_add(&here[b->bundles.at[i].kind], &b->bundles.at[i].offered, share);
        }
    }
    second_load sum = {.tail_ru = g->load.tail_ru};
    for (size_t i = 0; i < b->kinds.count; i++) {
        if (here[i].ru <= 0) continue;
        second_load own = held_back(x, g, &b->kinds.at[i], here[i], all[i]);
        second_load_add(&sum, &own, 1);
    }
    g_free(here);
    return sum;
}
