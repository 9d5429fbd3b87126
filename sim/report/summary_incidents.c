/* Each model's SEVs, with their explanations. */
#include "report/summary.h"

#include "base/vector.h"
#include <math.h>

typedef struct {
    const cJSON *json;
    size_t order;
    int rank; /* the lower, the graver */
    double weight;
} entry;

typedef VECTOR(entry) entries;

static int gravest_first(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->rank != b->rank) return COMPARE(a->rank, b->rank);
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->order, b->order);
}

static int in_order(const void *left, const void *right) {
    return COMPARE(((const entry *)left)->order, ((const entry *)right)->order);
}

static void add_entry(entries *list, const cJSON *json, int rank, double weight) {
    entry added = {json, list->count, rank, fmax(weight, 0)};
    *vector_push(*list) = added;
}

/* Returns how many it dropped. */
static size_t keep_gravest(entries *list, size_t limit) {
    size_t dropped = list->count - MIN(list->count, limit);
    vector_sort(*list, gravest_first);
    list->count -= dropped;
    return dropped;
}

static void add_tenant(document *d, const cJSON *tenant) {
    const char *explanation = json_text(tenant, "explanation"), *cause = json_text(tenant, "cause");
    g_autofree char *words = g_strdelimit(g_strdup(cause ? cause : ""), "_", ' ');
    g_autoptr(GString) text = g_string_new(NULL);
    if (cause) g_string_printf(text, "[%s] ", words);
    if (explanation) {
        g_string_append(text, explanation);
    } else {
        g_string_append_printf(text, "%s failed %s of its requests in %s.", tenant->string,
                               format_percent(json_number(tenant, "failure_rate")).text,
                               format_several(json_number(tenant, "minutes"), "bad minute").text);
    }
    document_add(d, BLOCK_DETAIL, "%s", text->str);
}

static void add_incident(document *d, const cJSON *incident, GHashTable *tenants,
                         const summary_limits *limits) {
    entries hit = {0};
    EACH(tenant, result_members(incident, "tenants")) {
        const char *tier = json_text(g_hash_table_lookup(tenants, tenant->string), "tier");
        add_entry(&hit, tenant, g_strcmp0(tier, "critical") != 0,
                  json_number(tenant, "minutes") * json_number(tenant, "failure_rate"));
    }
    double start_s = json_number(incident, "start_s"), end_s = json_number(incident, "end_s");
    double share = result_number(incident, "blast_radius.request_share");
    const char *container = json_text(incident, "container");
    g_autofree char *radius =
        isnan(share) ? g_strdup("")
                     : g_strdup_printf(" with %s of all requests", format_percent(share).text);
    document_add(d, BLOCK_ITEM, "SEV%d from %s for %s, in container %s: %s%s",
                 result_sev_level(incident), format_time(start_s).text,
                 format_time(end_s - start_s).text, container ? container : "-",
                 format_several((double)hit.count, "tenant").text, radius);
    size_t dropped = keep_gravest(&hit, limits->incident_tenants);
    for (size_t i = 0; i < hit.count; i++) add_tenant(d, hit.at[i].json);
    summary_add_rest(d, BLOCK_DETAIL, dropped, "tenant", limits);
    vector_free(hit);
}

void summary_add_incidents(document *d, const cJSON *result, const summary_limits *limits) {
    EACH(model, result_members(result, "models")) {
        entries incidents = {0};
        EACH(incident, result_items(model, "sev.incidents")) {
            double minutes = 0;
            EACH(tenant, result_members(incident, "tenants")) {
                minutes += json_number(tenant, "minutes");
            }
            add_entry(&incidents, incident, result_sev_level(incident), minutes);
        }
        if (incidents.count == 0) continue;
        g_autofree char *counts = summary_sev_counts(model);
        document_add(d, BLOCK_SUBHEADING, "%s: %s", model->string,
                     result_seeds(result) > 1 ? "the SEVs of the first seed" : counts);
        size_t dropped = keep_gravest(&incidents, limits->incidents);
        vector_sort(incidents, in_order);
        g_autoptr(GHashTable) tenants = result_index(json_get(model, "tenants"));
        for (size_t i = 0; i < incidents.count; i++) {
            add_incident(d, incidents.at[i].json, tenants, limits);
        }
        summary_add_rest(d, BLOCK_ITEM, dropped, "lesser SEV", limits);
        vector_free(incidents);
    }
}
