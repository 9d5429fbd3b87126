#include "fit/fit.h"

#include "base/units.h"
#include "fit/cost_fit.h"
#include "fit/figure.h"
#include "fit/key_fit.h"
#include "fit/rate_fit.h"
#include "trace/cosmos_key.h"
#include <math.h>

enum { PIECES_MAX = 4000000, TENANT_PIECES_MAX = 4096 };

/* Below this no default capacity depends on the busiest minute. */
static const double SIZED_FROM_RU_PER_S = 280;

typedef struct {
    rate_fit rate;
    cost_fit keyless, cold; /* of requests with no key, and with one that is not hot */
    double requests, low_requests, in_second;
    double peak; /* RU/s of its busiest minute */
} tenant_fit;

typedef struct {
    const scenario *s;
    const trace *recorded;
    census census;
    tenant_keys *keys;
    tenant_fit *tenants;
} fitter;

static void find_busiest_minutes(fitter *f) {
    double demand = 0, peak = 0;
    int64_t start_s = -1, peak_s = -1;
    trace_minute_reader reader = {.from = f->recorded};
    for (const trace_minute *asked; (asked = trace_next_minute(&reader));) {
        if ((int64_t)asked->minute * MINUTE_S != start_s) demand = 0;
        start_s = (int64_t)asked->minute * MINUTE_S;
        double own = asked->ru / MIN(MINUTE_S, f->s->duration_s - (double)start_s);
        demand += own;
        tenant_fit *tenant = &f->tenants[asked->tenant];
        if (demand > peak) peak_s = start_s;
        if (own > tenant->peak) tenant->rate.kept_s[0] = start_s;
        peak = MAX(peak, demand);
        tenant->peak = MAX(tenant->peak, own);
    }
    double pieces = MIN((double)PIECES_MAX / (double)f->s->tenant_count, TENANT_PIECES_MAX);
    for (tenant_fit *t = f->tenants; t < f->tenants + f->s->tenant_count; t++) {
        t->rate.grain_s = (int64_t)ceil(f->s->duration_s / pieces);
        t->rate.kept_s[1] = peak >= SIZED_FROM_RU_PER_S && t->peak > peak / 100 ? peak_s : -1;
        if (t->peak < SIZED_FROM_RU_PER_S) t->rate.kept_s[0] = -1;
    }
}

static void index_hot_keys(const fitter *f, key_index *hot) {
    for (size_t tenant = 0; tenant < f->s->tenant_count; tenant++) {
        for (size_t i = 0; i < f->keys[tenant].hot_count; i++) {
            const key_count *key = &f->census.keys.at[f->census.starts[tenant] + i];
            index_add(hot, index_pair(tenant, key->position));
        }
    }
}

static void take_rows(fitter *f) {
    key_index hot = {0};
    index_hot_keys(f, &hot);
    g_autoptr(trace_cursor) cursor = trace_cursor_new(f->recorded, NULL);
    for (int64_t second; (second = trace_cursor_next_s(cursor)) != INT64_MAX;) {
        size_t count;
        const trace_row *rows = trace_cursor_take(cursor, &count);
        for (const trace_row *row = rows; row < rows + count; row++) {
            tenant_fit *t = &f->tenants[row->tenant];
            t->in_second += row->count;
            t->low_requests += row->priority == TRACE_LOW_PRIORITY ? row->count : 0;
            if (index_find(&hot, index_pair(row->tenant, row->position)) != SIZE_MAX) continue;
            cost_fit_add(row->position == NO_KEY ? &t->keyless : &t->cold, row->ru, row->count);
        }
        for (const trace_row *row = rows; row < rows + count; row++) {
            tenant_fit *t = &f->tenants[row->tenant];
            if (t->in_second > 0) rate_fit_add(&t->rate, second, t->in_second);
            t->requests += t->in_second;
            t->in_second = 0;
        }
    }
    index_free(&hot);
}

static cJSON *add_part(cJSON *mix, cost_class part, double requests) {
    cJSON *entry = cJSON_CreateObject();
    json_add_number(entry, "share", MAX(to_four_digits(part.requests / requests), 1e-12));
    json_add_number(entry, "ru", CLAMP(to_four_digits(part.ru / part.requests), 0.001, 1e9));
    cJSON_AddItemToArray(mix, entry);
    return entry;
}

static cJSON *key_as_setting(const char *key) {
    g_autoptr(cJSON) levels = cosmos_key_levels((cell){key, strlen(key)});
    if (!levels) return cJSON_CreateString(key);
    return cJSON_Duplicate(levels->child->next ? levels : levels->child, true);
}

/* What all the parts have alike is said once, for the tenant. */
static void lift_member(cJSON *mix, const char *name, cJSON *tenant) {
    const cJSON *first = json_get(mix->child, name);
    for (const cJSON *part = mix->child; part; part = part->next) {
        if (!cJSON_Compare(first, json_get(part, name), true)) return;
    }
    json_set(tenant, name, cJSON_Duplicate(first, true));
    for (cJSON *part = mix->child; part; part = part->next) {
        cJSON_DeleteItemFromObjectCaseSensitive(part, name);
    }
}

static void write_mix(fitter *f, size_t index, cJSON *tenant) {
    tenant_fit *t = &f->tenants[index];
    g_autoptr(cJSON) mix = cJSON_CreateArray();
    for (size_t i = 0; i < f->keys[index].hot_count; i++) {
        const key_count *key = &f->census.keys.at[f->census.starts[index] + i];
        json_set(add_part(mix, (cost_class){key->requests, key->ru}, t->requests), "key",
                 key_as_setting(trace_key_name(f->recorded, key->position)));
    }
    for (size_t i = 0, count = cost_fit_finish(&t->cold); i < count; i++) {
        cJSON *part = add_part(mix, t->cold.classes[i], t->requests);
        if (f->keys[index].keyspace)
            cJSON_AddStringToObject(part, "keyspace", f->keys[index].keyspace);
    }
    for (size_t i = 0, count = cost_fit_finish(&t->keyless); i < count; i++) {
        add_part(mix, t->keyless.classes[i], t->requests);
    }
    if (!mix->child) return;
    lift_member(mix, "ru", tenant);
    lift_member(mix, "keyspace", tenant);
    lift_member(mix, "key", tenant);
    if (mix->child->next) json_set(tenant, "mix", g_steal_pointer(&mix));
}

static void write_tenant(fitter *f, const tenant_spec *spec, size_t steps_max, cJSON *tenant) {
    /* A series leaves the last three to the tenant. */
    static const char *const REPLACED[] = {"scale",    "burstiness", "repeat", "ru",
                                           "keyspace", "key",        "mix"};
    for (size_t i = 0; i < G_N_ELEMENTS(REPLACED) - (spec->recorded ? 0 : 3); i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(tenant, REPLACED[i]);
    }
    tenant_fit *t = &f->tenants[spec->index];
    if (!spec->recorded) {
        t->rate.kept_s[1] = -1;
        rate_fit_add_steps(&t->rate, spec->rate, spec->scale, spec->burstiness);
    }
    if (t->low_requests > t->requests / 2 && !json_get(tenant, "tier")) {
        cJSON_AddStringToObject(tenant, "tier", "offline");
    }
    double repeat_s = spec->recorded ? NAN : spec->repeat_s;
    rate_fit_write(&t->rate, fmin(repeat_s, f->s->duration_s), steps_max, tenant);
    if (!isnan(repeat_s)) cJSON_AddStringToObject(tenant, "repeat", units_time(repeat_s).text);
    if (spec->recorded) {
        write_mix(f, spec->index, tenant);
    } else {
        json_add_number(tenant, "ru", CLAMP(to_four_digits(spec->ru), 0.001, 1e9));
    }
}

/* Values from the command line are bare text, which a file must spell as JSON. */
static void spell_out(cJSON *node) {
    for (cJSON *child = node->child; child; child = child->next) spell_out(child);
    if (!cJSON_IsRaw(node)) return;
    g_autoptr(cJSON) value = json_parse(node->valuestring, "", NULL);
    if (!value) node->type = cJSON_String;
}

/* Returns the member, which is a new object if there was none. */
static cJSON *move_member(cJSON *from, const char *name, cJSON *to) {
    cJSON *member = cJSON_DetachItemFromObjectCaseSensitive(from, name);
    cJSON_AddItemToObject(to, name, member ? member : (member = cJSON_CreateObject()));
    return member;
}

static bool write_tenants(fitter *f, fit_limits limits, cJSON *tenants, GError **error) {
    size_t declared = (size_t)cJSON_GetArraySize(tenants);
    cJSON *next = tenants->child;
    for (size_t i = 0; i < f->s->tenant_count; i++) {
        const tenant_spec *spec = f->s->tenants[i];
        cJSON *tenant = i < declared ? next : cJSON_AddObjectToObject(tenants, spec->name);
        next = tenant->next;
        if (spec->recorded && spec->rate.count) {
            return fail_input(error, "%s: tenants.%s: has both rows and a rate; fit them apart",
                              f->s->origin, spec->name);
        }
        if (spec->recorded || (spec->rate.count && !json_get(tenant, "rate"))) {
            write_tenant(f, spec, limits.rate_steps, tenant);
        }
    }
    return true;
}

cJSON *fit_scenario(const cJSON *document, const scenario *s, const trace *recorded,
                    fit_limits limits, GError **error) {
    g_autoptr(cJSON) given = cJSON_Duplicate(document, true);
    spell_out(given);
    cJSON_DeleteItemFromObjectCaseSensitive(given, "trace");
    cJSON_DeleteItemFromObjectCaseSensitive(given, "duration");
    g_autoptr(cJSON) out = cJSON_CreateObject();
    json_add_number(out, "version", FORMAT_VERSION);
    if (s->name) cJSON_AddStringToObject(out, "name", s->name);
    cJSON_AddStringToObject(out, "duration", units_time(s->duration_s).text);
    /* Under the seed that generated a trace, its bursts would come again on top of their own mark
     * on the busiest minutes. */
    json_add_number(out, "seed", fmod(s->seed + 1000, 0x1p53));
    cJSON *keyspaces = move_member(given, "keyspaces", out);
    cJSON *tenants = move_member(given, "tenants", out);
    json_merge(out, given);

    fitter f = {s, recorded, .tenants = g_new0(tenant_fit, s->tenant_count)};
    census_take(&f.census, recorded, s->tenant_count);
    f.keys = key_fit(&f.census, s, recorded, limits.hot_keys, keyspaces);
    find_busiest_minutes(&f);
    take_rows(&f);
    bool written = write_tenants(&f, limits, tenants, error);
    if (!keyspaces->child) cJSON_DeleteItemFromObjectCaseSensitive(out, "keyspaces");
    for (size_t i = 0; i < s->tenant_count; i++) vector_free(f.tenants[i].rate.pieces);
    census_clear(&f.census);
    g_free(f.keys);
    g_free(f.tenants);
    return written ? g_steal_pointer(&out) : NULL;
}
