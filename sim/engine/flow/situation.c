#include "engine/flow/situation.h"

#include <limits.h>
#include <stdlib.h>

/* Steps of the shape: in the root of a lane's share of the load, and in octaves of the rest. */
static const double SHARE_STEPS = 48, COST_STEPS = 5, SKEW_STEPS = 1, BURST_STEPS = 4;
static const double LIMIT_STEPS = 24, FINE_LANES_MAX = 6;

static const double SURETY = 12;

enum { LONE_KEYS = 8 };

static const client *client_of(const bundling *b, const piece *p, stage at) {
    return bundling_client(b, b->kinds.at[b->bundles.at[p->bundle].kind].route, at);
}

static void list_pieces(situation *s, const bundling *b, const group *g, stage at) {
    s->pieces.count = 0;
    const group_part *whole = g->parts.at;
    for (size_t a = 0; a < g->atoms.count; a++) {
        while (whole->source != g->atoms.at[a].source) whole++;
        const source_load *source = &b->sources[g->atoms.at[a].source];
        for (size_t i = source->first_bundle; i < source->end_bundle; i++) {
            const bundle *u = &b->bundles.at[i];
            if (u->offered.requests <= 0) continue;
            piece p = {a, i, .cost_band = u->cost_band};
            double share = g->atoms.at[a].share;
            moments_add(&p.offered, &u->offered, at == GATE_STAGE ? share : share * u->passed);
            /* A source's atoms burst together, so each carries its part of the variance of all. */
            if (share > 0) p.offered.burst_variance *= whole->share / share;
            if (at == GATE_STAGE) {
                /* What the partitions refuse costs the gate nothing. */
                p.offered.ru *= u->kept;
                p.offered.ru_squared *= u->kept * u->kept;
                p.offered.burst_variance *= u->kept * u->kept;
            } else {
                p.offered.burst_variance *= u->bursts_passed * u->bursts_passed;
            }
            *vector_push(s->pieces) = p;
        }
    }
}

static void load_add(second_load *sum, const moments *m) {
    if (m->ru <= 0) return;
    double tail_ru = m->ru_squared / m->ru / 3 + m->burst_variance / m->ru;
    second_load_add(sum, &(second_load){m->ru, m->ru_squared + m->burst_variance, tail_ru}, 1);
}

/* The first priority at which the partition could overflow. Fairness means nothing before it. */
static int first_contested_priority(const situation *s, const bundling *b, stage at) {
    for (int priority = INT_MIN, next; priority != INT_MAX; priority = next) {
        second_load load = {0};
        double dearest_ru = 0;
        next = INT_MAX;
        for (const piece *p = s->pieces.at; p < s->pieces.at + s->pieces.count; p++) {
            const ts_class *rules = client_of(b, p, at)->rules;
            int own = rules->slip_share > 0 ? MIN(rules->priority, rules->slip_priority)
                                            : rules->priority;
            if (own <= priority) load_add(&load, &p->offered);
            if (own > priority) next = MIN(next, own);
            dearest_ru = MAX(dearest_ru, b->sources[b->bundles.at[p->bundle].source].dearest_ru);
        }
        if (could_overflow(&load, s->limit_ru_per_s * b->tightest_share - dearest_ru, SURETY)) {
            return priority;
        }
    }
    return INT_MAX;
}

static int heaviest_first(const void *left, const void *right) {
    const struct key_load *a = left, *b = right;
    return a->offered.ru != b->offered.ru ? COMPARE(b->offered.ru, a->offered.ru)
                                          : COMPARE(a->found, b->found);
}

/* Leaves in `places` the rank of each key by load, and sorts `keys` by it. */
static void rank_keys(situation *s, const group *g) {
    s->keys.count = 0;
    index_clear(&s->key_numbers);
    for (const piece *p = s->pieces.at; p < s->pieces.at + s->pieces.count; p++) {
        if (g->atoms.at[p->atom].key == NO_KEY) continue;
        size_t number = index_add(&s->key_numbers, g->atoms.at[p->atom].key);
        if (number == s->keys.count) *vector_push(s->keys) = (struct key_load){.found = number};
        moments_add(&s->keys.at[number].offered, &p->offered, 1);
    }
    vector_sort(s->keys, heaviest_first);
    vector_reserve(s->places, s->keys.count);
    for (size_t i = 0; i < s->keys.count; i++) s->places.at[s->keys.at[i].found] = i;
}

static uint64_t caught_rank(const situation *s, uint64_t position, const client *c, int contested) {
    double threshold_ru = rules_key_threshold_ru(c->rules, s->limit_ru_per_s);
    if (position == NO_KEY || isinf(threshold_ru)) return NO_KEY;
    if (c->rules->priority < contested && c->rules->budget_count == 1) return NO_KEY;
    size_t rank = s->places.at[index_find(&s->key_numbers, position)];
    moments attempts = {0};
    moments_add(&attempts, &s->keys.at[rank].offered, (double)(1 + MIN(c->retries, c->timeout_s)));
    second_load load = {0};
    load_add(&load, &attempts);
    return could_overflow(&load, threshold_ru, SURETY / 3) ? rank : NO_KEY;
}

static int compare_lanes(const void *left, const void *right) {
    const lane *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->kind_id, b->kind_id);
}

static void list_lanes(situation *s, const bundling *b, const group *g, stage at) {
    bool keyed = false;
    for (size_t i = 0; i < b->kinds.count; i++) {
        const ts_class *rules = bundling_client(b, b->kinds.at[i].route, at)->rules;
        keyed |= isfinite(rules_key_threshold_ru(rules, s->limit_ru_per_s));
    }
    if (keyed) rank_keys(s, g);
    keyed = keyed && s->keys.count > 0;
    int contested = keyed ? first_contested_priority(s, b, at) : INT_MAX;
    s->lanes.count = 0;
    index_clear(&s->lane_numbers);
    for (piece *p = s->pieces.at; p < s->pieces.at + s->pieces.count; p++) {
        const kind *k = &b->kinds.at[b->bundles.at[p->bundle].kind];
        const client *c = bundling_client(b, k->route, at);
        uint64_t rank = keyed ? caught_rank(s, g->atoms.at[p->atom].key, c, contested) : NO_KEY;
        uint64_t key =
            rank < LONE_KEYS || rank == NO_KEY ? rank : UINT64_C(1) << (g_bit_storage(rank) - 1);
        p->lane = index_add(&s->lane_numbers, k->id + key);
        if (p->lane == s->lanes.count) {
            *vector_push(s->lanes) = (lane){c, k->id + at, key, .found = p->lane};
        }
        lane *l = &s->lanes.at[p->lane];
        l->key_count = MAX(l->key_count, rank - key + 1);
        moments_add(&l->offered, &p->offered, 1);
        if (p->offered.ru > 0)
            l->ru_cubed += p->offered.ru_squared * p->offered.ru_squared / p->offered.ru;
        l->own_bursts = k->burstiness > 0;
        if (l->own_bursts) {
            double passed = at == GATE_STAGE ? 1 : b->bundles.at[p->bundle].bursts_passed;
            l->offered.burst_variance = pow(l->offered.ru * k->burstiness * passed, 2);
        }
        s->absolute |= k->absolute;
    }
    vector_sort(s->lanes, compare_lanes);
    vector_reserve(s->places, s->lanes.count);
    for (size_t i = 0; i < s->lanes.count; i++) s->places.at[s->lanes.at[i].found] = i;
    for (size_t i = 0; i < s->pieces.count; i++)
        s->pieces.at[i].lane = s->places.at[s->pieces.at[i].lane];
}

static bool is_charged(const lane *l, const ts_budget *budget, uint64_t key) {
    const ts_class *rules = l->client->rules;
    for (const ts_budget *b = rules->budgets; b < rules->budgets + rules->budget_count; b++) {
        if (b->id == budget->id && b->scope == budget->scope) {
            return b->scope != TS_PER_KEY || l->key == key;
        }
    }
    return false;
}

static void add_pressure(situation *s, double pressure) {
    for (size_t i = 0; i < s->pressures.count; i++) {
        if (s->pressures.at[i] == pressure) return;
    }
    if (pressure > 0) *vector_push(s->pressures) = pressure;
}

/* On one budget, of a lane's priority and those before it: in all, and with hot keys trimmed. */
static void add_pressures(situation *s, const lane *own, const ts_budget *budget) {
    double all_ru = 0, trimmed_ru = 0;
    int priority = own->client->rules->priority;
    for (const lane *l = s->lanes.at; l < s->lanes.at + s->lanes.count; l++) {
        const ts_class *rules = l->client->rules;
        if (rules->priority > priority || !is_charged(l, budget, own->key)) continue;
        bool trimmed = l->key != NO_KEY && rules->fairness.by && rules->priority == priority;
        double keys = (double)l->key_count,
               free_ru = keys * rules->fairness.free_share * s->limit_ru_per_s;
        double ru = l->offered.ru / (budget->scope == TS_PER_KEY ? keys : 1);
        all_ru += ru;
        trimmed_ru += trimmed ? MIN(ru, free_ru) : ru;
    }
    double rate = budget->ru_per_s + budget->share * s->limit_ru_per_s;
    add_pressure(s, all_ru / rate);
    add_pressure(s, trimmed_ru / rate);
}

/* Whether the lane before has given this budget's pressures already. */
static bool repeats(const situation *s, const lane *l, const ts_budget *budget) {
    return l > s->lanes.at && l[-1].client->rules->priority == l->client->rules->priority &&
           is_charged(l - 1, budget, l->key);
}

void situation_describe(situation *s, const bundling *b, const group *g, double limit_ru_per_s,
                        stage at) {
    s->limit_ru_per_s = limit_ru_per_s;
    s->alone = b->container->store.live_count == 1 && b->gate_rules;
    s->absolute = at == GATE_STAGE || b->has_bank;
    s->pressures.count = s->lanes.count = 0;
    list_pieces(s, b, g, at);
    if (s->pieces.count == 0) return;
    list_lanes(s, b, g, at);
    for (const lane *l = s->lanes.at; l < s->lanes.at + s->lanes.count; l++) {
        const ts_class *rules = l->client->rules;
        for (const ts_budget *u = rules->budgets; u < rules->budgets + rules->budget_count; u++) {
            bool applies = u->scope == TS_PER_KEY
                               ? l->key != NO_KEY
                               : (u->scope == TS_PER_PARTITION || s->alone) && !repeats(s, l, u);
            if (applies) add_pressures(s, l, u);
        }
    }
}

static uint64_t step_of(double value, double per_unit) {
    return (uint64_t)(int64_t)floor(value * per_unit + 0.5);
}

uint64_t situation_shape(const situation *s) {
    double all_ru = 0;
    for (size_t i = 0; i < s->lanes.count; i++) all_ru += s->lanes.at[i].offered.ru;
    /* Every lane multiplies the number of shapes, and with many each matters less. */
    double share_steps = SHARE_STEPS * fmin(1, sqrt(FINE_LANES_MAX / (double)s->lanes.count));
    uint64_t shape =
        index_pair(s->alone, s->absolute ? step_of(log2(s->limit_ru_per_s), LIMIT_STEPS) : 0);
    /* Each cost is taken against the first, so that a change of the limit moves one term. */
    double first_ru = 0;
    for (const lane *l = s->lanes.at; l < s->lanes.at + s->lanes.count; l++) {
        const moments *m = &l->offered;
        const double *give_up = l->client->give_up_chance;
        shape =
            index_pair(shape + l->kind_id, give_up ? step_of(sqrt(1 - *give_up), SHARE_STEPS) : 0);
        shape = index_pair(shape + g_bit_storage(l->key_count), l->key);
        if (m->ru <= 0) continue;
        double cost_ru = m->ru_squared / m->ru;
        shape = index_pair(shape, step_of(sqrt(m->ru / all_ru), share_steps));
        shape = index_pair(
            shape, step_of(log2(cost_ru / (first_ru ? first_ru : s->limit_ru_per_s)), COST_STEPS));
        if (!first_ru) first_ru = cost_ru;
        shape = index_pair(shape, step_of(log2(l->ru_cubed / m->ru_squared / cost_ru), SKEW_STEPS));
        /* A feed's own burstiness is the same at any load. */
        double bursts = l->own_bursts ? m->burst_variance / (m->ru * m->ru)
                                      : 1 + m->burst_variance / m->ru_squared;
        shape = index_pair(shape, bursts > 0 ? step_of(log2(bursts), BURST_STEPS) : 0);
    }
    return shape;
}

void situation_clear(situation *s) {
    vector_free(s->lanes);
    vector_free(s->pieces);
    vector_free(s->pressures);
    vector_free(s->keys);
    vector_free(s->places);
    index_free(&s->key_numbers);
    index_free(&s->lane_numbers);
}
