/* The queue of events, and the minute's end. */
#include "engine/control/plane.h"

void control_schedule(control *k, double time_s, uint32_t kind, const container *c, size_t item) {
    time_s = MAX(ceil(time_s), (double)k->now_s);
    if (time_s >= k->world->scenario->duration_s) return;
    heap_push(&k->events, (heap_entry){time_s, 0, kind, (uint32_t)c->index, item});
}

void control_note(control *k, const container *c, const char *format, ...) {
    enum { FINDINGS_MAX = 100 };
    GPtrArray *findings = k->world->metrics->findings;
    if (findings->len >= FINDINGS_MAX) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(findings, g_strdup_printf("container %s: %s", c->name, text));
}

void control_reject(control *k, const container *c, const char *setting, const char *format, ...) {
    if (k->error) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const world *w = k->world;
    error_set(&k->error, EXIT_BAD_INPUT, "%s: models.%s.%s%s%s%s: %s", w->scenario->origin,
              w->model->name, c->listed ? "containers." : "", c->listed ? c->name : "",
              c->listed ? "." : "", setting, reason);
}

static void move_in(world *w, stay *home) {
    w->homes[home->tenant->index] = home;
    w->metrics->tenants[home->tenant->index].container = home->container->index;
    w->metrics->capacity_changes++;
}

static void happen(control *k, heap_entry event) {
    container *c = k->world->containers.at[event.owner];
    if (event.kind == MAKE) {
        make_container(k, c);
    } else if (event.kind == MOVE) {
        move_in(k->world, k->world->stays.at[event.item]);
    } else if (event.kind >= TIMER) {
        ask_one(k, c, event.kind - TIMER, (ts_event){TS_TIMER, .tag = event.item});
    } else {
        resize_happen(k, c, event);
    }
}

static void end_changes(control *k) {
    while (k->changed.count && !k->error) {
        container *c = k->changed.at[--k->changed.count];
        managed_of(k, c)->changed = false;
        resize_publish(k, c);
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

static void show_minute(control *k, container *c) {
    managed *m = managed_of(k, c);
    ts_event event = {TS_MINUTE, .busy = c->busy.at, .busy_count = c->busy.count};
    bool outage = false;
    for (const container *r = c; r; r = r->next_region) {
        const container_metrics *figures = &k->world->metrics->containers[r->index];
        if (!r->active) continue;
        event.demand_ru_per_s = MAX(event.demand_ru_per_s, figures->demand_ru / MINUTE_S);
        outage |= figures->sev_level > 0;
    }
    m->shown_s = k->now_s;
    for (size_t i = 0; i < k->world->scenario->catalog->policy_count; i++) {
        if (m->policies[i].subscribed || (m->policies[i].watching && c->busy.count)) {
            ask_one(k, c, i, event);
        }
    }
    if (outage) ask_all(k, c, (ts_event){TS_OUTAGE, .demand_ru_per_s = event.demand_ru_per_s});
}

/* Most minutes interest no policy, and must cost next to nothing. */
void control_end_minute(control *k) {
    const world *w = k->world;
    k->now_s = w->minute_end_s;
    if ((double)k->now_s >= w->scenario->duration_s) return;
    for (size_t i = 0; i < w->active.count; i++) {
        container *c = w->active.at[i]->first_region;
        const managed *m = managed_of(k, c);
        bool outage = w->metrics->containers[w->active.at[i]->index].sev_level > 0;
        if ((m->subscribed || c->busy.count || outage) && m->shown_s < k->now_s) show_minute(k, c);
    }
    end_changes(k);
}

void control_start(control *k, world *w, const resolution_ops *ops, void *self) {
    *k = (control){ask_actions(), w, ops, self, .managed = g_new0(managed, w->containers.count)};
    for (size_t i = 0; i < w->containers.count; i++) {
        const container *c = w->containers.at[i];
        if (c->first_region == c) control_schedule(k, c->from_s, MAKE, c, 0);
    }
    for (size_t i = 0; i < w->stays.count; i++) {
        const stay *s = w->stays.at[i];
        if (s->from_s > 0) control_schedule(k, s->from_s, MOVE, s->container, i);
    }
}

void control_clear(control *k) {
    for (managed *m = k->managed; m < k->managed + k->world->containers.count; m++) {
        for (size_t i = 0; m->policies && i < k->world->scenario->catalog->policy_count; i++) {
            g_free(m->policies[i].memory);
        }
        g_free(m->policies);
        vector_free(m->launches);
    }
    g_free(k->managed);
    vector_free(k->events.entries);
    vector_free(k->asked);
    vector_free(k->changed);
    vector_free(k->raises);
    vector_free(k->listed);
}

static void ignore_change(void *self G_GNUC_UNUSED, container *c G_GNUC_UNUSED,
                          int64_t now_s G_GNUC_UNUSED) {}

bool control_review(world *w, GError **error) {
    static const resolution_ops NO_TRAFFIC = {.before_change = ignore_change,
                                              .after_change = ignore_change};
    control k;
    control_start(&k, w, &NO_TRAFFIC, NULL);
    while (k.events.entries.count && !k.error) {
        heap_entry event = heap_pop(&k.events);
        if (event.kind != MAKE) continue;
        container *c = w->containers.at[event.owner];
        k.now_s = (int64_t)event.key;
        make_container(&k, c);
        ask_all(&k, c,
                (ts_event){TS_REVIEW, .preset = w->model->type, .rules = c->stays.at[0]->rules});
    }
    control_clear(&k);
    if (k.error) g_propagate_error(error, k.error);
    return !k.error;
}
