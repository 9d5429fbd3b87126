/* Changes to a container's throughput and partitions, as the service allows and delays them. */
#include "engine/control/plane.h"

bool resize_may_have(control *k, const container *c, double partitions) {
    if (partitions <= TS_PARTITIONS_MAX) return true;
    control_reject(k, c, "partitions", "container %s would need %s; the limit is %s", c->name,
                   units_count(partitions).text, units_count(TS_PARTITIONS_MAX).text);
    return false;
}

static void begin_change(control *k, container *c) {
    managed *m = managed_of(k, c);
    if (m->changed) return;
    m->changed = true;
    *vector_push(k->changed) = c;
    for (container *r = c; r; r = r->next_region) k->ops->before_change(k->resolution, r, k->now_s);
}

static void after_split_time(control *k, const container *c, event_kind kind, size_t item) {
    control_schedule(k, (double)k->now_s + c->settings->store.split_time_s, kind, c, item);
}

static void split(control *k, container *c, uint32_t id) {
    if (!store_is_live(&c->store, id) || !resize_may_have(k, c, (double)c->store.live_count + 1)) {
        return;
    }
    begin_change(k, c);
    store_split(&c->store, id, k->now_s);
    world_mirror(c);
    for (container *r = c; r; r = r->next_region) k->ops->split(k->resolution, r, id, k->now_s);
}

static bool begin_split(control *k, container *c, uint32_t id) {
    if (id >= c->store.partitions.count || !store_begin_split(&c->store, id)) return false;
    after_split_time(k, c, SPLIT_DONE, id);
    return true;
}

static void watch_storage(control *k, container *c) {
    double full_s;
    while ((full_s = store_next_full_s(&c->store, k->now_s)) <= (double)k->now_s) {
        begin_split(k, c, store_take_full(&c->store));
    }
    if (full_s == managed_of(k, c)->storage_check_s) return;
    managed_of(k, c)->storage_check_s = full_s;
    control_schedule(k, full_s, STORAGE_FULL, c, 0);
}

static double partitions_to_hold(double ru_per_s) {
    return ceil(ru_per_s / TS_PARTITION_MAX_RU_PER_S);
}

static bool is_refused(control *k, const container *c, const ts_action *a) {
    const managed *m = managed_of(k, c);
    bool locked = m->redistributed && a->kind == TS_SET_THROUGHPUT;
    if (m->scale_up_ru_per_s == 0 && !locked) return false;
    g_autofree char *change =
        a->kind == TS_SET_THROUGHPUT
            ? g_strdup_printf("change to %s RU/s", units_count(a->ru_per_s).text)
            : g_strdup(a->kind == TS_MERGE ? "merge" : "redistribution");
    control_note(k, c, "the %s at %s was refused, as %s", change, units_time((double)k->now_s).text,
                 locked ? "its throughput was redistributed" : "a scale-up was pending");
    return true;
}

static void cancel_merge(control *k, const container *c) {
    managed *m = managed_of(k, c);
    if (m->merge_partitions == 0) return;
    m->merge_partitions = 0;
    control_note(k, c, "the raise at %s cancelled a merge", units_time((double)k->now_s).text);
}

static bool set_throughput(control *k, container *c, double ru_per_s) {
    double needed = partitions_to_hold(ru_per_s);
    if (!(ru_per_s > 0) || ru_per_s == c->store.throughput_ru_per_s ||
        !resize_may_have(k, c, needed)) {
        return false;
    }
    if (ru_per_s > c->store.throughput_ru_per_s) cancel_merge(k, c);
    if (needed <= (double)c->store.live_count) {
        begin_change(k, c);
        store_set_throughput(&c->store, ru_per_s);
    } else {
        managed_of(k, c)->scale_up_ru_per_s = ru_per_s;
        after_split_time(k, c, SCALED_UP, 0);
    }
    return true;
}

static void finish_scale_up(control *k, container *c) {
    double ru_per_s = managed_of(k, c)->scale_up_ru_per_s;
    size_t needed = (size_t)partitions_to_hold(ru_per_s);
    while (c->store.live_count < needed) {
        store_widest(&c->store, &k->listed);
        for (size_t i = 0; i < k->listed.count && c->store.live_count < needed; i++) {
            split(k, c, k->listed.at[i]);
        }
    }
    managed_of(k, c)->scale_up_ru_per_s = 0;
    begin_change(k, c);
    store_equalize(&c->store);
    store_set_throughput(&c->store, ru_per_s);
}

static bool begin_merge(control *k, container *c, double partitions) {
    managed *m = managed_of(k, c);
    if (!(partitions >= 1 && partitions < (double)c->store.live_count)) return false;
    m->merge_partitions = partitions;
    after_split_time(k, c, MERGE_DONE, ++m->merges);
    return true;
}

static void finish_merge(control *k, container *c, size_t number) {
    managed *m = managed_of(k, c);
    double wanted = m->merge_partitions;
    if (wanted == 0 || number != m->merges) return;
    m->merge_partitions = 0;
    begin_change(k, c);
    store_merge(&c->store, (size_t)MAX(wanted, partitions_to_hold(c->store.throughput_ru_per_s)),
                k->now_s);
    if ((double)c->store.live_count <= wanted) return;
    control_note(k, c,
                 "the merge to %s stopped at %s partitions, which its throughput or data need",
                 units_count(wanted).text, units_count((double)c->store.live_count).text);
}

static bool find_partition(control *k, container *c, const ts_action *a, uint32_t *id) {
    if (a->key) {
        g_autoptr(cJSON) key = json_parse(a->key, k->world->scenario->origin, &k->error);
        if (!key) return false;
        *id = store_find(&c->store, key_position_of(key));
    } else if (a->partition < c->store.live_count) {
        store_list_live(&c->store, &k->listed);
        *id = k->listed.at[a->partition];
    } else {
        control_note(k, c, "the redistribution at %s was refused, as there is no partition %u",
                     units_time((double)k->now_s).text, a->partition);
        return false;
    }
    return true;
}

static bool redistribute(control *k, container *c, const ts_action *a) {
    uint32_t id;
    if (!(a->ru_per_s > 0) || !find_partition(k, c, a, &id)) return false;
    if (a->ru_per_s > store_budget_of(&c->store, id)) cancel_merge(k, c);
    managed_of(k, c)->redistributed = true;
    begin_change(k, c);
    store_set_budget(&c->store, id, MIN(a->ru_per_s, TS_PARTITION_MAX_RU_PER_S));
    if (a->ru_per_s > TS_PARTITION_MAX_RU_PER_S) {
        begin_split(k, c, id);
        after_split_time(k, c, PARTITION_RAISED, k->raises.count);
        *vector_push(k->raises) =
            (struct raise){id, MIN(a->ru_per_s, 2 * TS_PARTITION_MAX_RU_PER_S)};
    }
    return true;
}

static bool equalize(control *k, container *c) {
    managed_of(k, c)->redistributed = false;
    if (store_is_even(&c->store)) return false;
    begin_change(k, c);
    store_equalize(&c->store);
    return true;
}

static bool act_on_provisioned(control *k, container *c, const ts_action *a) {
    if (isnan(c->store.throughput_ru_per_s) || is_refused(k, c, a)) return false;
    if (a->kind == TS_SET_THROUGHPUT) return set_throughput(k, c, a->ru_per_s);
    if (a->kind == TS_MERGE) return begin_merge(k, c, a->partitions);
    return a->kind == TS_REDISTRIBUTE ? redistribute(k, c, a) : equalize(k, c);
}

bool resize_act(control *k, container *c, const ts_action *a) {
    bool done = a->kind == TS_SPLIT ? begin_split(k, c, a->partition) : act_on_provisioned(k, c, a);
    world_mirror(c);
    return done;
}

void resize_happen(control *k, container *c, heap_entry event) {
    if (event.kind == STORAGE_FULL) {
        watch_storage(k, c);
    } else if (event.kind == SPLIT_DONE) {
        split(k, c, (uint32_t)event.item);
    } else if (event.kind == SCALED_UP) {
        finish_scale_up(k, c);
    } else if (event.kind == MERGE_DONE) {
        finish_merge(k, c, event.item);
    } else {
        const struct raise *r = &k->raises.at[event.item];
        begin_change(k, c);
        store_set_budget(&c->store, r->partition, r->ru_per_s);
    }
    world_mirror(c);
}

void resize_publish(control *k, container *c) {
    const store *s = &c->store;
    managed *m = managed_of(k, c);
    container_size size = {.partitions = (double)s->live_count,
                           .splits = (double)s->split_count,
                           .throughput_ru_per_s = s->throughput_ru_per_s,
                           .limit_ru_per_s = store_limit(s),
                           .capacity_ru_per_s = store_capacity(s),
                           .billing = s->billing,
                           .weakest_limit_ru_per_s = store_weakest_limit(s)};
    m->highest_ru_per_s = fmax(m->highest_ru_per_s, s->throughput_ru_per_s);
    for (container *r = c; r; r = r->next_region) {
        level_set(&r->limit, size.limit_ru_per_s, (double)k->now_s);
        level_set(&r->capacity, size.capacity_ru_per_s, (double)k->now_s);
        metrics_resized(k->world->metrics, r->index, size, (double)k->now_s);
        k->ops->after_change(k->resolution, r, k->now_s);
    }
    watch_storage(k, c);
}
