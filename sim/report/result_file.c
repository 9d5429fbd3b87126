#include "report/result_file.h"

#include "base/vector.h"
#include "scenario/scenario.h"
#include <math.h>

bool result_is_sweep(const cJSON *result) {
    return cJSON_IsArray(json_get(result, "points"));
}

static const char *fault_of(const cJSON *result) {
    if (json_number(result, "version") > FORMAT_VERSION) return "a newer tenantsim wrote it";
    if (result_is_sweep(result)) return result_items(result, "points") ? NULL : "it has no points";
    if (!json_get(result, "scenario") &&
        (json_get(result, "tenants") || json_get(result, "trace"))) {
        return "it is a scenario; `tenantsim run SCENARIO -o RESULT` makes a result of it";
    }
    if (!result_members(result, "models")) return "it has no models";
    EACH(model, result_members(result, "models")) {
        if (!isfinite(json_number(model, "requests"))) return "a model has no count of requests";
    }
    return NULL;
}

char *result_file_of(const char *path) {
    return g_build_filename(path, g_file_test(path, G_FILE_TEST_IS_DIR) ? "summary.json" : NULL,
                            NULL);
}

cJSON *result_read(const char *path, GError **error) {
    g_autofree char *file = result_file_of(path);
    g_autoptr(cJSON) result = json_read_result_file(file, error);
    const char *fault = result ? fault_of(result) : NULL;
    if (!fault) return g_steal_pointer(&result);
    error_set(error, EXIT_BAD_INPUT, "%s: is not a result that can be read: %s", file, fault);
    return NULL;
}

void result_drop_series(cJSON *result) {
    cJSON *model, *models = json_get(result, "models");
    cJSON_ArrayForEach (model, models) cJSON_DeleteItemFromObjectCaseSensitive(model, "series");
}

const cJSON *result_members(const cJSON *node, const char *path) {
    const cJSON *object = json_find(node, path);
    return object && cJSON_IsObject(object) ? object->child : NULL;
}

const cJSON *result_items(const cJSON *node, const char *path) {
    const cJSON *list = json_find(node, path);
    return list && cJSON_IsArray(list) ? list->child : NULL;
}

size_t result_count(const cJSON *first) {
    size_t count = 0;
    EACH(item, first) count++;
    return count;
}

double result_number(const cJSON *node, const char *path) {
    const cJSON *figure = json_find(node, path);
    double value =
        cJSON_IsObject(figure) ? json_number(figure, "mean") : cJSON_GetNumberValue(figure);
    return isfinite(value) ? value : NAN;
}

const char *result_text(const cJSON *node, const char *path) {
    return cJSON_GetStringValue(json_find(node, path));
}

GHashTable *result_index(const cJSON *object) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (cJSON *m = object && cJSON_IsObject(object) ? object->child : NULL; m; m = m->next) {
        g_hash_table_insert(index, m->string, m);
    }
    return index;
}

const char *result_name(const cJSON *result) {
    const char *name = result_text(result, "scenario.name");
    return name && *name ? name : "Unnamed scenario";
}

double result_seeds(const cJSON *result) {
    return fmax(1, result_number(result, result_is_sweep(result) ? "seeds" : "seeds.count"));
}

const cJSON *result_figures(const cJSON *model) {
    return isnan(result_number(model, "seeds.requests.sd")) ? model : json_get(model, "seeds");
}

char *sweep_point_name(const cJSON *point, size_t skipped) {
    GString *name = g_string_new(NULL);
    size_t index = 0;
    EACH(typed, result_items(point, "labels")) {
        if (index++ == skipped || !cJSON_IsString(typed)) continue;
        g_string_append_printf(name, "%s%s", name->len ? ", " : "", typed->valuestring);
    }
    return g_string_free(name, false);
}

int result_sev_level(const cJSON *incident) {
    double level = json_number(incident, "level");
    return level == 1 ? 1 : level == 3 ? 3 : 2;
}

char *result_cause(const cJSON *outage) {
    const char *cause = json_text(outage, "cause");
    return g_strdelimit(g_strdup(cause ? cause : "cause unknown"), "_", ' ');
}

cJSON *result_minutes_by_cause(const cJSON *model, const char *tenant) {
    enum { CAUSES_MAX = 32 };
    cJSON *causes = cJSON_CreateObject();
    EACH(incident, result_items(model, "sev.incidents")) {
        EACH(outage, result_members(incident, "tenants")) {
            if (tenant && !g_str_equal(tenant, outage->string)) continue;
            g_autofree char *cause = result_cause(outage);
            cJSON *sum = json_get(causes, cause);
            if (!sum && cJSON_GetArraySize(causes) < CAUSES_MAX)
                sum = cJSON_AddNumberToObject(causes, cause, 0);
            if (sum) sum->valuedouble += fmax(json_number(outage, "minutes"), 0);
        }
    }
    return causes;
}

typedef struct {
    const char *name;
    size_t order;
    int level; /* of its own worst outage */
    double failure_rate, throttle_rate, requests;
} harm;

static int compare_harm(const void *left, const void *right) {
    const harm *a = *(harm *const *)left, *b = *(harm *const *)right;
    if (a->level != b->level) return COMPARE(a->level, b->level);
    if (a->failure_rate != b->failure_rate) return COMPARE(b->failure_rate, a->failure_rate);
    if (a->throttle_rate != b->throttle_rate) return COMPARE(b->throttle_rate, a->throttle_rate);
    return a->requests != b->requests ? COMPARE(b->requests, a->requests)
                                      : COMPARE(a->order, b->order);
}

static void add_harm(GPtrArray *all, GHashTable *by_name, const cJSON *model) {
    g_autoptr(GHashTable) critical = g_hash_table_new(g_str_hash, g_str_equal);
    EACH(tenant, result_members(model, "tenants")) {
        harm *h = g_hash_table_lookup(by_name, tenant->string);
        if (!h) {
            h = g_memdup2(&(harm){tenant->string, all->len, .level = NO_SEV}, sizeof *h);
            g_hash_table_insert(by_name, tenant->string, h);
            g_ptr_array_add(all, h);
        }
        h->failure_rate = fmax(h->failure_rate, json_number(tenant, "failure_rate"));
        h->throttle_rate = fmax(h->throttle_rate, json_number(tenant, "throttle_rate"));
        h->requests = fmax(h->requests, json_number(tenant, "requests"));
        if (!g_strcmp0(json_text(tenant, "tier"), "critical")) {
            g_hash_table_add(critical, tenant->string);
        }
    }
    EACH(incident, result_items(model, "sev.incidents")) {
        EACH(tenant, result_members(incident, "tenants")) {
            harm *h = g_hash_table_lookup(by_name, tenant->string);
            int level = result_sev_level(incident);
            if (level == 1 && !g_hash_table_contains(critical, tenant->string)) level = 2;
            if (h) h->level = MIN(h->level, level);
        }
    }
}

GPtrArray *result_tenants_by_harm(const cJSON *first, size_t count) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (; first && count > 0; first = first->next, count--) add_harm(all, by_name, first);
    g_ptr_array_sort(all, compare_harm);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < all->len; i++) {
        g_ptr_array_add(names, (char *)((harm *)all->pdata[i])->name);
    }
    return names;
}
