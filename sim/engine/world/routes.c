/* Gives each stream of a container a route, and each set of keys a source. */
#include "engine/world/world.h"

static size_t source_for(container *c, GHashTable *known, const stay *s, keys_spec keys) {
    const char *name = keys.keyspace ? keys.keyspace->name : keys.key;
    bool prefixed = name && s->rules[TRACE_TENANT_PRIORITY].tenant_keys;
    char *text = g_strconcat(prefixed ? s->tenant->name : "", prefixed ? "/" : "", name ? name : "",
                             keys.keyspace ? "-" : "", NULL);
    char *id = g_strconcat(keys.keyspace ? "space " : name ? "key " : "none", text, NULL);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(known, id));
    if (number) {
        g_free(text);
        g_free(id);
        return number - 1;
    }
    *vector_push(c->sources) = source_new(keys, text);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's way to store a number */
    g_hash_table_insert(known, id, GSIZE_TO_POINTER(c->sources.count));
    return c->sources.count - 1;
}

static void add_route(world *w, const stay *s, int row, const stream *from, size_t source) {
    container *c = s->container;
    client sender = {.id = c->routes.count,
                     .tenant = s->tenant->index,
                     .rules = &s->rules[row],
                     .retries = (int)s->tenant->retries,
                     .timeout_s = (int64_t)s->tenant->timeout_s,
                     .waits = &w->metrics->waits[s->tenant->index]};
    *vector_push(c->routes) =
        (route){sender, from, source, .share = from ? from->share : 0, .ru = from ? from->ru : 0};
}

static void add_routes(world *w, container *c) {
    const traffic *t = w->traffic;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < c->stays.count; i++) {
        stay *s = c->stays.at[i];
        s->first_route = c->routes.count;
        s->first_stream = t->first_streams[s->tenant->index];
        for (size_t j = s->first_stream; j < t->first_streams[s->tenant->index + 1]; j++) {
            const stream *from = &t->streams.at[j];
            add_route(w, s, TRACE_TENANT_PRIORITY, from, source_for(c, known, s, from->keys));
        }
        s->first_recorded_route = c->routes.count;
        for (int row = 0; s->tenant->recorded && row < TRACE_PRIORITIES; row++) {
            add_route(w, s, row, NULL, source_for(c, known, s, (keys_spec){0}));
        }
    }
}

void world_add_routes(world *w) {
    for (size_t i = 0; i < w->containers.count; i++) add_routes(w, w->containers.at[i]);
}

void world_place_keys(world *w, container *c) {
    source_use *uses = g_new0(source_use, c->sources.count);
    for (size_t i = 0; i < c->routes.count; i++) {
        const route *r = &c->routes.at[i];
        if (!r->stream) continue;
        const feed *f = &w->traffic->feeds.at[r->stream->feed];
        source_use_add(&uses[r->source], &r->client, feed_rate_max(f) * r->stream->share,
                       f->burstiness, r->stream->ru);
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
