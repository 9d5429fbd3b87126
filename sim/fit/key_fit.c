#include "fit/key_fit.h"

#include "fit/name_fit.h"
#include <math.h>

/* A key is hot with this share of its tenant's RU, once enough requests show it. */
static const double HOT_SHARE = 0.002, HOT_REQUESTS = 20, PLAINLY_HOT_SHARE = 0.05;
static const double SHARED_FROM = 0.25;

/* Unevenness is the root of the keys' summed squared shares of all requests. */
static const double NOTABLE_UNEVENNESS = 0.003, NAMES_PER_UNEVENNESS = 2e5, NAMES_MAX = 1e4;

/* Past this many, a key is named only if it is hot for the whole trace and not just its tenant. */
enum { OWN_HOT_KEYS_MAX = 32 };
enum { RANKS_CHECKED = 12 };

typedef struct {
    const char *name;
    zipf_shape shape;
    double meeting;
} fitted_space;

typedef struct {
    const census *census;
    const trace *recorded;
    cJSON *keyspaces;
    GHashTable *by_name; /* of fitted_space, or NULL for one of the scenario's own */
    GPtrArray *spaces;
    double requests, ru; /* of all tenants, with a key */

    /* The first keyspace that was fitted to each sampled key. */
    key_index claimed;
    VECTOR(guint) claimants;
} key_fitter;

static key_statistics statistics_of(const census *c, key_range keys) {
    key_statistics seen = {.requests = keys.requests};
    for (const key_count *key = keys.first; key < keys.end; key++) {
        seen.keys += census_weight(c, key);
        seen.meeting += key->requests * (key->requests - 1);
    }
    seen.keys = CLAMP(seen.keys, (double)(keys.end - keys.first), keys.requests);
    seen.meeting /= MAX(keys.requests * (keys.requests - 1), 1);
    return seen;
}

static const fitted_space *add_space(key_fitter *f, const char *name, zipf_shape shape,
                                     double meeting) {
    cJSON *entry = cJSON_AddObjectToObject(f->keyspaces, name);
    json_add_number(entry, "keys", shape.keys);
    if (shape.zipf > 0) json_add_number(entry, "zipf", shape.zipf);
    fitted_space *space = g_new(fitted_space, 1);
    *space = (fitted_space){entry->string, shape, meeting};
    g_ptr_array_add(f->spaces, space);
    g_hash_table_insert(f->by_name, entry->string, space);
    return space;
}

/* The r of STEM-r, or 0. */
static double rank_in(const char *key, const char *stem) {
    guint64 rank = 0;
    const char *digits = g_str_has_prefix(key, stem) ? key + strlen(stem) : "";
    if (digits[0] != '-' || digits[1] == '0') return 0;
    g_ascii_string_to_unsigned(digits + 1, 10, 1, UINT64_C(1) << 40, &rank, NULL);
    return (double)rank;
}

static bool follows_ranks(const key_fitter *f, key_range keys, const char *stem, zipf_shape shape) {
    for (const key_count *key = keys.first; key < MIN(keys.end, keys.first + RANKS_CHECKED);
         key++) {
        double rank = rank_in(trace_key_name(f->recorded, key->position), stem);
        double expected = rank > 0 ? keys.requests * zipf_share(shape, rank) : 0;
        if (expected == 0 ||
            fabs(key->requests - expected) > 0.05 * expected + 5 * sqrt(expected) + 5) {
            return false;
        }
    }
    return true;
}

/* Keys that are already called STEM-r by rank need no list of hot ones. */
static const char *find_ranked_space(key_fitter *f, key_range keys) {
    const char *top = trace_key_name(f->recorded, keys.first->position), *dash = strrchr(top, '-');
    g_autofree char *stem = dash ? g_strndup(top, (size_t)(dash - top)) : NULL;
    if (!stem || !*stem || rank_in(top, stem) == 0 || keys.end - keys.first < RANKS_CHECKED) {
        return NULL;
    }
    gpointer known;
    if (g_hash_table_lookup_extended(f->by_name, stem, NULL, &known)) {
        const fitted_space *space = known;
        return space && follows_ranks(f, keys, stem, space->shape) ? space->name : NULL;
    }
    zipf_shape shape = zipf_fit(statistics_of(f->census, keys));
    return follows_ranks(f, keys, stem, shape) ? add_space(f, stem, shape, NAN)->name : NULL;
}

/* An earlier keyspace that has many of these keys, and about their skew. */
static const char *find_shared_space(const key_fitter *f, key_range keys, double meeting) {
    guint leader = 0;
    double lead = 0, all = 0, shared = 0;
    for (int pass = 0; pass < 2; pass++) { /* a majority vote, and then its count */
        for (const key_count *key = keys.first; key < keys.end; key++) {
            double requests = census_weight(f->census, key) * key->requests;
            size_t claim = index_find(&f->claimed, key->position);
            all += pass ? requests : 0;
            if (claim >= f->claimants.count) continue;
            bool agrees = f->claimants.at[claim] == leader;
            shared += pass && agrees ? requests : 0;
            if (pass || (lead += agrees ? requests : -requests) >= 0) continue;
            leader = f->claimants.at[claim];
            lead = -lead;
        }
    }
    if (shared == 0 || shared < SHARED_FROM * all) return NULL;
    const fitted_space *space = f->spaces->pdata[leader];
    return meeting <= 2 * space->meeting && space->meeting <= 2 * meeting ? space->name : NULL;
}

/* None where the keys are hit too rarely to show an unevenness that is more than chance. */
static int names_to_try(const key_fitter *f, key_statistics seen) {
    double unevenness = seen.requests * sqrt(seen.meeting) / f->requests;
    if (seen.requests * seen.meeting <= 1 || unevenness < NOTABLE_UNEVENNESS) return 1;
    return (int)MIN(NAMES_MAX, NAMES_PER_UNEVENNESS * unevenness);
}

static const char *fit_rest(key_fitter *f, key_range keys, const char *tenant) {
    key_statistics seen = statistics_of(f->census, keys);
    const char *shared = find_shared_space(f, keys, seen.meeting);
    if (shared) return shared;
    for (const key_count *key = keys.first; key < keys.end; key++) {
        if (census_weight(f->census, key) > 0 &&
            index_add(&f->claimed, key->position) == f->claimants.count) {
            *vector_push(f->claimants) = f->spaces->len;
        }
    }
    g_autoptr(GString) name = g_string_new(tenant);
    do {
        g_string_append(name, "_keys");
    } while (g_hash_table_contains(f->by_name, name->str));
    zipf_shape shape = zipf_fit(seen);
    g_autofree char *placed = name_fit(name->str, names_to_try(f, seen), shape, keys);
    bool is_free = !g_hash_table_contains(f->by_name, placed);
    return add_space(f, is_free ? placed : name->str, shape, seen.meeting)->name;
}

static tenant_keys fit_tenant(key_fitter *f, const tenant_spec *tenant, size_t hot_max) {
    const census *c = f->census;
    size_t index = tenant->index;
    if (c->starts[index] == c->starts[index + 1]) return (tenant_keys){0};
    key_range keys = {c->keys.at + c->starts[index], c->keys.at + c->starts[index + 1],
                      c->requests[index]};
    tenant_keys out = {.keyspace = find_ranked_space(f, keys)};
    for (; !out.keyspace && keys.first < keys.end && out.hot_count < hot_max; out.hot_count++) {
        double least = keys.first->requests >= HOT_REQUESTS ? HOT_SHARE : PLAINLY_HOT_SHARE;
        if (keys.first->ru < least * (out.hot_count < OWN_HOT_KEYS_MAX ? c->ru[index] : f->ru))
            break;
        keys.requests -= keys.first++->requests;
    }
    if (!out.keyspace && keys.first < keys.end) out.keyspace = fit_rest(f, keys, tenant->name);
    return out;
}

static int by_requests(gconstpointer a, gconstpointer b, gpointer requests) {
    const double *of = requests;
    return COMPARE(of[(*(tenant_spec *const *)b)->index], of[(*(tenant_spec *const *)a)->index]);
}

/* The busiest tenants go first, since they show a shared keyspace best. */
tenant_keys *key_fit(const census *c, const scenario *s, const trace *recorded, size_t hot_max,
                     cJSON *keyspaces) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) spaces = g_ptr_array_new_with_free_func(g_free);
    for (cJSON *own = keyspaces->child; own; own = own->next) {
        g_hash_table_insert(by_name, own->string, NULL);
    }
    key_fitter f = {c, recorded, keyspaces, by_name, .spaces = spaces};
    for (size_t i = 0; i < s->tenant_count; i++) {
        f.requests += c->requests[i];
        f.ru += c->ru[i];
    }
    g_autofree tenant_spec **order = g_memdup2(s->tenants, s->tenant_count * sizeof *order);
    g_qsort_with_data(order, (gint)s->tenant_count, sizeof *order, by_requests, c->requests);
    tenant_keys *all = g_new0(tenant_keys, s->tenant_count);
    for (size_t i = 0; i < s->tenant_count; i++) {
        all[order[i]->index] = fit_tenant(&f, order[i], hot_max);
    }
    index_free(&f.claimed);
    vector_free(f.claimants);
    return all;
}
