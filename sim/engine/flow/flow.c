#include "engine/flow/flow.h"

/* In a larger container one change matters too little to serve the minute in parts. */
enum { PARTS_UP_TO_PARTITIONS = 500 };

/* A new entry of the table is sampled as if it would be used for this long. */
static const double HEAD_START_S = 900;

static void *start(world *w) {
    flow *f = g_new(flow, 1);
    /* Expected values do not depend on the seed, so neither do the samples that estimate them. */
    *f = (flow){.world = w,
                .containers = g_new0(flow_container, w->containers.count),
                .table = {.head_start = HEAD_START_S / w->scenario->duration_s},
                .admission = {.draws = random_named((rng){0}, "order")},
                .draws = random_named((rng){0}, "samples"),
                .luck = random_named(w->draws, "luck")};
    for (size_t i = 0; i < w->containers.count; i++)
        f->containers[i].container = w->containers.at[i];
    return f;
}

static void stop(void *self) {
    flow *f = self;
    for (flow_container *x = f->containers; x < f->containers + f->world->containers.count; x++) {
        replicas_drop(x);
        senders_free(x);
        grouping_clear(&x->groups);
        bundling_clear(&x->bundles);
        group_clear(&x->gate);
        vector_free(x->rates);
        vector_free(x->hot);
        g_free(x->surveyed);
        g_free(x->routes);
    }
    situation_clear(&f->situation);
    table_clear(&f->table);
    admission_clear(&f->admission);
    vector_free(f->lingering);
    vector_free(f->rows);
    vector_free(f->edges);
    vector_free(f->bursts);
    vector_free(f->unmatched);
    g_free(f->containers);
    g_free(f);
}

static int64_t next_work_s(void *self) {
    const flow *f = self;
    return f->lingering.count ? f->world->minute_start_s + MINUTE_S : INT64_MAX;
}

static void offer_minute(const flow *f, flow_container *x) {
    const world *w = f->world;
    const container *c = x->container;
    double per_second = 1 / (double)(w->minute_end_s - w->minute_start_s);
    vector_reserve(x->rates, c->sending.count);
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        x->rates.at[i] = w->calendar.requests[r->stream->feed] * r->share * per_second;
    }
    bundling_offer(&x->bundles, w, x->rates.at);
}

static void open_minute(void *self) {
    flow *f = self;
    world *w = f->world;
    f->minute_open = true;
    for (size_t i = 0; i < f->lingering.count; i++)
        world_activate(w, f->lingering.at[i]->container);
    f->lingering.count = 0;
    for (size_t i = 0; i < w->active.count; i++) {
        flow_container *x = &f->containers[w->active.at[i]->index];
        x->clock_s = w->minute_start_s;
        x->throttled = false;
        x->busiest_second_ru = 0;
        offer_minute(f, x);
        bool unsteady = flow_is_unsteady(f, x);
        if (unsteady) senders_open_minute(x);
        if (unsteady) stand_ins_draw(f, x);
        if (unsteady && !x->stepping) stepping_warm_up(f, x);
        if (!unsteady && x->stepping) {
            senders_end(f, x);
            replicas_drop(x);
        }
        x->stepping = unsteady;
    }
}

static void close_minute(void *self) {
    flow *f = self;
    world *w = f->world;
    for (size_t i = 0; i < w->active.count; i++) {
        flow_container *x = &f->containers[w->active.at[i]->index];
        if (!x->stepping) {
            steady_advance(f, x, w->minute_end_s);
            steady_count(f, x);
            continue;
        }
        stepping_advance(f, x, w->minute_end_s);
        senders_count(f, x);
        offer_minute(f, x);
        flow_weigh(x);
    }
    for (size_t i = 0; i < w->active.count; i++) {
        flow_container *x = &f->containers[w->active.at[i]->index];
        flow_report(f, x);
        banks_advance(x, w->minute_start_s, w->minute_end_s);
        if (!x->stepping) continue;
        replicas_restart_counts(x, w->minute_end_s);
        *vector_push(f->lingering) = x;
    }
    f->minute_open = false;
}

static void before_change(void *self, container *c, int64_t now_s) {
    flow *f = self;
    flow_container *x = &f->containers[c->index];
    if (!f->minute_open || !c->active || now_s <= x->clock_s) return;
    if (x->stepping) {
        stepping_advance(f, x, now_s);
    } else if (c->store.live_count <= PARTS_UP_TO_PARTITIONS) {
        steady_advance(f, x, now_s);
    }
}

static void split(void *self, container *c, uint32_t parent, int64_t now_s) {
    flow *f = self;
    flow_container *x = &f->containers[c->index];
    if (x->groups.rearranged != c->store.rearranged) return;
    const group *left = grouping_find(&x->groups, parent);
    grouping_split(&x->groups, parent);
    if (x->stepping) replicas_split(f, x, left, parent, now_s);
}

static void make(const flow *f, flow_container *x) {
    const container *c = x->container;
    grouping_start(&x->groups, f->world, c);
    bundling_start(&x->bundles, f->world, c);
    if (x->bundles.gate_rules) group_make_whole(&x->gate, c);
    x->gate.stands_for = 1;
    x->routes = g_new0(flow_route, c->routes.count);
    x->surveyed = g_new0(moments, c->sources.count);
    x->heat.step = SIZE_MAX;
    x->full_effort_s = HOUR_S * CLAMP(SHORT_RUN_S / f->world->scenario->duration_s, 0.03, 1);
}

static void after_change(void *self, container *c, int64_t now_s) {
    flow *f = self;
    flow_container *x = &f->containers[c->index];
    if (!x->groups.container) make(f, x);
    if (grouping_is_worn(&x->groups)) {
        replicas_drop(x);
        grouping_rebuild(&x->groups);
    }
    bundling_resize(&x->bundles);
    x->gate.limit_ru_per_s = store_capacity(&c->store);
    x->resized = true;
    if (x->stepping) replicas_set_limits(x, now_s);
}

const resolution_ops FLOW_RESOLUTION = {start,        stop,          next_work_s, open_minute,
                                        close_minute, before_change, split,       after_change};
