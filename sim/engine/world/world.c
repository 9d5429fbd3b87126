#include "engine/world/feedback.h"

static char *key_text(const void *owner, size_t index, uint64_t key) {
    const world *w = owner;
    const container *c = w->containers.at[index];
    for (size_t i = 0; i < c->sources.count; i++) {
        char *text = source_key_text(&c->sources.at[i], key);
        if (text) return text;
    }
    return w->traffic->trace ? g_strdup(trace_key_name(w->traffic->trace, key)) : NULL;
}

static void describe_for_metrics(world *w) {
    w->metrics->owner = w;
    w->metrics->key_text = key_text;
    for (size_t i = 0; i < w->containers.count; i++) {
        container *c = w->containers.at[i];
        container_metrics *figures = &w->metrics->containers[i];
        figures->name = c->name;
        figures->data_gb = c->first_region->store.data_gb;
        figures->first_region = c->first_region->index;
        figures->multi_write = w->scenario->multi_write && w->traffic->region_count > 1;
        for (size_t j = 0; j < c->stays.count; j++) {
            size_t tenant = c->stays.at[j]->tenant->index;
            *vector_push(figures->tenants) = tenant;
            w->metrics->tenants[tenant].has_job = c->stays.at[j]->tenant->job.on;
            if (w->homes[tenant] != c->stays.at[j] || c->region) continue;
            w->metrics->tenants[tenant].container = w->metrics->tenants[tenant].first_container = i;
        }
    }
}

world *world_new(const traffic *t, const model_spec *model, GError **error) {
    world *w = g_new(world, 1);
    *w = (world){.traffic = t,
                 .scenario = t->scenario,
                 .model = model,
                 .homes = g_new0(stay *, t->scenario->tenant_count),
                 .owned = g_ptr_array_new_with_free_func(g_free),
                 .draws = {(uint64_t)t->scenario->seed}};
    if (!world_place_tenants(w, error)) {
        world_free(w);
        return NULL;
    }
    size_t first_regions = w->containers.count;
    world_add_regions(w);
    w->metrics = metrics_new(w->scenario, w->containers.count);
    for (size_t i = 0; i < first_regions; i++) {
        world_sum_data(w->containers.at[i]);
        world_skew_data(w, w->containers.at[i]);
    }
    describe_for_metrics(w);
    world_add_routes(w);
    world_find_peaks(w);
    world_list_launches(w);
    calendar_start(&w->calendar, t);
    return w;
}

static void container_free(container *c) {
    for (size_t i = 0; i < c->sources.count; i++) source_clear(&c->sources.at[i]);
    if (c->region == 0) store_clear(&c->store);
    world_free_skew(c);
    vector_free(c->launches);
    vector_free(c->steered);
    index_free(&c->busy_index);
    vector_free(c->stays);
    vector_free(c->routes);
    vector_free(c->sources);
    vector_free(c->data_points);
    vector_free(c->busy_runs);
    vector_free(c->sending);
    vector_free(c->busy);
    g_free(c);
}

void world_free(world *w) {
    for (size_t i = 0; i < w->containers.count; i++) container_free(w->containers.at[i]);
    for (size_t i = 0; i < w->stays.count; i++) {
        vector_free(w->stays.at[i]->legs);
        g_free(w->stays.at[i]);
    }
    if (w->metrics) metrics_free(w->metrics);
    calendar_clear(&w->calendar);
    vector_free(w->containers);
    vector_free(w->stays);
    vector_free(w->active);
    vector_free(w->tended);
    vector_free(w->jobs);
    g_ptr_array_unref(w->owned);
    g_free(w->homes);
    g_free(w);
}

void *world_allocate(world *w, size_t count, size_t size) {
    g_ptr_array_add(w->owned, g_malloc0_n(count, size));
    return w->owned->pdata[w->owned->len - 1];
}

void world_activate(world *w, container *c) {
    if (c->active) return;
    if (c->region) world_activate(w, c->first_region);
    c->watch_share = c->first_region->watch_share;
    c->active = true;
    c->sending.count = c->busy.count = 0;
    *vector_push(w->active) = c;
}

static void open_leg(world *w, const leg *l) {
    if (l->tended) {
        *vector_push(w->tended) = l;
        if (!l->container || leg_route(l)->kind == ROUTE_REPLICATION) return;
    }
    if (!l->container->active) world_activate(w, l->container);
    *vector_push(l->container->sending) = l->route;
}

void world_open_minute(world *w, int64_t minute) {
    for (size_t i = 0; i < w->active.count; i++) w->active.at[i]->active = false;
    w->active.count = w->tended.count = 0;
    w->minute_start_s = minute * MINUTE_S;
    w->minute_end_s = MIN(w->minute_start_s + MINUTE_S, (int64_t)w->scenario->duration_s);
    calendar_open(&w->calendar, minute);
    double now_s = (double)w->minute_start_s;
    for (size_t i = 0; i < w->calendar.active.count; i++) {
        size_t index = w->calendar.active.at[i], tenant = w->traffic->feeds.at[index].tenant;
        const stay *home = w->homes[tenant];
        const size_t *legs = &home->first_legs[index - w->traffic->starts[tenant].feed];
        for (size_t j = legs[0]; j < legs[1]; j++) {
            const leg *l = &home->legs.at[j];
            if (l->from_s <= now_s && now_s < l->to_s) open_leg(w, l);
        }
    }
    feedback_open_minute(w);
}

void world_note_busy(world *w, container *c, uint32_t id, double demand_ru_per_s,
                     double top_key_ru_per_s) {
    c = c->first_region;
    const partition *p = &c->store.partitions.at[id];
    if (p->child || p->splitting) return;
    int64_t minute = w->minute_start_s / MINUTE_S;
    size_t number = index_add(&c->busy_index, id);
    if (number == c->busy_runs.count)
        *vector_push(c->busy_runs) = (struct busy_run){minute, minute};
    struct busy_run *run = &c->busy_runs.at[number];
    if (run->last_minute < minute - 1) run->first_minute = minute;
    run->last_minute = minute;
    *vector_push(c->busy) = (ts_busy_partition){
        id, demand_ru_per_s, top_key_ru_per_s, (double)(minute - run->first_minute + 1) * MINUTE_S};
}

void level_set(level *l, double value, double now_s) {
    double minute_start_s = floor(now_s / MINUTE_S) * MINUTE_S;
    if (minute_start_s != l->minute_start_s) l->missed = 0;
    l->minute_start_s = minute_start_s;
    l->missed += (value - l->value) * (now_s - minute_start_s);
    l->value = value;
}

double level_mean(const level *l, const world *w) {
    if (l->minute_start_s != (double)w->minute_start_s) return l->value;
    return l->value - l->missed / (double)(w->minute_end_s - w->minute_start_s);
}
