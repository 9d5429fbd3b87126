/* Gives each stream a route in each region that it reaches, and each set of keys a source. */
#include "engine/world/feedback.h"

typedef struct {
    world *world;
    GHashTable *sources; /* their numbers from 1, by container and keys */
    job **jobs;          /* by tenant */

    /* Of the stay at hand; the arrays go by region, and are NULL where it has no use for them. */
    stay *stay;
    retry_budget *budgets;
    region_writes *writes;
} router;

static size_t source_for(const router *p, container *c, keys_spec keys) {
    const stay *s = p->stay;
    key_source made = source_new(keys, s->rules[0].tenant_keys ? s->tenant->name : NULL);
    char *id = g_strdup_printf("%zu %s", c->index, made.identity);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(p->sources, id));
    if (number) {
        source_clear(&made);
        g_free(id);
        return number - 1;
    }
    *vector_push(c->sources) = made;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's way to store a number */
    g_hash_table_insert(p->sources, id, GSIZE_TO_POINTER(c->sources.count));
    return c->sources.count - 1;
}

static client client_for(const router *p, const container *c, route_kind kind, int row) {
    const tenant_spec *tenant = p->stay->tenant;
    client sender = {c->routes.count, tenant->index, .rules = &p->stay->rules[row]};
    if (kind == ROUTE_REPLICATION) sender.rules = &p->stay->copy_rules;
    if (kind == ROUTE_REPLICATION || kind == ROUTE_JOB) return sender;
    sender.retries = (int)tenant->retries;
    sender.timeout_s = (int64_t)tenant->timeout_s;
    if (kind == ROUTE_PLAIN) sender.waits = &p->world->metrics->waits[tenant->index];
    if (p->budgets) sender.give_up_chance = &p->budgets[c->region].give_up_chance;
    if (tenant->backoff.on) {
        sender.backoff_s = tenant->backoff.first_s;
        sender.backoff_max_s = tenant->backoff.max_s;
        sender.jitter = tenant->backoff.jitter;
    }
    return sender;
}

static route_kind kind_of(feed_kind fed_by, const stream *from) {
    if (fed_by == FEED_JOB) return ROUTE_JOB;
    if (fed_by != FEED_CLIENTS) return ROUTE_REPLICATION;
    return from && from->fan_out != FAN_OUT_NONE ? ROUTE_PIECES : ROUTE_PLAIN;
}

static size_t add_route(const router *p, container *c, int row, const stream *from) {
    feed_kind fed_by = from ? p->world->traffic->feeds.at[from->feed].kind : FEED_CLIENTS;
    route r = {.stream = from, .kind = kind_of(fed_by, from), .container = c};
    r.client = client_for(p, c, r.kind, row);
    r.source = source_for(p, c, from ? from->keys : (keys_spec){0});
    r.share = from ? from->share : 0;
    r.ru = from ? from->ru : 0;
    route_state state = {0};
    if (fed_by == FEED_JOB || fed_by == FEED_JOB_COPIES) state.job = p->jobs[r.client.tenant];
    if (r.client.give_up_chance) state.budget = &p->budgets[c->region];
    if (p->writes && from && from->writes) state.writes = &p->writes[c->region];
    if (r.kind != ROUTE_PLAIN || state.budget || state.writes) {
        r.state = world_allocate(p->world, 1, sizeof state);
        *r.state = state;
    }
    if (r.kind == ROUTE_JOB || state.budget) *vector_push(c->steered) = r.client.id;
    *vector_push(c->routes) = r;
    return r.client.id;
}

/* A stream that comes back to a region takes its old route there. */
static void add_legs(const router *p, const stream *from) {
    const traffic *t = p->world->traffic;
    stay *s = p->stay;
    const container *home = s->container;
    g_assert(home);
    size_t first = s->legs.count;
    for (const epoch *when = t->epochs.at; when < t->epochs.at + t->epochs.count; when++) {
        size_t region = traffic_destination(t, from, when);
        container *c = region == NO_REGION ? NULL : world_region(p->world, home, region);
        if (s->legs.count > first && s->legs.at[s->legs.count - 1].container == c) {
            s->legs.at[s->legs.count - 1].to_s = when->to_s;
            continue;
        }
        size_t earlier = first;
        while (earlier < s->legs.count && s->legs.at[earlier].container != c) earlier++;
        leg next = {from, when->from_s, when->to_s, c, .tended = true};
        if (c) {
            next.route = earlier < s->legs.count ? s->legs.at[earlier].route
                                                 : add_route(p, c, TRACE_TENANT_PRIORITY, from);
            next.tended = leg_route(&next)->state != NULL;
        }
        *vector_push(s->legs) = next;
    }
}

static void start_stay(router *p, stay *s) {
    world *w = p->world;
    size_t regions = w->traffic->region_count;
    double ratio = s->tenant->retry_budget;
    p->stay = s;
    p->budgets = isnan(ratio) ? NULL : world_allocate(w, regions, sizeof *p->budgets);
    p->writes = regions > 1 ? world_allocate(w, regions, sizeof *p->writes) : NULL;
    writes *all = p->writes ? world_allocate(w, 1, sizeof *all) : NULL;
    for (size_t i = 0; i < regions; i++) {
        if (p->budgets) p->budgets[i] = (retry_budget){ratio, .give_up_chance = ratio == 0};
        if (p->writes) p->writes[i] = (region_writes){all, .served_share = 1};
    }
}

static void route_stay(router *p, stay *s) {
    world *w = p->world;
    const traffic *t = w->traffic;
    size_t tenant = s->tenant->index, first = t->starts[tenant].feed;
    size_t count = t->starts[tenant + 1].feed - first;
    start_stay(p, s);
    s->first_legs = world_allocate(w, count + 1, sizeof *s->first_legs);
    for (size_t i = 0; i < count; i++) {
        const feed *f = &t->feeds.at[first + i];
        if (f->kind == FEED_JOB && !p->jobs[tenant]) p->jobs[tenant] = job_new(w, first + i);
        for (size_t j = 0; j < f->stream_count; j++)
            add_legs(p, &t->streams.at[f->first_stream + j]);
        s->first_legs[i + 1] = s->legs.count;
    }
    s->first_recorded_route = s->container->routes.count;
    for (int row = 0; s->tenant->recorded && row < TRACE_PRIORITIES; row++) {
        add_route(p, s->container, row, NULL);
    }
}

void world_add_routes(world *w) {
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    router p = {w, sources, .jobs = g_new0(job *, w->scenario->tenant_count)};
    for (size_t i = 0; i < w->stays.count; i++) route_stay(&p, w->stays.at[i]);
    g_free(p.jobs);
}

static void place_keys(world *w, container *c) {
    source_use *uses = g_new0(source_use, c->sources.count);
    for (route *r = c->routes.at; r && r < c->routes.at + c->routes.count; r++) {
        if (!r->stream) continue;
        if (r->kind == ROUTE_PIECES && r->stream->fan_out != FAN_OUT_PREFIX) fan_out_size(r);
        const feed *f = &w->traffic->feeds.at[r->stream->feed];
        source_use_add(&uses[r->source], &r->client, feed_rate_max(f) * r->share, f->burstiness,
                       r->ru);
    }
    source_setting around = {.limit_ru_per_s = store_limit(&c->store),
                             .partitions = (double)c->store.live_count,
                             .sources = c->sources.at,
                             .source_count = c->sources.count,
                             .cache = w->traffic->placed_keys};
    for (size_t i = 0; i < c->sources.count; i++)
        source_place(&c->sources.at[i], &uses[i], &around);
    g_free(uses);
}

void world_place_keys(world *w, container *c) {
    world_mirror(c);
    for (; c; c = c->next_region) place_keys(w, c);
}
