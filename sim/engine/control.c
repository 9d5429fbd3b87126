#include "engine/control.h"

#include "traffic/curve.h"

typedef enum { MAKE, MOVE, STORAGE_FULL, SPLIT_DONE, SCALED_UP, TIMER } event_kind;

/* A timer's kind is TIMER plus the index of its policy. */
static void schedule(control *k, double time_s, uint32_t kind, const container *c, size_t item) {
    time_s = MAX(ceil(time_s), (double)k->now_s);
    if (time_s >= k->world->scenario->duration_s) return;
    heap_push(&k->events, (heap_entry){time_s, 0, kind, (uint32_t)c->index, item});
}

static void note(control *k, const container *c, const char *text) {
    enum { FINDINGS_MAX = 100 };
    GPtrArray *findings = k->world->metrics->findings;
    if (findings->len >= FINDINGS_MAX) return;
    g_ptr_array_add(findings, g_strdup_printf("container %s: %s", c->name, text));
}

static void reject(control *k, const container *c, const char *setting, const char *reason) {
    if (k->error) return;
    const world *w = k->world;
    error_set(&k->error, EXIT_BAD_INPUT, "%s: models.%s.%s%s%s%s: %s", w->scenario->origin,
              w->model->name, c->listed ? "containers." : "", c->listed ? c->name : "",
              c->listed ? "." : "", setting, reason);
}

static bool may_have(control *k, const container *c, double partitions) {
    if (partitions <= TS_PARTITIONS_MAX) return true;
    g_autofree char *reason =
        g_strdup_printf("container %s would need %s; the limit is %s", c->name,
                        units_count(partitions).text, units_count(TS_PARTITIONS_MAX).text);
    reject(k, c, "partitions", reason);
    return false;
}

static void begin_change(control *k, container *c) {
    if (c->changed) return;
    c->changed = true;
    *vector_push(k->changed) = c;
    k->ops->before_change(k->resolution, c, k->now_s);
}

static void split(control *k, container *c, uint32_t id) {
    if (!store_is_live(&c->store, id) || !may_have(k, c, (double)c->store.live_count + 1)) return;
    begin_change(k, c);
    store_split(&c->store, id, k->now_s);
    k->ops->split(k->resolution, c, id, k->now_s);
}

static void begin_split(control *k, container *c, uint32_t id) {
    if (id >= c->store.partitions.count || !store_begin_split(&c->store, id)) return;
    schedule(k, (double)k->now_s + c->settings->store.split_time_s, SPLIT_DONE, c, id);
}

static void set_throughput(control *k, container *c, double ru_per_s) {
    double needed = ceil(ru_per_s / TS_PARTITION_MAX_RU_PER_S);
    if (isnan(c->store.throughput_ru_per_s) || !(ru_per_s > 0) || !may_have(k, c, needed)) return;
    if (c->pending_throughput_ru_per_s > 0) {
        g_autofree char *text =
            g_strdup_printf("the change to %s RU/s at %s was refused, as a scale-up was pending",
                            units_count(ru_per_s).text, units_time((double)k->now_s).text);
        note(k, c, text);
    } else if (needed <= (double)c->store.live_count) {
        begin_change(k, c);
        c->store.throughput_ru_per_s = ru_per_s;
    } else {
        c->pending_throughput_ru_per_s = ru_per_s;
        schedule(k, (double)k->now_s + c->settings->store.split_time_s, SCALED_UP, c, 0);
    }
}

static void finish_scale_up(control *k, container *c) {
    double ru_per_s = c->pending_throughput_ru_per_s;
    size_t needed = (size_t)ceil(ru_per_s / TS_PARTITION_MAX_RU_PER_S);
    while (c->store.live_count < needed) {
        store_widest(&c->store, &k->widest);
        for (size_t i = 0; i < k->widest.count && c->store.live_count < needed; i++) {
            split(k, c, k->widest.at[i]);
        }
    }
    c->pending_throughput_ru_per_s = 0;
    set_throughput(k, c, ru_per_s);
}

static void choose_size(container *c, const ts_action *a) {
    if (c->store.partitions.count) return;
    c->store.throughput_ru_per_s = a->kind == TS_PROVISION ? a->ru_per_s : NAN;
    c->store.fixed_limit_ru_per_s = a->kind == TS_SERVERLESS ? a->ru_per_s : NAN;
    c->starting_partitions = a->partitions;
}

static void carry_out(control *k, container *c, size_t policy, const ts_action *a) {
    switch (a->kind) {
    case TS_PROVISION:
    case TS_SERVERLESS:
        choose_size(c, a);
        break;
    case TS_SET_THROUGHPUT:
        if (c->store.live_count) set_throughput(k, c, a->ru_per_s);
        break;
    case TS_SPLIT:
        begin_split(k, c, a->partition);
        break;
    case TS_SET_TIMER:
        schedule(k, a->time_s, TIMER + (uint32_t)policy, c, a->tag);
        break;
    case TS_WATCH:
        c->watch_share = MIN(c->watch_share, a->share);
        break;
    case TS_REJECT:
        reject(k, c, a->setting, a->reason);
        break;
    case TS_NOTE:
        note(k, c, a->reason);
        break;
    default:
        break;
    }
}

static void collect(ts_actions *actions, ts_action action) {
    control *k = (control *)actions;
    *vector_push(k->asked) = action;
}

static ts_container describe(const control *k, const container *c) {
    const store *s = &c->store;
    return (ts_container){.name = c->name,
                          .partitions = (double)s->live_count,
                          .throughput_ru_per_s = s->throughput_ru_per_s,
                          .limit_ru_per_s = s->live_count ? store_limit(s) : 0,
                          .storage_gb = curve_at(s->data_gb, (double)k->now_s),
                          .peak_demand_ru_per_s = c->peak_demand_ru_per_s,
                          .scaling = c->pending_throughput_ru_per_s > 0};
}

/* Asks the policies from `first` up to `end`. */
static void ask(control *k, container *c, ts_event event, size_t first, size_t end) {
    const ts_catalog *catalog = k->world->scenario->catalog;
    event.time_s = (double)k->now_s;
    event.container = describe(k, c);
    for (size_t i = first; i < MIN(end, catalog->policy_count) && !k->error; i++) {
        if (!catalog->policies[i]->control) continue;
        k->asked.count = 0;
        catalog->policies[i]->control(c->settings->policies[i], c->states[i], &event, &k->actions);
        for (size_t j = 0; j < k->asked.count; j++) carry_out(k, c, i, &k->asked.at[j]);
        if (k->asked.count) event.container = describe(k, c);
    }
}

static void ask_all(control *k, container *c, ts_event event) {
    ask(k, c, event, 0, SIZE_MAX);
}

static void watch_storage(control *k, container *c) {
    double full_s;
    while ((full_s = store_next_full_s(&c->store, k->now_s)) <= (double)k->now_s) {
        begin_split(k, c, store_take_full(&c->store));
    }
    if (full_s == c->storage_check_s) return;
    c->storage_check_s = full_s;
    schedule(k, full_s, STORAGE_FULL, c, 0);
}

static void publish_size(control *k, container *c) {
    const store *s = &c->store;
    container_size size = {(double)s->live_count, (double)(s->live_count - s->root_count),
                           s->throughput_ru_per_s, store_limit(s), store_capacity(s)};
    level_set(&c->limit, size.limit_ru_per_s, (double)k->now_s);
    level_set(&c->capacity, size.capacity_ru_per_s, (double)k->now_s);
    metrics_resized(k->world->metrics, c->index, size, (double)k->now_s);
    k->ops->after_change(k->resolution, c, k->now_s);
    watch_storage(k, c);
}

static void make(control *k, container *c) {
    world *w = k->world;
    const ts_catalog *catalog = w->scenario->catalog;
    c->states = g_new(void *, catalog->policy_count);
    for (size_t i = 0; i < catalog->policy_count; i++) {
        c->states[i] = g_malloc0(catalog->policies[i]->state_size);
    }
    ask_all(k, c, (ts_event){.kind = TS_CREATE});
    if (!(c->starting_partitions >= 1)) reject(k, c, "capacity", "no policy gave it a size");
    double data_gb = curve_at(c->store.data_gb, (double)k->now_s);
    double most_gb = MAX(data_gb, curve_before(c->store.data_gb, w->scenario->duration_s));
    if (k->error || !may_have(k, c, MAX(c->starting_partitions, most_gb / TS_PARTITION_MAX_GB))) {
        return;
    }
    if (data_gb > c->starting_partitions * TS_PARTITION_MAX_GB) {
        note(k, c, "it starts with more than 50 GB a partition, so they split at once");
    }
    c->store.imbalance = c->settings->store.storage_imbalance;
    c->store.draws = random_named(random_named(w->draws, "imbalance"), c->name);
    store_lay_out(&c->store, (size_t)c->starting_partitions, NULL, k->now_s);
    world_place_keys(w, c);
    publish_size(k, c);
    ask_all(k, c, (ts_event){.kind = TS_START});
}

static void happen(control *k, heap_entry event) {
    world *w = k->world;
    container *c = w->containers.at[event.owner];
    if (event.kind == MAKE) {
        make(k, c);
    } else if (event.kind == MOVE) {
        size_t tenant = w->stays.at[event.item]->tenant->index;
        w->homes[tenant] = w->stays.at[event.item];
        w->metrics->tenants[tenant].container = c->index;
    } else if (event.kind == STORAGE_FULL) {
        watch_storage(k, c);
    } else if (event.kind == SPLIT_DONE) {
        split(k, c, (uint32_t)event.item);
    } else if (event.kind == SCALED_UP) {
        finish_scale_up(k, c);
    } else {
        size_t policy = event.kind - TIMER;
        ask(k, c, (ts_event){TS_TIMER, .tag = event.item}, policy, policy + 1);
    }
}

static void end_changes(control *k) {
    while (k->changed.count && !k->error) {
        container *c = k->changed.at[--k->changed.count];
        c->changed = false;
        publish_size(k, c);
        ask_all(k, c, (ts_event){.kind = TS_RESIZED});
    }
}

void control_run_until(control *k, int64_t end_s) {
    while (heap_least(&k->events) < (double)end_s && !k->error) {
        k->now_s = (int64_t)heap_least(&k->events);
        while (heap_least(&k->events) == (double)k->now_s && !k->error) {
            happen(k, heap_pop(&k->events));
        }
        end_changes(k);
    }
}

void control_end_minute(control *k) {
    const world *w = k->world;
    k->now_s = w->minute_end_s;
    if ((double)k->now_s >= w->scenario->duration_s) return;
    for (size_t i = 0; i < w->active.count; i++) {
        container *c = w->active.at[i];
        double demand = w->metrics->containers[c->index].demand_ru / MINUTE_S;
        ask_all(k, c, (ts_event){TS_MINUTE, .demand_ru_per_s = demand, c->busy.at, c->busy.count});
    }
    end_changes(k);
}

void control_start(control *k, world *w, const resolution_ops *ops, void *self) {
    *k = (control){{.act = collect}, w, ops, .resolution = self};
    for (size_t i = 0; i < w->containers.count; i++) {
        schedule(k, w->containers.at[i]->from_s, MAKE, w->containers.at[i], 0);
    }
    for (size_t i = 0; i < w->stays.count; i++) {
        const stay *s = w->stays.at[i];
        if (s->from_s > 0) schedule(k, s->from_s, MOVE, s->container, i);
    }
}

void control_clear(control *k) {
    vector_free(k->events.entries);
    vector_free(k->asked);
    vector_free(k->changed);
    vector_free(k->widest);
}
