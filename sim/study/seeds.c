#include "study/seeds.h"

#include "base/vector.h"
#include "study/batch.h"
#include "study/figures.h"

/* Each model's figures, followed by those of each of its tenants. */
typedef VECTOR(double) figure_list;

typedef struct {
    double first_seed;
    size_t count;
    cJSON *first;

    GMutex lock; /* over the rest */
    figure_list *waiting;
    size_t added;
    spread *spreads;
} seed_runs;

static void append_figures(figure_list *list, const cJSON *owner, size_t count) {
    vector_reserve(*list, list->count + count);
    figures_read(owner, count, list->at + list->count);
    list->count += count;
}

static figure_list read_figures(const cJSON *result) {
    figure_list list = {0};
    const cJSON *model, *tenant;
    cJSON_ArrayForEach (model, json_get(result, "models")) {
        append_figures(&list, model, MODEL_FIGURES);
        cJSON_ArrayForEach (tenant, json_get(model, "tenants")) {
            append_figures(&list, tenant, TENANT_FIGURES);
        }
    }
    return list;
}

/* Seeds are added in order, so that the sums round alike on any number of cores. */
static void add_waiting(seed_runs *runs) {
    for (; runs->added < runs->count && runs->waiting[runs->added].at; runs->added++) {
        figure_list *list = &runs->waiting[runs->added];
        if (!runs->spreads) runs->spreads = g_new0(spread, list->count);
        g_assert(list->count == runs->waiting[0].count);
        for (size_t i = 0; i < list->count; i++) spread_add(&runs->spreads[i], list->at[i]);
        g_clear_pointer(&list->at, g_free);
    }
}

static bool run_seed(void *context, size_t index, const run_request *request, GError **error) {
    seed_runs *runs = context;
    g_autoptr(cJSON) result = batch_run_seed(request, runs->first_seed + (double)index, error);
    if (!result) return false;
    figure_list list = read_figures(result);
    if (index == 0) runs->first = g_steal_pointer(&result);
    g_mutex_lock(&runs->lock);
    runs->waiting[index] = list;
    add_waiting(runs);
    g_mutex_unlock(&runs->lock);
    return true;
}

static void add_summaries(const seed_runs *runs) {
    const spread *next = runs->spreads;
    cJSON *model, *tenant;
    cJSON_ArrayForEach (model, json_get(runs->first, "models")) {
        cJSON *summary = figures_summarize(next, MODEL_FIGURES);
        cJSON *tenants = cJSON_AddObjectToObject(summary, "tenants");
        next += MODEL_FIGURES;
        cJSON_ArrayForEach (tenant, json_get(model, "tenants")) {
            cJSON_AddItemToObject(tenants, tenant->string, figures_summarize(next, TENANT_FIGURES));
            next += TENANT_FIGURES;
        }
        cJSON_AddItemToObject(model, "seeds", summary);
    }
    cJSON *seeds = cJSON_AddObjectToObject(runs->first, "seeds");
    json_add_number(seeds, "count", (double)runs->count);
    json_add_number(seeds, "first", runs->first_seed);
}

cJSON *seeds_run(const run_request *request, unsigned count, GError **error) {
    g_autoptr(scenario) s = batch_read_scenario(request, count, error);
    if (!s) return NULL;
    seed_runs runs = {s->seed, count, .waiting = g_new0(figure_list, count)};
    g_mutex_init(&runs.lock);
    if (batch_run(request, count, run_seed, &runs, error) == count) {
        add_summaries(&runs);
    } else {
        g_clear_pointer(&runs.first, cJSON_Delete);
    }
    g_mutex_clear(&runs.lock);
    for (size_t i = 0; i < count; i++) vector_free(runs.waiting[i]);
    g_free(runs.waiting);
    g_free(runs.spreads);
    return runs.first;
}
