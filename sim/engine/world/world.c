#include "engine/world/world.h"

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
        figures->data_gb = c->store.data_gb;
        for (size_t j = 0; j < c->stays.count; j++) {
            size_t tenant = c->stays.at[j]->tenant->index;
            *vector_push(figures->tenants) = tenant;
            if (w->homes[tenant] != c->stays.at[j]) continue;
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
                 .draws = {(uint64_t)t->scenario->seed}};
    if (!world_place_tenants(w, error)) {
        world_free(w);
        return NULL;
    }
    w->metrics = metrics_new(w->scenario, w->containers.count);
    for (size_t i = 0; i < w->containers.count; i++) world_sum_data(w->containers.at[i]);
    describe_for_metrics(w);
    world_add_routes(w);
    world_find_peaks(w);
    calendar_start(&w->calendar, t);
    return w;
}

static void container_free(container *c, size_t policy_count) {
    for (size_t i = 0; i < c->sources.count; i++) source_clear(&c->sources.at[i]);
    for (size_t i = 0; c->states && i < policy_count; i++) g_free(c->states[i]);
    store_clear(&c->store);
    index_free(&c->busy_index);
    vector_free(c->stays);
    vector_free(c->routes);
    vector_free(c->sources);
    vector_free(c->data_points);
    vector_free(c->busy_runs);
    vector_free(c->sending);
    vector_free(c->busy);
    g_free(c->states);
    g_free(c);
}

void world_free(world *w) {
    for (size_t i = 0; i < w->containers.count; i++) {
        container_free(w->containers.at[i], w->scenario->catalog->policy_count);
    }
    for (size_t i = 0; i < w->stays.count; i++) g_free(w->stays.at[i]);
    if (w->metrics) metrics_free(w->metrics);
    calendar_clear(&w->calendar);
    vector_free(w->containers);
    vector_free(w->stays);
    vector_free(w->active);
    g_free(w->homes);
    g_free(w);
}

void world_activate(world *w, container *c) {
    if (c->active) return;
    c->active = true;
    c->sending.count = c->busy.count = 0;
    *vector_push(w->active) = c;
}

void world_open_minute(world *w, int64_t minute) {
    for (size_t i = 0; i < w->active.count; i++) w->active.at[i]->active = false;
    w->active.count = 0;
    w->minute_start_s = minute * MINUTE_S;
    w->minute_end_s = MIN(w->minute_start_s + MINUTE_S, (int64_t)w->scenario->duration_s);
    calendar_open(&w->calendar, minute);
    for (size_t i = 0; i < w->calendar.active.count; i++) {
        const feed *f = &w->traffic->feeds.at[w->calendar.active.at[i]];
        const stay *home = w->homes[f->tenant];
        size_t first = home->first_route + f->first_stream - home->first_stream;
        world_activate(w, home->container);
        for (size_t j = 0; j < f->stream_count; j++) {
            *vector_push(home->container->sending) = first + j;
        }
    }
}

void world_note_busy(world *w, container *c, uint32_t id, double demand_ru_per_s,
                     double top_key_ru_per_s) {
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
