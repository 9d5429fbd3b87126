/* The sample stations of each group: how many there are, and how they follow changes. */
#include "engine/flow/flow.h"

/* A tenant's traffic is followed by this many stations in all, at first. As more seconds are
 * stepped each matters less to the totals, and their number falls in proportion. */
static const double REPLICAS_MAX = 128;

/* Stations that follow hundreds of keys are dear, so past this many batches a second they thin. */
static const double USUAL_BATCHES = 40, DEAR_REPLICAS_MAX = 24;

/* One station would be far noisier than the many partitions of a large group together. */
static const double REPLICAS_OF_MANY_MIN = 8;

static double effort(const flow_container *x) {
    double affordable = REPLICAS_MAX * USUAL_BATCHES * (1 + x->station_seconds) / (1 + x->batches);
    return fmin(CLAMP(affordable, DEAR_REPLICAS_MAX, REPLICAS_MAX),
                REPLICAS_MAX * x->full_effort_s / fmax(x->stepped_s, 1));
}

bool replicas_are_at_their_fewest(const flow_container *x) {
    return effort(x) < REPLICAS_OF_MANY_MIN;
}

static size_t wanted(const flow_container *x, const group *g) {
    double own = fmax((double)g->members.count, 1), partitions = fmax(g->stands_for, own);
    double in_all = fmax(effort(x), fmin(REPLICAS_OF_MANY_MIN, partitions));
    return (size_t)fmax(1, ceil(in_all * fmin(g->weight * partitions / own, 1)));
}

static station *fresh_station(const flow_container *x, const group *g, int64_t now_s) {
    const store *s = &x->container->store;
    bool gate = g == &x->gate;
    /* A station banks all the time since its birth. */
    int64_t born_s =
        gate ? (int64_t)x->container->from_s : now_s - (int64_t)banks_banked_s(x, g, now_s);
    station *made = station_new(0, gate ? store_capacity(s) : store_limit_of(s, g->members.at[0]),
                                MIN(born_s, now_s), NULL);
    if (s->live_count == 1) made->container = &made->own;
    return made;
}

void replicas_provide(flow_container *x, group *g, int64_t now_s) {
    if (!g->replicas) g->replicas = g_new0(struct replicas, 1);
    struct replicas *own = g->replicas;
    size_t count = wanted(x, g), had = own->stations.count;
    /* Dropping a station loses its share of the backlog, so it is not done for a small gain. */
    while (had > 2 * count && own->stations.count > count) {
        station_free(own->stations.at[--own->stations.count]);
    }
    for (size_t i = had; i < count; i++) {
        station *made = had ? station_copy(own->stations.at[i % had]) : fresh_station(x, g, now_s);
        *vector_push(own->stations) = made;
    }
}

static double half(void *context G_GNUC_UNUSED, const client *from G_GNUC_UNUSED) {
    return 0.5;
}

/* One child of a copy of one of the parent's stations. */
static station *inherit(flow *f, const flow_container *x, const struct replicas *parent,
                        uint32_t id, int side, int64_t now_s) {
    const store *s = &x->container->store;
    uint32_t child = s->partitions.at[id].child;
    double limit = store_limit_of(s, child + (uint32_t)side);
    division d = {{station_new(0, limit, now_s, NULL), station_new(0, limit, now_s, NULL)},
                  s->partitions.at[child + 1].low,
                  half,
                  NULL};
    if (parent && parent->stations.count) {
        station *copy =
            station_copy(parent->stations.at[random_bits(&f->draws) % parent->stations.count]);
        station_divide(copy, &d, now_s, &f->draws);
        station_free(copy);
    }
    station_free(d.children[!side]);
    return d.children[side];
}

/* A child is one member of its new group, so it takes over that share of the group's stations. */
void replicas_split(flow *f, flow_container *x, const group *parent, uint32_t id, int64_t now_s) {
    for (int side = 0; side < 2; side++) {
        uint32_t child = x->container->store.partitions.at[id].child + (uint32_t)side;
        group *g = grouping_find(&x->groups, child);
        if (!g->replicas && !parent->replicas) continue;
        replicas_provide(x, g, now_s);
        struct replicas *own = g->replicas;
        size_t least = parent->replicas ? parent->replicas->stations.count : 0;
        while (g->members.count == 1 && own->stations.count < least) {
            station *made = fresh_station(x, g, now_s);
            *vector_push(own->stations) = made;
        }
        g_assert(own->stations.count > 0);
        size_t count = own->stations.count, first = random_bits(&f->draws) % count;
        size_t taken =
            (size_t)((double)count / (double)g->members.count + random_uniform(&f->draws));
        for (size_t i = 0; i < MIN(taken, count); i++) {
            station *made = inherit(f, x, parent->replicas, id, side, now_s);
            station_free(own->stations.at[(first + i) % count]);
            own->stations.at[(first + i) % count] = made;
            own->busy = true;
        }
    }
}

/* The gate comes after the last group. */
static group *nth_group(flow_container *x, size_t n) {
    return n < x->groups.all.count    ? x->groups.all.at[n]
           : n == x->groups.all.count ? &x->gate
                                      : NULL;
}

void replicas_set_limits(flow_container *x, int64_t now_s) {
    group *g;
    for (size_t n = 0; (g = nth_group(x, n)); n++) {
        if (!g->replicas || (g != &x->gate && g->members.count == 0)) continue;
        double limit = g == &x->gate ? g->limit_ru_per_s
                                     : store_limit_of(&x->container->store, g->members.at[0]);
        for (size_t i = 0; i < g->replicas->stations.count; i++) {
            ledger_set_limit(&g->replicas->stations.at[i]->own, limit, now_s);
        }
    }
}

void replicas_drop_group(group *g) {
    struct replicas *own = g->replicas;
    if (!own) return;
    for (size_t i = 0; i < own->stations.count; i++) station_free(own->stations.at[i]);
    vector_free(own->stations);
    vector_free(own->rows);
    index_free(&own->row_index);
    g_clear_pointer(&g->replicas, g_free);
}

void replicas_restart_counts(flow_container *x, int64_t now_s) {
    group *g;
    for (size_t n = 0; (g = nth_group(x, n)); n++) {
        struct replicas *own = g->replicas;
        if (!own) continue;
        bool needed = false;
        for (size_t i = 0; i < own->stations.count; i++) {
            needed |= station_restart_counts(own->stations.at[i], now_s);
        }
        own->rows.count = 0;
        index_clear(&own->row_index);
        if (!needed || (g != &x->gate && g->members.count == 0)) replicas_drop_group(g);
    }
}

void replicas_drop(flow_container *x) {
    group *g;
    for (size_t n = 0; (g = nth_group(x, n)); n++) replicas_drop_group(g);
}
