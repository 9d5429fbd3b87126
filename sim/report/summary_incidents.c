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

static bool has_same_story(const cJSON *a, const cJSON *b) {
    return g_strcmp0(json_text(a, "cause"), json_text(b, "cause")) == 0 &&
           g_strcmp0(json_text(a, "culprit"), json_text(b, "culprit")) == 0 &&
           g_strcmp0(json_text(a, "key"), json_text(b, "key")) == 0;
}

static void explain(GString *text, const cJSON *tenant) {
    const char *explanation = json_text(tenant, "explanation");
    g_autofree char *cause = result_cause(tenant);
    g_string_printf(text, "[%s] %s", cause, explanation ? explanation : tenant->string);
    if (explanation) return;
    g_string_append_printf(text, " failed %s of its requests in %s.",
                           format_percent(json_number(tenant, "failure_rate")).text,
                           format_several(json_number(tenant, "minutes"), "bad minute").text);
}

/* Takes the later tenants with the same story out of the list, and names the first few. */
static void append_alike(GString *text, entries *hit, size_t first, size_t named_max) {
    size_t alike = 0, kept = first + 1;
    for (size_t i = kept; i < hit->count; i++) {
        const cJSON *other = hit->at[i].json;
        if (!has_same_story(hit->at[first].json, other)) {
            hit->at[kept++] = hit->at[i];
        } else if (alike++ < named_max) {
            g_string_append_printf(text, "%s%s (%s)", alike == 1 ? " The same hit " : ", ",
                                   other->string,
                                   format_percent(json_number(other, "failure_rate")).text);
        }
    }
    hit->count = kept;
    if (alike > named_max)
        g_string_append_printf(text, " and %s more", units_count((double)(alike - named_max)).text);
    if (alike) g_string_append_c(text, '.');
}

static void add_tenants(document *d, entries *hit, const summary_limits *limits) {
    g_autoptr(GString) text = g_string_new(NULL);
    size_t told = 0;
    for (; told < MIN(hit->count, limits->explanations); told++) {
        explain(text, hit->at[told].json);
        if (limits->explanations < SIZE_MAX)
            append_alike(text, hit, told, limits->tenants_in_brief);
        document_add(d, BLOCK_DETAIL, "%s", text->str);
    }
    summary_add_rest(d, BLOCK_DETAIL, hit->count - told, "tenant", limits);
}

/* `told` holds the causes explained so far, or is NULL if every incident is to be explained. */
static void add_incident(document *d, const cJSON *incident, GHashTable *tenants, GHashTable *told,
                         const summary_limits *limits) {
    entries hit = {0};
    EACH(tenant, result_members(incident, "tenants")) {
        const char *tier = json_text(g_hash_table_lookup(tenants, tenant->string), "tier");
        add_entry(&hit, tenant, g_strcmp0(tier, "critical") != 0,
                  json_number(tenant, "minutes") * json_number(tenant, "failure_rate"));
    }
    vector_sort(hit, gravest_first);
    double start_s = json_number(incident, "start_s"), end_s = json_number(incident, "end_s");
    double share = result_number(incident, "blast_radius.request_share");
    const char *container = json_text(incident, "container");
    g_autofree char *cause = result_cause(hit.count ? hit.at->json : NULL);
    bool repeats = told && hit.count && !g_hash_table_add(told, g_strdup(cause));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "SEV%d from %s for %s, in container %s: ", result_sev_level(incident),
                    format_time(start_s).text, format_time(end_s - start_s).text,
                    container ? container : "-");
    if (repeats) {
        g_string_append(text, hit.at->json->string);
        if (hit.count > 1)
            g_string_append_printf(text, " and %s more", units_count((double)hit.count - 1).text);
        g_string_append_printf(text, " [%s]", cause);
    } else {
        g_string_append(text, format_several((double)hit.count, "tenant").text);
        if (share >= 0)
            g_string_append_printf(text, " with %s of all requests", format_percent(share).text);
    }
    document_add(d, BLOCK_ITEM, "%s", text->str);
    if (!repeats) add_tenants(d, &hit, limits);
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
        g_autoptr(GHashTable) told =
            incidents.count > limits->incidents_told
                ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)
                : NULL;
        for (size_t i = 0; i < incidents.count; i++) {
            add_incident(d, incidents.at[i].json, tenants, told, limits);
        }
        summary_add_rest(d, BLOCK_ITEM, dropped, "lesser SEV", limits);
        vector_free(incidents);
    }
}
