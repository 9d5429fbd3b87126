/* What each partition was asked for in a minute, and what became of it. */
#include "engine/exact/exact.h"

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

static void report_demand(exact *e, exact_container *x, container_minute *minute) {
    world *w = e->world;
    container *c = x->container;
    double minute_s = metrics_minute_s(w->metrics), limit = level_mean(&c->limit, w);
    minute->has_heat = true;
    memset(minute->heat, 0, sizeof minute->heat);
    for (size_t i = 0; i < x->metered.count; i++) {
        uint32_t id = x->metered.at[i];
        exact_partition *p = &x->partitions.at[id];
        double demand = p->demand_ru / minute_s, top_key_ru = 0;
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

static void report_stations(exact *e, exact_container *x, container_minute *minute) {
    size_t kept = 0;
    for (size_t i = 0; i < x->stations.count; i++) {
        station *s = x->stations.at[i];
        for (size_t j = 0; j < s->cells.count; j++) {
            const cell *part = &s->cells.at[j];
            tally_add(metrics_tenant(e->world->metrics, part->client->tenant), &part->counts, 1);
        }
        minute->used_share = MAX(minute->used_share, s->used_share);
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
        x->ru_in_second[i] = 0;
    }
    report_demand(e, x, minute);
    report_stations(e, x, minute);
}
