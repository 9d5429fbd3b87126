/* What each partition was asked for in a minute, and what became of it. */
#include "engine/exact/peaks.h"

/* Keeping a few keys and evicting the smallest is enough to follow one that dominates. */
void exact_meter_key(exact_partition *p, uint64_t key, double ru) {
    size_t least = 0;
    for (size_t i = 0; i < METERED_KEYS; i++) {
        if (p->keys[i] == key) {
            p->key_ru[i] += ru;
            return;
        }
        if (p->key_ru[i] < p->key_ru[least]) least = i;
    }
    p->keys[least] = key;
    p->key_ru[least] = ru;
}

/* Its mean over the minute. */
static double limit_of(const world *w, const container *c, uint32_t id) {
    double even = level_mean(&c->limit, w);
    if (store_is_even(&c->store)) return even;
    return even * store_limit_of(&c->store, id) / store_limit(&c->store);
}

static void report_demand(exact *e, exact_container *x, container_minute *minute) {
    world *w = e->world;
    container *c = x->container;
    double minute_s = metrics_minute_s(w->metrics);
    minute->has_heat = true;
    memset(minute->heat, 0, sizeof minute->heat);
    for (size_t i = 0; i < x->metered.count; i++) {
        uint32_t id = x->metered.at[i];
        exact_partition *p = &x->partitions.at[id];
        double demand = p->demand_ru / minute_s, limit = limit_of(w, c, id), top_key_ru = 0;
        for (size_t k = 0; k < METERED_KEYS; k++) {
            top_key_ru = MAX(top_key_ru, p->key_ru[k]);
            p->key_ru[k] = 0;
        }
        minute->worst_load = MAX(minute->worst_load, demand / limit);
        heat_paint(minute->heat, c->store.partitions.at[id].low, c->store.partitions.at[id].high,
                   demand / limit);
        if (demand > c->watch_share * limit)
            world_note_busy(w, c, id, demand, top_key_ru / minute_s);
        p->demand_ru = 0;
        p->metered = false;
    }
    x->metered.count = 0;
}

static void give_evidence(const world *w, const container *c, const station *s) {
    g_autofree partition_row *rows = g_new(partition_row, s->cells.count);
    for (size_t i = 0; i < s->cells.count; i++) {
        const cell *part = &s->cells.at[i];
        rows[i] = engine_row(&c->routes.at[part->client->id], part->key, part->counts);
    }
    const partition *p = &c->store.partitions.at[s->partition];
    metrics_partition(w->metrics, &(partition_minute){c->index, s->partition, p->low, p->high,
                                                      limit_of(w, c, s->partition), 1, 1, rows,
                                                      s->cells.count});
}

static void report_station(exact *e, const exact_container *x, const station *s) {
    const container *c = x->container;
    bool throttled = false;
    for (size_t i = 0; i < s->cells.count; i++) {
        const cell *part = &s->cells.at[i];
        world_count(e->world, &c->routes.at[part->client->id], &part->counts);
        throttled |= part->counts.throttled > 0;
    }
    if (throttled) give_evidence(e->world, c, s);
    exact_note_peak(e, x, s->partition, s->used_share, s->scaled_share);
}

static void report_stations(exact *e, exact_container *x) {
    size_t kept = 0;
    for (size_t i = 0; i < x->stations.count; i++) {
        station *s = x->stations.at[i];
        report_station(e, x, s);
        if (station_restart_counts(s, e->now_s) &&
            store_is_live(&x->container->store, s->partition)) {
            x->stations.at[kept++] = s;
        } else {
            x->partitions.at[s->partition].station = NULL;
            station_free(s);
        }
    }
    x->stations.count = kept;
}

void exact_report(exact *e, exact_container *x) {
    container_minute *minute = metrics_container(e->world->metrics, x->container->index);
    minute->capacity_ru_per_s = level_mean(&x->container->capacity, e->world);
    for (size_t i = 0; i < MINUTE_S; i++) {
        minute->busiest_second_ru = MAX(minute->busiest_second_ru, x->ru_in_second[i]);
    }
    report_stations(e, x);
    exact_draw_peaks(e, x);
    report_demand(e, x, minute);
    memset(x->ru_in_second, 0, sizeof x->ru_in_second);
}
