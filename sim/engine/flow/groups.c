#include "engine/flow/groups.h"

/* Bins start this fine, and widen until this few groups are left, keys of tenants aside. */
static const double FINEST_BIN = 1e-3;
enum { GROUPS_WANTED = 64, GROUPS_MAX = 3 * GROUPS_WANTED, TRIAL_PARTITIONS = 20000 };

/* Loads are binned by ratio, after adding this share of the limit so that small ones fall together.
 */
static const double BIN_OFFSET = 0.25;

/* The mix of keyspaces matters only as it shifts over time, so its bins are wider. */
static const double MIX_BINS = 8, KEY_BINS = 3;

void grouping_start(grouping *g, const world *w, const container *c) {
    *g = (grouping){.container = c,
                    .peak_ru_per_s = g_new0(double, c->sources.count),
                    .key_threshold_ru = INFINITY,
                    .bin_width = FINEST_BIN};
    for (size_t i = 0; i < c->sources.count; i++) {
        if (!c->sources.at[i].one_key) *vector_push(g->wide) = i;
    }
    vector_reserve(g->shares, g->wide.count);
    for (const route *r = c->routes.at; r < c->routes.at + c->routes.count; r++) {
        const feed *f = &w->traffic->feeds.at[r->stream->feed];
        g->peak_ru_per_s[r->source] += feed_rate_max(f) * r->share * r->ru;
        g->key_threshold_ru =
            fmin(g->key_threshold_ru,
                 rules_key_threshold_ru(r->client.rules, store_limit(&c->store)) / 2);
    }
    grouping_rebuild(g);
}

void group_clear(group *one) {
    vector_free(one->members);
    vector_free(one->parts);
    vector_free(one->atoms);
    g_free(one->share_sums);
}

static void drop_groups(grouping *g) {
    for (size_t i = 0; i < g->all.count; i++) {
        group_clear(g->all.at[i]);
        g_free(g->all.at[i]);
    }
    g->all.count = g->live.count = 0;
    index_clear(&g->by_signature);
}

void grouping_clear(grouping *g) {
    drop_groups(g);
    index_free(&g->by_signature);
    index_free(&g->solo);
    vector_free(g->all);
    vector_free(g->live);
    vector_free(g->wide);
    vector_free(g->seats);
    vector_free(g->shares);
    g_free(g->peak_ru_per_s);
}

static uint64_t bin(const grouping *g, double ru_per_s, double bins) {
    if (ru_per_s <= 0) return 0;
    return (uint64_t)(log1p(ru_per_s / (BIN_OFFSET * g->limit_ru_per_s)) / (g->bin_width * bins));
}

/* One number for its width and its share of the budget, which most partitions have in common. */
static double shape_of(grouping *g, uint32_t id) {
    const store *s = &g->container->store;
    float width = (float)store_width(s, id);
    if (width != g->last.width || store_share(s, id) != g->last.share) {
        g->last.width = width;
        g->last.share = store_share(s, id);
        g->last.shape = log(store_width(s, id)) + M_SQRT2 * 1e3 * log(g->last.share);
    }
    return g->last.shape;
}

/* Leaves the partition's share of each wide source in g->shares. */
static uint64_t signature(grouping *g, uint32_t id) {
    const container *c = g->container;
    const partition *p = &c->store.partitions.at[id];
    double keyspace_ru = 0;
    uint64_t mix = 0, keys = 0;
    size_t keyspaces = 0;
    for (size_t i = 0; i < g->wide.count; i++) {
        size_t source = g->wide.at[i];
        source_part part = source_within(&c->sources.at[source], p->low, p->high);
        double share = part.unnamed_share, peak = g->peak_ru_per_s[source];
        for (size_t k = 0; k < part.named_count; k++) {
            double key_ru = part.named[k].share * peak;
            share += part.named[k].share;
            if (key_ru > g->key_threshold_ru)
                keys += index_pair(bin(g, key_ru, KEY_BINS) << 32 | source, 0);
        }
        g->shares.at[i] = share;
        if (!c->sources.at[source].keyspace && c->sources.at[source].even_share == 1) continue;
        keyspace_ru += share * peak;
        mix = index_pair(mix, bin(g, share * peak, MIX_BINS));
        keyspaces++;
    }
    if (index_find(&g->solo, id) != SIZE_MAX) return random_mix(id);
    uint64_t place = index_pair((uint64_t)(int64_t)floor(shape_of(g, id) / g->bin_width + 0.5),
                                bin(g, keyspace_ru, 1));
    return index_pair(index_pair(place, keys), keyspaces > 1 ? mix : 0);
}

static void count_member(grouping *g, group *one, uint32_t id, int sign) {
    const partition *p = &g->container->store.partitions.at[id];
    for (size_t i = 0; i < g->wide.count; i++) {
        one->share_sums[i] = one->members.count ? one->share_sums[i] + sign * g->shares.at[i] : 0;
    }
    for (size_t band = heat_band(p->low); band <= heat_band(p->high - 1); band++) {
        one->in_band[band] += (uint32_t)sign;
    }
    one->stale = g->stale = true;
}

static void add(grouping *g, uint32_t id) {
    size_t number = index_add(&g->by_signature, signature(g, id));
    if (number == g->all.count) {
        group *made = g_new0(group, 1);
        made->share_sums = g_new0(double, g->wide.count);
        *vector_push(g->all) = made;
    }
    group *one = g->all.at[number];
    g->seats.at[id] = (struct seat){(uint32_t)number, (uint32_t)one->members.count};
    *vector_push(one->members) = id;
    count_member(g, one, id, 1);
}

static void find_solos(grouping *g) {
    const container *c = g->container;
    for (const key_source *s = c->sources.at; s < c->sources.at + c->sources.count; s++) {
        for (size_t k = 0; s->one_key && k < s->named.count; k++) {
            index_add(&g->solo, store_find(&c->store, s->named.at[k].position));
        }
    }
}

static bool try_bins(grouping *g) {
    const store *s = &g->container->store;
    drop_groups(g);
    size_t seen = 0;
    for (uint32_t id = 0; id < s->partitions.count; id++) {
        if (!store_is_live(s, id)) continue;
        add(g, id);
        size_t allowed = ++seen <= TRIAL_PARTITIONS ? GROUPS_WANTED : GROUPS_MAX - GROUPS_WANTED;
        if (g->all.count > allowed + g->solo.count && g->bin_width < 1) return false;
    }
    return true;
}

void grouping_rebuild(grouping *g) {
    const store *s = &g->container->store;
    g->rearranged = s->rearranged;
    g->limit_ru_per_s = store_limit(s);
    vector_reserve(g->seats, s->partitions.count);
    index_clear(&g->solo);
    find_solos(g);
    while (!try_bins(g)) g->bin_width *= M_SQRT2;
    grouping_refresh(g);
}

bool grouping_is_worn(const grouping *g) {
    return g->rearranged != g->container->store.rearranged ||
           (g->live.count > GROUPS_MAX + g->solo.count && g->bin_width < 1);
}

void grouping_split(grouping *g, uint32_t parent) {
    const store *s = &g->container->store;
    vector_reserve(g->seats, s->partitions.count);
    group *one = grouping_find(g, parent);
    uint32_t place = g->seats.at[parent].place, last = one->members.at[--one->members.count];
    one->members.at[place] = last;
    g->seats.at[last].place = place;
    signature(g, parent);
    count_member(g, one, parent, -1);
    if (index_find(&g->solo, parent) != SIZE_MAX) find_solos(g);
    add(g, s->partitions.at[parent].child);
    add(g, s->partitions.at[parent].child + 1);
}

/* The source's named keys in the range, and as much unnamed traffic as makes up `share`, which NAN
 * leaves as it is there. */
static void add_source(group *one, size_t source, source_part part, double share) {
    double named = 0, top = 0;
    for (size_t k = 0; k < part.named_count; k++) {
        named += part.named[k].share;
        top = MAX(top, part.named[k].share);
    }
    if (isnan(share)) share = named + part.unnamed_share;
    if (share <= 0) return;
    *vector_push(one->parts) = (group_part){source, share, top};
    one->weight = fmax(one->weight, share * (double)MAX(one->members.count, 1));
    for (size_t k = 0; k < part.named_count; k++) {
        *vector_push(one->atoms) = (group_atom){source, part.named[k].position,
                                                part.named[k].share * fmin(1, share / named)};
    }
    if (share > named * (1 + 1e-9))
        *vector_push(one->atoms) = (group_atom){source, NO_KEY, share - named};
}

static void describe(const grouping *g, group *one) {
    const container *c = g->container;
    const partition *p = &c->store.partitions.at[one->members.at[0]];
    bool solo = index_find(&g->solo, one->members.at[0]) != SIZE_MAX;
    one->parts.count = one->atoms.count = 0;
    one->weight = 0;
    for (size_t i = 0; i < (solo ? c->sources.count : g->wide.count); i++) {
        size_t source = solo ? i : g->wide.at[i];
        add_source(one, source, source_within(&c->sources.at[source], p->low, p->high),
                   solo ? NAN : one->share_sums[i] / (double)one->members.count);
    }
    one->stale = false;
}

void group_make_whole(group *whole, const container *c) {
    for (size_t i = 0; i < c->sources.count; i++) {
        add_source(whole, i, source_within(&c->sources.at[i], 0, POSITION_END), NAN);
    }
}

void grouping_refresh(grouping *g) {
    if (!g->stale) return;
    g->live.count = 0;
    for (size_t i = 0; i < g->all.count; i++) {
        group *one = g->all.at[i];
        if (one->members.count == 0) continue;
        if (one->stale) describe(g, one);
        *vector_push(g->live) = one;
    }
    g->stale = false;
}
