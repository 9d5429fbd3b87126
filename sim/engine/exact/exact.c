#include "engine/exact/exact.h"

static void start_container(exact_container *x, container *c) {
    *x = (exact_container){.container = c,
                           .spreads = g_new0(spread, c->sources.count),
                           .dealt = g_new0(double, c->routes.count),
                           .plain = true};
    for (const route *r = c->routes.at; r < c->routes.at + c->routes.count; r++) {
        const ts_class *rules = r->client.rules;
        x->plain &= rules->fairness.delay_s == 0;
        for (const ts_budget *b = rules->budgets; b < rules->budgets + rules->budget_count; b++) {
            x->plain &= b == rules->budgets && b->share == 1 && b->ru_per_s == 0 && b->bank_s == 0;
            x->has_shared |= b->scope == TS_PER_CONTAINER;
            /* A bank depends on every second's use, and recorded rows can land anywhere. */
            x->watch_all |= x->has_shared || b->bank_s > 0 || !r->stream;
        }
    }
}

static void *start(world *w) {
    exact *e = g_new(exact, 1);
    *e = (exact){.world = w,
                 .containers = g_new(exact_container, w->containers.count),
                 .arrivals = g_new0(arrivals, w->traffic->streams.count),
                 .admission = {.draws = random_named(w->draws, "order")},
                 .draws = random_named(w->draws, "routing"),
                 .recorded = w->traffic->trace ? recorded_intake_new(w) : NULL};
    for (size_t i = 0; i < w->containers.count; i++) {
        start_container(&e->containers[i], w->containers.at[i]);
    }
    return e;
}

static void stop_container(exact_container *x) {
    for (size_t i = 0; i < x->stations.count; i++) station_free(x->stations.at[i]);
    for (size_t i = 0; i < x->container->sources.count; i++) {
        vector_free(x->spreads[i].atoms);
        vector_free(x->spreads[i].edges);
    }
    ledger_clear(&x->shared);
    vector_free(x->partitions);
    vector_free(x->stations);
    vector_free(x->due);
    vector_free(x->metered);
    g_free(x->spreads);
    g_free(x->dealt);
}

static void stop(void *self) {
    exact *e = self;
    for (size_t i = 0; i < e->world->containers.count; i++) stop_container(&e->containers[i]);
    if (e->recorded) recorded_intake_free(e->recorded);
    admission_clear(&e->admission);
    vector_free(e->waiting.entries);
    vector_free(e->stepping);
    vector_free(e->due);
    g_free(e->containers);
    g_free(e->arrivals);
    g_free(e);
}

station *exact_station(exact_container *x, uint32_t id) {
    exact_partition *p = &x->partitions.at[id];
    if (!p->station) {
        const store *s = &x->container->store;
        p->station =
            station_new(id, store_limit_of(s, id), s->partitions.at[id].born_s, &x->shared);
        *vector_push(x->stations) = p->station;
    }
    return p->station;
}

station *exact_due_station(exact *e, exact_container *x, uint32_t id) {
    exact_partition *p = &x->partitions.at[id];
    if (p->due) return p->station;
    p->due = true;
    if (x->due.count == 0) *vector_push(e->due) = x;
    station *s = exact_station(x, id);
    *vector_push(x->due) = s;
    return s;
}

static void queue_retries(exact *e, exact_container *x, const station *s) {
    exact_partition *p = &x->partitions.at[s->partition];
    if (s->due_s == INT64_MAX || s->due_s == p->queued_s) return;
    p->queued_s = s->due_s;
    heap_push(&e->waiting, (heap_entry){.key = (double)s->due_s,
                                        .owner = (uint32_t)x->container->index,
                                        .item = s->partition});
}

static void wake_retries(exact *e) {
    while (heap_least(&e->waiting) <= (double)e->now_s) {
        heap_entry entry = heap_pop(&e->waiting);
        exact_container *x = &e->containers[entry.owner];
        const station *s = x->partitions.at[entry.item].station;
        if (!s || s->due_s > e->now_s) continue;
        world_activate(e->world, x->container);
        exact_due_station(e, x, (uint32_t)entry.item);
    }
}

static void serve_due(exact *e, exact_container *x) {
    size_t together = x->has_shared ? x->due.count : 1;
    for (size_t i = 0; i < x->due.count; i += together) {
        stations_serve(&e->admission, x->due.at + i, together, e->now_s);
    }
    for (size_t i = 0; i < x->due.count; i++) {
        x->partitions.at[x->due.at[i]->partition].due = false;
        queue_retries(e, x, x->due.at[i]);
    }
    x->due.count = 0;
}

static int64_t next_work_s(void *self) {
    const exact *e = self;
    int64_t next_s = e->recorded ? recorded_next_s(e->recorded) : INT64_MAX;
    return e->waiting.entries.count ? MIN(next_s, (int64_t)heap_least(&e->waiting)) : next_s;
}

static void serve_until(exact *e, int64_t end_s) {
    while (e->now_s < end_s) {
        if (e->stepping.count == 0 && (e->now_s = MIN(next_work_s(e), end_s)) == end_s) return;
        wake_retries(e);
        for (size_t i = 0; i < e->stepping.count; i++) exact_deal_second(e, e->stepping.at[i]);
        if (e->recorded && recorded_next_s(e->recorded) == e->now_s) recorded_take_second(e);
        for (size_t i = 0; i < e->due.count; i++) serve_due(e, e->due.at[i]);
        e->due.count = 0;
        e->now_s++;
    }
}

static void open_minute(void *self) {
    exact *e = self;
    const world *w = e->world;
    e->now_s = w->minute_start_s;
    e->minute_open = true;
    for (size_t i = 0; i < w->calendar.active.count; i++) {
        const feed *f = &w->traffic->feeds.at[w->calendar.active.at[i]];
        traffic_draw(w->traffic, f, w->calendar.minute, &e->arrivals[f->first_stream]);
    }
    for (size_t i = 0; i < w->active.count; i++) {
        exact_container *x = &e->containers[w->active.at[i]->index];
        x->synthetic = true;
        x->flushed_s = e->now_s;
        exact_watch(e, x);
    }
}

static void close_minute(void *self) {
    exact *e = self;
    const world *w = e->world;
    serve_until(e, w->minute_end_s);
    for (size_t i = 0; i < w->active.count; i++) {
        exact_container *x = &e->containers[w->active.at[i]->index];
        if (x->synthetic) exact_flush(e, x);
        exact_report(e, x);
        x->synthetic = x->stepping = false;
    }
    e->stepping.count = 0;
    e->minute_open = false;
}

static void before_change(void *self, container *c, int64_t now_s) {
    exact *e = self;
    exact_container *x = &e->containers[c->index];
    if (e->minute_open) serve_until(e, now_s);
    if (x->synthetic) exact_flush(e, x);
}

static void fit_partitions(exact_container *x) {
    size_t count = x->container->store.partitions.count;
    vector_reserve(x->partitions, count);
    while (x->partitions.count < count)
        x->partitions.at[x->partitions.count++] = (exact_partition){0};
}

typedef struct {
    const container *container;
    const partition *children;
} split_of;

static double lower_share(void *context, const client *sender) {
    const split_of *s = context;
    const key_source *keys = &s->container->sources.at[s->container->routes.at[sender->id].source];
    double lower = source_within(keys, s->children[0].low, s->children[0].high).unnamed_share;
    double upper = source_within(keys, s->children[1].low, s->children[1].high).unnamed_share;
    return lower > 0 ? lower / (lower + upper) : 0;
}

static void split(void *self, container *c, uint32_t parent, int64_t now_s) {
    exact *e = self;
    exact_container *x = &e->containers[c->index];
    fit_partitions(x);
    x->spread_out = false;
    if (!x->partitions.at[parent].station) return;
    uint32_t child = c->store.partitions.at[parent].child;
    split_of halves = {c, &c->store.partitions.at[child]};
    division d = {{exact_station(x, child), exact_station(x, child + 1)},
                  halves.children[1].low,
                  lower_share,
                  &halves};
    station_divide(x->partitions.at[parent].station, &d, now_s, &e->draws);
    queue_retries(e, x, d.children[0]);
    queue_retries(e, x, d.children[1]);
}

static double no_share(void *context G_GNUC_UNUSED, const client *sender G_GNUC_UNUSED) {
    return 0;
}

/* A merged partition takes over the debts and retries of its parts. */
static void follow_merges(exact *e, exact_container *x, int64_t now_s) {
    const store *s = &x->container->store;
    for (size_t i = 0; i < x->stations.count; i++) {
        station *part = x->stations.at[i];
        if (!store_is_merged(s, part->partition)) continue;
        const partition *p = &s->partitions.at[part->partition];
        if (s->partitions.at[p->child].born_s != now_s) continue;
        station *whole = exact_station(x, store_find(s, p->low));
        station_divide(part, &(division){{whole, whole}, .lower_share = no_share}, now_s,
                       &e->draws);
        queue_retries(e, x, whole);
    }
    x->spread_out = false;
}

static void after_change(void *self, container *c, int64_t now_s) {
    exact *e = self;
    exact_container *x = &e->containers[c->index];
    if (x->partitions.count == 0) x->shared.since_s = now_s;
    fit_partitions(x);
    if (c->store.rearranged) follow_merges(e, x, now_s);
    ledger_set_limit(&x->shared, store_capacity(&c->store), now_s);
    for (size_t i = 0; i < x->stations.count; i++) {
        station *s = x->stations.at[i];
        if (!store_is_live(&c->store, s->partition)) continue;
        ledger_set_limit(&s->own, store_limit_of(&c->store, s->partition), now_s);
    }
    if (x->synthetic) exact_watch(e, x);
}

const resolution_ops EXACT_RESOLUTION = {start,        stop,          next_work_s, open_minute,
                                         close_minute, before_change, split,       after_change};
