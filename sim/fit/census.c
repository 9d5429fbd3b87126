#include "fit/census.h"

#include <gsl/gsl_statistics_double.h>

enum { KEYS_MAX = 1 << 20, KEPT_OF_EACH_KIND = KEYS_MAX / 4 };

static double share_of(const census *c, const key_count *key) {
    return key->ru > 0 ? key->ru / c->ru[key->tenant] : 0;
}

static size_t count_sample(const census *c) {
    size_t count = 0;
    for (size_t i = 0; i < c->keys.count; i++) count += census_weight(c, &c->keys.at[i]) > 0;
    return count;
}

/* The share of its tenant's RU that a key must pass to be among the heaviest. */
static double heavy_share(const census *c) {
    double *shares = g_new(double, c->keys.count);
    for (size_t i = 0; i < c->keys.count; i++) shares[i] = share_of(c, &c->keys.at[i]);
    double share =
        gsl_stats_select(shares, 1, c->keys.count, c->keys.count - 1 - KEPT_OF_EACH_KIND);
    g_free(shares);
    return share;
}

static void thin_out(census *c) {
    while (count_sample(c) > KEPT_OF_EACH_KIND) c->sample_bits++;
    double heavy = heavy_share(c);
    index_clear(&c->index);
    for (size_t i = 0; i < c->keys.count; i++) {
        key_count key = c->keys.at[i];
        if (share_of(c, &key) <= heavy && census_weight(c, &key) == 0) continue;
        c->keys.at[index_add(&c->index, index_pair(key.tenant, key.position))] = key;
    }
    c->keys.count = c->index.count;
}

static void add_row(census *c, const trace_row *row) {
    if (c->keys.count == KEYS_MAX) thin_out(c);
    size_t number = index_add(&c->index, index_pair(row->tenant, row->position));
    if (number == c->keys.count)
        *vector_push(c->keys) = (key_count){row->position, .tenant = row->tenant};
    c->keys.at[number].requests += row->count;
    c->keys.at[number].ru += row->ru * row->count;
    c->requests[row->tenant] += row->count;
    c->ru[row->tenant] += row->ru * row->count;
}

static int by_tenant_and_load(const void *left, const void *right) {
    const key_count *a = left, *b = right;
    if (a->tenant != b->tenant) return COMPARE(a->tenant, b->tenant);
    return a->ru != b->ru ? COMPARE(b->ru, a->ru) : COMPARE(a->position, b->position);
}

void census_take(census *c, const trace *recorded, size_t tenant_count) {
    *c = (census){.starts = g_new0(size_t, tenant_count + 1),
                  .requests = g_new0(double, tenant_count),
                  .ru = g_new0(double, tenant_count)};
    g_autoptr(trace_cursor) cursor = trace_cursor_new(recorded, NULL);
    for (size_t count; trace_cursor_next_s(cursor) != INT64_MAX;) {
        const trace_row *rows = trace_cursor_take(cursor, &count);
        for (size_t i = 0; i < count; i++) {
            if (rows[i].position != NO_KEY) add_row(c, &rows[i]);
        }
    }
    index_free(&c->index);
    vector_sort(c->keys, by_tenant_and_load);
    for (size_t i = 0; i < c->keys.count; i++) c->starts[c->keys.at[i].tenant + 1]++;
    for (size_t i = 0; i < tenant_count; i++) c->starts[i + 1] += c->starts[i];
}

void census_clear(census *c) {
    vector_free(c->keys);
    g_free(c->starts);
    g_free(c->requests);
    g_free(c->ru);
}
