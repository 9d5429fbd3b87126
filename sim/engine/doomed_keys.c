#include "engine/doomed_keys.h"

#include "engine/overflow.h"
#include <stdlib.h>

enum { TOLD_MAX = 5 };

typedef struct {
    uint64_t position;
    size_t tenant; /* of a recorded key */
    double ru_per_s, time_s;
} key_peak;

typedef struct {
    key_index index;
    VECTOR(key_peak) keys;
} key_table;

static key_peak *entry_of(key_table *table, size_t tenant, uint64_t position) {
    size_t number = index_add(&table->index, index_pair(tenant, position));
    if (number == table->keys.count) *vector_push(table->keys) = (key_peak){position, tenant, 0, 0};
    return &table->keys.at[number];
}

static int by_demand(const void *left, const void *right) {
    const key_peak *a = left, *b = right;
    if (a->ru_per_s != b->ru_per_s) return COMPARE(b->ru_per_s, a->ru_per_s);
    return a->position != b->position ? COMPARE(a->position, b->position)
                                      : COMPARE(a->tenant, b->tenant);
}

static void table_clear(key_table *table) {
    index_free(&table->index);
    vector_free(table->keys);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(key_table, table_clear)

static char *tell(const char *place, const char *name, const char *key, const key_peak *peak,
                  double most_ru_per_s) {
    return g_strdup_printf("%s %s: key \"%s\" wants %s RU/s at %s, and one key can get at most %s",
                           place, name, key ? key : "?", units_count(peak->ru_per_s).text,
                           units_time(peak->time_s).text, units_count(most_ru_per_s).text);
}

/* ---- Synthetic traffic */

/* What one feed asks of a key for each of its requests, while its tenant is in the container. */
typedef struct {
    const feed *feed;
    const stay *stay;
    double ru;
} sender;

static const feed *feed_of(const world *w, const route *r) {
    return &w->traffic->feeds.at[r->stream->feed];
}

/* An upper bound for each named key, as if all its senders peaked together. */
static void bound_keys(const world *w, const container *c, key_table *bounds) {
    double *ru_per_s = g_new0(double, c->sources.count);
    for (size_t i = 0; i < c->routes.count; i++) {
        const route *r = &c->routes.at[i];
        if (r->stream) ru_per_s[r->source] += feed_rate_max(feed_of(w, r)) * r->share * r->ru;
    }
    for (size_t i = 0; i < c->sources.count; i++) {
        const key_source *keys = &c->sources.at[i];
        for (size_t j = 0; j < keys->named.count; j++) {
            const named_key *key = &keys->named.at[j];
            entry_of(bounds, 0, key->position)->ru_per_s += ru_per_s[i] * key->share;
        }
    }
    g_free(ru_per_s);
    vector_sort(bounds->keys, by_demand);
}

static key_peak true_peak(const world *w, const container *c, const stay *const *stays,
                          uint64_t position) {
    VECTOR(sender) senders = {0};
    for (size_t i = 0; i < c->routes.count; i++) {
        const route *r = &c->routes.at[i];
        source_part part = source_within(&c->sources.at[r->source], position, position + 1);
        if (!r->stream || part.named_count == 0) continue;
        *vector_push(senders) =
            (sender){feed_of(w, r), stays[r->client.tenant], r->share * r->ru * part.named->share};
    }
    key_peak peak = {.position = position};
    double duration_s = w->scenario->duration_s;
    for (int64_t minute = 0; (double)minute * MINUTE_S < duration_s; minute++) {
        double from_s = (double)minute * MINUTE_S, ru = 0;
        span when = span_between(from_s, MIN(from_s + MINUTE_S, duration_s));
        for (size_t i = 0; i < senders.count; i++) {
            const sender *s = &senders.at[i];
            if (s->stay->from_s <= from_s && from_s < s->stay->to_s) {
                ru += feed_requests(s->feed, &when) * s->ru;
            }
        }
        double ru_per_s = ru / metrics_minute_s(w->metrics);
        if (ru_per_s > peak.ru_per_s * (1 + 1e-9)) peak = (key_peak){position, 0, ru_per_s, from_s};
    }
    vector_free(senders);
    return peak;
}

static double most_for_a_key(const container *c) {
    double limit = fmin(c->store.fixed_limit_ru_per_s, TS_PARTITION_MAX_RU_PER_S);
    return fmin(limit, tightest_rate_ru_per_s(c->stays.at[0]->rules, TS_PER_KEY, limit));
}

static void search_container(const world *w, const container *c, const stay **stays,
                             GPtrArray *texts) {
    const container *first = c->first_region;
    double most = most_for_a_key(first);
    for (size_t i = 0; i < first->stays.count; i++) {
        stays[first->stays.at[i]->tenant->index] = first->stays.at[i];
    }
    g_auto(key_table) bounds = {0};
    bound_keys(w, c, &bounds);
    for (size_t i = 0, told = 0; i < bounds.keys.count && bounds.keys.at[i].ru_per_s > most; i++) {
        key_peak peak = true_peak(w, c, stays, bounds.keys.at[i].position);
        if (peak.ru_per_s <= most * (1 + 1e-9)) continue;
        if (told++ == TOLD_MAX) {
            g_ptr_array_add(texts, g_strdup_printf("container %s: so do more keys", c->name));
            return;
        }
        g_autofree char *key = w->metrics->key_text(w, c->index, peak.position);
        g_ptr_array_add(texts, tell("container", c->name, key, &peak, most));
    }
}

void doomed_keys_in_world(const world *w, GPtrArray *texts) {
    const stay **stays = g_new0(const stay *, w->scenario->tenant_count);
    for (size_t i = 0; i < w->containers.count; i++) {
        search_container(w, w->containers.at[i], stays, texts);
    }
    g_free(stays);
}

/* ---- Recorded traffic */

static void close_minute(key_table *minute, key_table *doomed) {
    for (size_t i = 0; i < minute->keys.count; i++) {
        const key_peak *key = &minute->keys.at[i];
        if (key->ru_per_s <= TS_PARTITION_MAX_RU_PER_S * (1 + 1e-9)) continue;
        key_peak *peak = entry_of(doomed, key->tenant, key->position);
        if (key->ru_per_s > peak->ru_per_s) *peak = *key;
    }
    minute->keys.count = 0;
    index_clear(&minute->index);
}

void doomed_keys_in_trace(const traffic *t, GPtrArray *texts) {
    const scenario *s = t->scenario;
    bool *tenant_keys = g_new0(bool, s->tenant_count);
    g_autoptr(trace_cursor) cursor = trace_cursor_new(t->trace, tenant_keys);
    g_auto(key_table) minute = {0};
    g_auto(key_table) doomed = {0};
    for (int64_t now_s; (double)(now_s = trace_cursor_next_s(cursor)) < s->duration_s;) {
        size_t count;
        const trace_row *rows = trace_cursor_take(cursor, &count);
        for (const trace_row *row = rows; row < rows + count; row++) {
            if (row->position == NO_KEY) continue;
            key_peak *key = entry_of(&minute, row->tenant, row->position);
            key->ru_per_s += row->ru * row->count / MIN(MINUTE_S, s->duration_s);
            key->time_s = (double)(now_s - now_s % MINUTE_S);
        }
        if (trace_cursor_next_s(cursor) / MINUTE_S > now_s / MINUTE_S)
            close_minute(&minute, &doomed);
    }
    close_minute(&minute, &doomed);
    vector_sort(doomed.keys, by_demand);
    for (size_t i = 0; i < MIN(doomed.keys.count, TOLD_MAX); i++) {
        const key_peak *peak = &doomed.keys.at[i];
        g_ptr_array_add(texts, tell("tenant", s->tenants[peak->tenant]->name,
                                    trace_key_name(t->trace, peak->position), peak,
                                    TS_PARTITION_MAX_RU_PER_S));
    }
    if (doomed.keys.count > TOLD_MAX) g_ptr_array_add(texts, g_strdup("so do more recorded keys"));
    g_free(tenant_keys);
}
