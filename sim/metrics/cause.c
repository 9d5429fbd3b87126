#include "metrics/cause.h"

#include "tenantsim.h"
#include <math.h>

/* Bursts can fail requests under the limit, so to fit, demand must also fall to this share. */
static const double RELIEF = 0.9;
/* A big key asks for this share of the limit, and this share of what the biggest asks for. */
static const double BIG_KEY_SHARE = 0.1, NEAR_BIGGEST = 0.5;
static const double DOMINANT_SHARE = 0.6;
/* A neighbor is blamed only if it is so many times further out of line than the victim. */
static const double NOISIER = 1.5;
static const double WIDER = 1.05;

typedef struct tenant_load {
    const witness *any, *top_key;
    double ru_per_s, noisy_ru_per_s;
} tenant_load;

typedef struct key_load {
    const witness *top[2]; /* of different tenants */
    double ru_per_s;
    bool hot;
} key_load;

static void rank_on_key(key_load *k, const witness *w) {
    if (!k->top[0] || w->ru_per_s > k->top[0]->ru_per_s) {
        if (k->top[0] && k->top[0]->tenant != w->tenant) k->top[1] = k->top[0];
        k->top[0] = w;
    } else if (w->tenant != k->top[0]->tenant &&
               (!k->top[1] || w->ru_per_s > k->top[1]->ru_per_s)) {
        k->top[1] = w;
    }
}

static void add_witness(contest *c, const witness *w) {
    c->scene.demand_ru_per_s += w->ru_per_s;
    size_t number = index_add(&c->tenant_index, w->tenant);
    if (number == c->tenants.count) *vector_push(c->tenants) = (tenant_load){.any = w};
    tenant_load *t = &c->tenants.at[number];
    t->ru_per_s += w->ru_per_s;
    if (w->key == NO_KEY) {
        c->keyless_ru_per_s += w->ru_per_s;
        return;
    }
    if (!t->top_key || w->ru_per_s > t->top_key->ru_per_s) t->top_key = w;
    number = index_add(&c->key_index, w->key);
    if (number == c->keys.count) *vector_push(c->keys) = (key_load){0};
    c->keys.at[number].ru_per_s += w->ru_per_s;
    rank_on_key(&c->keys.at[number], w);
}

static bool fits(const contest *c, double ru_per_s, double limit_ru_per_s) {
    return ru_per_s * c->scene.limit_ru_per_s <= c->room_ru_per_s * limit_ru_per_s;
}

/* A key is hot if it does not fit alone, or if it is one of the big keys without which the rest
 * would fit, in a container with room. A lone partition lacks throughput rather than spread. */
static void mark_hot_keys(contest *c) {
    const scene *s = &c->scene;
    double big = BIG_KEY_SHARE * s->limit_ru_per_s, rest = s->demand_ru_per_s;
    for (size_t i = 0; i < c->keys.count; i++)
        big = MAX(big, NEAR_BIGGEST * c->keys.at[i].ru_per_s);
    for (size_t i = 0; i < c->keys.count; i++) {
        if (c->keys.at[i].ru_per_s >= big) rest -= c->keys.at[i].ru_per_s;
    }
    bool skewed =
        rest <= c->room_ru_per_s && fits(c, s->container_ru_per_s, s->size.capacity_ru_per_s);
    bool can_grow = s->size.partitions == 1 && !isnan(s->size.throughput_ru_per_s);
    for (size_t i = 0; i < c->keys.count; i++) {
        key_load *k = &c->keys.at[i];
        k->hot = k->ru_per_s > (can_grow ? TS_PARTITION_MAX_RU_PER_S : c->room_ru_per_s) ||
                 (skewed && k->ru_per_s >= big);
    }
}

static const key_load *load_of_key(const contest *c, uint64_t key) {
    return key == NO_KEY ? NULL : &c->keys.at[index_find(&c->key_index, key)];
}

static bool is_out_of_line(const contest *c, const tenant_load *t) {
    if (t->any->surging || (t->any->offline && !c->offline)) return true;
    /* Offline work cannot complain of interactive traffic just for being large. */
    return t->any->offline == c->offline &&
           (t->ru_per_s >= DOMINANT_SHARE * c->scene.demand_ru_per_s ||
            t->ru_per_s > c->room_ru_per_s);
}

static void find_noisy(contest *c, const witness *all, size_t count) {
    for (const witness *w = all; w < all + count; w++) {
        if (w->priority > c->priority || w->key == NO_KEY || !load_of_key(c, w->key)->hot) continue;
        c->tenants.at[index_find(&c->tenant_index, w->tenant)].noisy_ru_per_s += w->ru_per_s;
    }
    for (size_t i = 0; i < c->tenants.count; i++) {
        tenant_load *t = &c->tenants.at[i];
        if (is_out_of_line(c, t)) t->noisy_ru_per_s = t->ru_per_s;
        c->noisy_ru_per_s += t->noisy_ru_per_s;
        if (!c->noisiest || t->noisy_ru_per_s > c->noisiest->noisy_ru_per_s) c->noisiest = t;
    }
}

void contest_weigh(contest *c, scene where, const witness *all, size_t count,
                   const witness *victim) {
    c->scene = where;
    c->priority = victim->priority;
    c->offline = victim->offline;
    c->scene.demand_ru_per_s = c->keyless_ru_per_s = c->noisy_ru_per_s = 0;
    c->tenants.count = c->keys.count = 0;
    c->noisiest = NULL;
    index_clear(&c->tenant_index);
    index_clear(&c->key_index);
    for (const witness *w = all; w < all + count; w++) {
        if (w->priority <= c->priority) add_witness(c, w);
    }
    c->room_ru_per_s = MIN(where.limit_ru_per_s, RELIEF * c->scene.demand_ru_per_s);
    mark_hot_keys(c);
    find_noisy(c, all, count);
}

void contest_clear(contest *c) {
    index_free(&c->tenant_index);
    index_free(&c->key_index);
    vector_free(c->tenants);
    vector_free(c->keys);
}

/* Before the splits its keys lay in a wider range, with more of the container's other traffic. */
static bool is_diluted(const contest *c) {
    const scene *s = &c->scene;
    if (!(s->former_limit_ru_per_s > s->limit_ru_per_s) || s->width >= 1) return false;
    double former_width = s->former_limit_ru_per_s / s->size.throughput_ru_per_s;
    double elsewhere = fmax(0, s->container_ru_per_s - s->demand_ru_per_s) / (1 - s->width);
    double former = s->demand_ru_per_s + fmax(0, former_width - s->width) * elsewhere;
    return fits(c, former, s->former_limit_ru_per_s);
}

static bool is_uneven(const contest *c) {
    const scene *s = &c->scene;
    double times_even = s->width * s->size.partitions;
    if (times_even < WIDER || isnan(s->size.throughput_ru_per_s)) return false;
    return s->demand_ru_per_s - c->keyless_ru_per_s * (1 - 1 / times_even) <= c->room_ru_per_s;
}

static bool blame_neighbor(const contest *c, const witness *victim, verdict *v) {
    const tenant_load *own = &c->tenants.at[index_find(&c->tenant_index, victim->tenant)];
    const tenant_load *other = c->noisiest;
    const witness *key = other->top_key;
    if (key && key->ru_per_s < other->noisy_ru_per_s / 2) key = NULL;
    double without = c->scene.demand_ru_per_s - c->noisy_ru_per_s + own->noisy_ru_per_s;
    if (other->noisy_ru_per_s <= NOISIER * own->noisy_ru_per_s || without > c->room_ru_per_s ||
        (key && key->key == victim->key && load_of_key(c, key->key)->hot)) {
        return false;
    }
    v->cause = CAUSE_NOISY_NEIGHBOR;
    v->culprit = other->any->tenant;
    v->key = key ? key->key : NO_KEY;
    v->culprit_ru_per_s = key ? key->ru_per_s : other->ru_per_s;
    v->culprit_shares_priority = other->any->priority == victim->priority;
    return true;
}

static void blame_key(const contest *c, const witness *victim, const key_load *k, verdict *v) {
    const witness *other = k->top[k->top[0]->tenant == victim->tenant];
    /* A key that fits alone is too hot only on top of the partition's other traffic. */
    double base = k->ru_per_s > c->room_ru_per_s ? 0 : c->scene.demand_ru_per_s - k->ru_per_s;
    bool shared = other && base + victim->ru_per_s <= c->room_ru_per_s &&
                  victim->ru_per_s < RELIEF * k->ru_per_s;
    v->cause = shared ? CAUSE_SHARED_KEY : CAUSE_HOT_KEY;
    v->culprit = shared ? other->tenant : victim->tenant;
    v->culprit_ru_per_s = shared ? other->ru_per_s : victim->ru_per_s;
    v->key = victim->key;
    v->key_ru_per_s = k->ru_per_s;
}

verdict contest_judge(const contest *c, const witness *victim) {
    verdict v = verdict_of(CAUSE_UNDER_PROVISIONED);
    v.scene = c->scene;
    v.own_ru_per_s = victim->ru_per_s;
    const key_load *k = load_of_key(c, victim->key);
    bool hot = k && k->hot;
    if (victim->held_back && c->scene.demand_ru_per_s < RELIEF * c->scene.limit_ru_per_s) {
        v.cause = CAUSE_RATE_LIMIT;
    } else if (is_diluted(c)) {
        v.cause = CAUSE_SPLIT_DILUTION;
    } else if (is_uneven(c)) {
        v.cause = CAUSE_UNEVEN_SPLIT;
    } else if ((hot && k->ru_per_s > c->room_ru_per_s) || (!blame_neighbor(c, victim, &v) && hot)) {
        blame_key(c, victim, k, &v);
    }
    return v;
}
