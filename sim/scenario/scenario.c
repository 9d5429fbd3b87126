#include "scenario/scenario.h"

#include "base/nearest.h"
#include "base/units.h"
#include <math.h>

enum { STREAMS_MAX = 2000000 };

const char *const RESOLUTION_NAMES[] = {"exact", "flow", "auto", NULL};

const ts_setting SCENARIO_SETTINGS[] = {
    {"$schema", TS_TEXT, offsetof(scenario, schema),
     .help = "the path of the JSON Schema, for editors"},
    {"version", TS_INTEGER, offsetof(scenario, version), "1", .help = "format version", .min = 1,
     .max = FORMAT_VERSION},
    {"name", TS_TEXT, offsetof(scenario, name), .help = "a label for tables and graphs"},
    {"description", TS_TEXT, offsetof(scenario, description), .help = "free text"},
    {"duration", TS_TIME, offsetof(scenario, duration_s),
     .help = "simulated time, rounded up to a second; by default the trace's span", .min = 1,
     .max = TS_DURATION_MAX_S},
    {"seed", TS_INTEGER, offsetof(scenario, seed), "1", .help = "seed of every random draw",
     .max = 0x1p53 - 1},
    {"resolution", TS_CHOICE, offsetof(scenario, resolution), "\"auto\"",
     .help = "`auto` is exact where that is cheap, and flow elsewhere",
     .choices = RESOLUTION_NAMES},
    {"keyspaces", TS_MAP, offsetof(scenario, keyspaces), "{}",
     .help = "sets of keys that tenants can share", .max = TENANTS_MAX, .rows = KEYSPACE_SETTINGS,
     .item_size = sizeof(keyspace_spec)},
    {"regions", TS_MAP, offsetof(scenario, regions), "{}",
     .help = "the account's regions, each with the full throughput and data; the first takes the "
             "writes",
     .max = REGIONS_MAX, .rows = REGION_SETTINGS, .item_size = sizeof(region_spec)},
    {"multi_write", TS_BOOL, offsetof(scenario, multi_write), "false",
     .help = "every region takes its own clients' writes"},
    {"write_failover", TS_TIME, offsetof(scenario, write_failover_s), "\"1h\"",
     .help = "how long writes fail once the one write region is lost, rounded up to a minute",
     .max = TS_DURATION_MAX_S, .assumed = true},
    {"consistency", TS_CHOICE, offsetof(scenario, consistency), "\"session\"",
     .help = "the account's level; the first two double the default charge of a read or query",
     .choices = CONSISTENCY_NAMES},
    {"trace", TS_OPTIONAL, offsetof(scenario, trace), .help = "recorded traffic",
     .rows = TRACE_SETTINGS},
    {"tenants", TS_MAP, offsetof(scenario, declared_tenants), "{}",
     .help = "the use cases; those of a trace need not be declared", .max = TENANTS_MAX,
     .rows = TENANT_SETTINGS, .item_size = sizeof(tenant_spec)},
    {"sev", TS_GROUP, offsetof(scenario, sev), .help = "the rule that judges every model",
     .rows = SEV_SETTINGS},
    {"prices", TS_GROUP, offsetof(scenario, prices), .help = "what the bill is worked out from",
     .rows = PRICE_SETTINGS},
    {"people", TS_OWN_READER, offsetof(scenario, declared_people),
     .help = "the people who work under every model: `launch_planning` and `on_call`"},
    {"models", TS_OWN_READER, offsetof(scenario, declared_models),
     .help = "named models to compare; by default all the presets"},
    {"expect", TS_MAP, offsetof(scenario, expect), "{}",
     .help = "bounds on the result, by path, that `check` judges", .rows = EXPECT_SETTINGS,
     .item_size = sizeof(expect_spec)},
    {0}};

static void list_tenant(scenario *s, tenant_spec *tenant) {
    tenant->index = s->tenant_list->len;
    g_ptr_array_add(s->tenant_list, tenant);
    g_hash_table_insert(s->tenant_by_name, (char *)tenant->name, tenant);
    s->tenants = (tenant_spec **)s->tenant_list->pdata;
    s->tenant_count = s->tenant_list->len;
}

static bool finish_tenant(const scenario *s, settings_reader *reader, tenant_spec *tenant) {
    return tenant_spec_finish(reader, tenant,
                              &(tenant_context){s->keyspaces, s->regions, s->consistency});
}

static bool read_parts(scenario *s, settings_reader *reader, const cJSON *document) {
    if (!settings_read(reader, document, &(settings_part){SCENARIO_SETTINGS, s}, 1, s->resolved)) {
        return false;
    }
    if (!region_specs_finish(reader, s->regions)) return false;
    tenant_spec *declared = s->declared_tenants.items;
    for (size_t i = 0; i < s->declared_tenants.count; i++) {
        list_tenant(s, &declared[i]);
        if (!finish_tenant(s, reader, &declared[i])) return false;
    }
    if (!s->trace.on && (s->tenant_count == 0 || isnan(s->duration_s))) {
        settings_enter(reader, s->tenant_count == 0 ? "tenants" : "duration");
        return settings_fail(reader, "is missing, and there is no trace to take it from");
    }
    s->duration_s = ceil(s->duration_s);
    model_sources from = {g_steal_pointer(&s->declared_models),
                          g_steal_pointer(&s->declared_people), s->folder, s->catalog};
    s->models = model_specs_read_all(reader, &from, s->resolved, &s->model_count);
    return s->models && expect_specs_check(reader, s->expect);
}

scenario *scenario_read(const cJSON *document, const char *origin, const char *folder,
                        const ts_catalog *catalog, GError **error) {
    scenario *s = g_new0(scenario, 1);
    s->catalog = catalog;
    s->resolved = cJSON_CreateObject();
    s->owned = g_ptr_array_new_with_free_func(g_free);
    s->tenant_list = g_ptr_array_new();
    s->tenant_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) path = g_string_new(NULL);
    settings_reader reader = {origin, path, s->owned, error};
    s->origin = settings_keep_text(&reader, origin);
    s->folder = settings_keep_text(&reader, folder);
    if (read_parts(s, &reader, document)) return s;
    scenario_free(s);
    return NULL;
}

void scenario_free(scenario *s) {
    cJSON_Delete(s->resolved);
    g_hash_table_unref(s->tenant_by_name);
    g_ptr_array_unref(s->tenant_list);
    g_ptr_array_unref(s->owned);
    g_free(s);
}

bool scenario_keep_models(scenario *s, const char *const *names, GError **error) {
    cJSON *resolved = json_get(s->resolved, "models");
    for (const char *const *name = names; *name; name++) {
        if (json_get(resolved, *name)) continue;
        nearest best = {.word = *name};
        for (size_t i = 0; i < s->model_count; i++) nearest_offer(&best, s->models[i].name);
        return fail_input(error, "%s: models: none is called \"%s\"; the nearest is \"%s\"",
                          s->origin, *name, best.name);
    }
    expect_specs_keep_models(&s->expect, json_get(s->resolved, "expect"), resolved, names);
    size_t kept = 0;
    for (size_t i = 0; i < s->model_count; i++) {
        if (g_strv_contains(names, s->models[i].name)) {
            s->models[kept++] = s->models[i];
        } else {
            cJSON_DeleteItemFromObjectCaseSensitive(resolved, s->models[i].name);
        }
    }
    s->model_count = kept;
    return true;
}

tenant_spec *scenario_find_tenant(const scenario *s, const char *name) {
    return g_hash_table_lookup(s->tenant_by_name, name);
}

char *scenario_explain_no_tenant(const scenario *s, const char *name) {
    nearest best = {.word = name};
    for (size_t i = 0; i < s->tenant_count; i++) nearest_offer(&best, s->tenants[i]->name);
    return g_strdup_printf("no tenant is called \"%s\"; the nearest is \"%s\"", name, best.name);
}

tenant_spec *scenario_require_tenant(const scenario *s, const char *name, const char *path,
                                     GError **error) {
    tenant_spec *tenant = scenario_find_tenant(s, name);
    if (tenant) return tenant;
    g_autofree char *cause = scenario_explain_no_tenant(s, name);
    error_set(error, EXIT_BAD_INPUT, "%s: %s: %s", s->origin, path, cause);
    return NULL;
}

tenant_spec *scenario_add_tenant(scenario *s, const char *name, GError **error) {
    tenant_spec *tenant = scenario_find_tenant(s, name);
    if (tenant) return tenant;
    g_autoptr(GString) path = g_string_new(NULL);
    settings_reader reader = {s->origin, path, s->owned, error};
    if (s->tenant_count >= TENANTS_MAX) {
        settings_set_error(&reader, "tenants: there are more than the limit of %d", TENANTS_MAX);
        return NULL;
    }
    tenant = settings_allocate(&reader, 1, sizeof *tenant);
    tenant->name = settings_keep_text(&reader, name);
    g_autoptr(cJSON) defaults = cJSON_CreateObject();
    if (!settings_read(&reader, NULL, &(settings_part){TENANT_SETTINGS, tenant}, 1, defaults) ||
        !finish_tenant(s, &reader, tenant)) {
        return NULL;
    }
    list_tenant(s, tenant);
    return tenant;
}

void scenario_set_duration(scenario *s, double duration_s) {
    s->duration_s = duration_s;
    json_set(s->resolved, "duration", cJSON_CreateNumber(duration_s));
}

const char *scenario_region_lost(const scenario *s, double time_s) {
    const region_spec *regions = s->regions.items;
    for (size_t i = 0; i < s->regions.count; i++) {
        if (region_is_down(&regions[i], time_s)) return regions[i].name;
    }
    return NULL;
}

/* A trace does not say where its rows came from, or which are writes. */
static bool check_recorded_region(const scenario *s, const tenant_spec *tenant, GError **error) {
    const region_spec *first = s->regions.items;
    if (!tenant->recorded || !s->regions.count || !first->down.count) return true;
    return fail_input(error,
                      "%s: regions.%s.down: a trace's rows all go to the first region and cannot "
                      "fail over; `fit` the trace, and add the regions to that scenario",
                      s->origin, first->name);
}

static bool check_dependencies(const scenario *s, const tenant_spec *tenant, GError **error) {
    const char *const *names = tenant->depends_on.items;
    for (size_t i = 0; i < tenant->depends_on.count; i++) {
        g_autofree char *path = g_strdup_printf("tenants.%s.depends_on", tenant->name);
        if (!scenario_require_tenant(s, names[i], path, error)) return false;
    }
    return true;
}

static bool check_size(const scenario *s, GError **error) {
    double streams = 0;
    for (size_t i = 0; i < s->tenant_count; i++) {
        streams +=
            tenant_spec_streams(s->tenants[i], s->duration_s) * (double)MAX(s->regions.count, 1);
    }
    return streams <= STREAMS_MAX ||
           fail_input(
               error,
               "%s: tenants: their mixes x launches and hot keys x regions come to %s kinds of "
               "request; the limit is %s",
               s->origin, units_count(streams).text, units_count(STREAMS_MAX).text);
}

bool scenario_check_tenants(const scenario *s, GError **error) {
    g_autoptr(GString) path = g_string_new(NULL);
    settings_reader reader = {s->origin, path, s->owned, error};
    for (size_t i = 0; i < s->tenant_count; i++) {
        tenant_spec *tenant = s->tenants[i];
        if (!tenant_spec_fit_duration(&reader, tenant, s->duration_s) ||
            !check_dependencies(s, tenant, error) || !check_recorded_region(s, tenant, error)) {
            return false;
        }
        if (tenant_spec_has_traffic(tenant)) continue;
        nearest best = {.word = tenant->name};
        for (size_t j = 0; j < s->tenant_count; j++) {
            if (tenant_spec_has_traffic(s->tenants[j])) nearest_offer(&best, s->tenants[j]->name);
        }
        if (!s->trace.on || !best.name) {
            return fail_input(error, "%s: tenants.%s.rate: is missing (requests a second)",
                              s->origin, tenant->name);
        }
        return fail_input(error,
                          "%s: tenants.%s: has no rate and is not in the trace; the nearest "
                          "tenant is \"%s\"",
                          s->origin, tenant->name, best.name);
    }
    return check_size(s, error);
}
