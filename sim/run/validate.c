#include "run/validate.h"

#include "engine/control.h"
#include "engine/doomed_keys.h"

/* The same doubt under several models is told once. */
typedef struct {
    GPtrArray *texts;   /* in the order found */
    GHashTable *models; /* by text: their names */
} doubts;

static void add_doubt(doubts *d, const char *model, const char *text) {
    const char *earlier = g_hash_table_lookup(d->models, text);
    if (!earlier) g_ptr_array_add(d->texts, g_strdup(text));
    g_hash_table_insert(d->models, g_strdup(text),
                        earlier ? g_strjoin(", ", earlier, model, NULL) : g_strdup(model));
}

static bool review_model(const traffic *t, const model_spec *model, doubts *d, GError **error) {
    g_autoptr(world) w = world_new(t, model, error);
    if (!w || !control_review(w, error)) return false;
    GPtrArray *findings = w->metrics->findings;
    doomed_keys_in_world(w, findings);
    for (size_t i = 0; i < findings->len; i++) add_doubt(d, model->name, findings->pdata[i]);
    return true;
}

GPtrArray *validate_scenario(const run_request *request, GError **error) {
    g_autoptr(scenario) s = run_read_scenario(request, error);
    if (!s) return NULL;
    g_autoptr(trace) recorded =
        s->trace.on ? trace_open(s, world_uses_tenant_keys(s), error) : NULL;
    if ((s->trace.on && !recorded) || !scenario_check_tenants(s, error)) return NULL;
    g_autoptr(traffic) t = traffic_new(s, recorded);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) models = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < s->model_count; i++) {
        if (!review_model(t, &s->models[i], &(doubts){texts, models}, error)) return NULL;
    }
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    if (recorded) doomed_keys_in_trace(t, warnings);
    for (size_t i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i], *names = g_hash_table_lookup(models, text);
        g_ptr_array_add(warnings, g_strdup_printf("under %s: %s", names, text));
    }
    return warnings;
}
