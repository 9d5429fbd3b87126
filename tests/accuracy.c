#include "accuracy.h"

#include "base/parallel.h"
#include "base/vector.h"
#include "catalog.h"
#include "run/run.h"
#include "support.h"
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>

static const double ABSOLUTE = 0.002, RELATIVE = 0.05, STANDARD_ERRORS = 4, START_SLACK_S = 120;

typedef struct {
    const cJSON *document;
    const char *resolution;
    GPtrArray *models; /* by seed */
} runs;

static void run_one(void *context, size_t index) {
    const runs *all = context;
    g_autoptr(cJSON) copy = cJSON_Duplicate(all->document, true);
    json_set(copy, "resolution", cJSON_CreateString(all->resolution));
    json_set(copy, "seed", cJSON_CreateNumber((double)index + 1));
    run_request request = {copy, "test.json", ".", .catalog = &BUILT_IN_CATALOG, .jobs = 1};
    g_autoptr(cJSON) result = run_scenario(&request, NULL);
    g_assert(result);
    all->models->pdata[index] = cJSON_DetachItemFromObject(result, "models");
}

static GPtrArray *run_seeds(const cJSON *document, const char *chosen, int seeds) {
    GPtrArray *models = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_ptr_array_set_size(models, seeds);
    parallel_for(models->len, 0, run_one, &(runs){document, chosen, models});
    return models;
}

typedef struct {
    double mean, standard_error;
} estimate;

static estimate estimate_of(const GPtrArray *models, const char *path) {
    double *values = g_new(double, models->len);
    for (guint i = 0; i < models->len; i++) values[i] = test_number(models->pdata[i], "%s", path);
    estimate found = {gsl_stats_mean(values, 1, models->len),
                      gsl_stats_sd(values, 1, models->len) / sqrt(models->len)};
    g_free(values);
    return found;
}

typedef struct {
    const char *name;
    const cJSON *document, *flow;
    GPtrArray *exact, *flow_seeds; /* the second is NULL until it is needed */
} comparison;

/* One run of flow has one history of splits, so where it is off, flow gets exact's seeds too. */
static void compare_rate(accuracy *a, comparison *c, const char *path) {
    estimate exact = estimate_of(c->exact, path);
    double allowed = fmax(ABSOLUTE, RELATIVE * exact.mean) + STANDARD_ERRORS * exact.standard_error;
    double value = test_number(c->flow, "%s", path), error = fabs(value - exact.mean);
    g_array_append_val(a->errors, error);
    a->rates++;
    if (error <= allowed) return;
    if (!c->flow_seeds) c->flow_seeds = run_seeds(c->document, "flow", (int)c->exact->len);
    double mean = estimate_of(c->flow_seeds, path).mean;
    a->rates_off++;
    a->means_off += fabs(mean - exact.mean) > allowed;
    printf("%s: %s is %g in flow, %g over its seeds, and %g in exact, where %g is allowed\n",
           c->name, path, value, mean, exact.mean, allowed);
}

/* Each incident of one has its match in the other. Those that start together may swap places. */
static bool have_same_sevs(const cJSON *one, const cJSON *other) {
    const cJSON *ours = json_find(one, "sev.incidents"),
                *theirs = json_find(other, "sev.incidents");
    if (cJSON_GetArraySize(ours) != cJSON_GetArraySize(theirs)) return false;
    for (const cJSON *a = ours->child; a; a = a->next) {
        const cJSON *b = theirs->child;
        while (b &&
               !(json_number(a, "level") == json_number(b, "level") &&
                 g_str_equal(json_text(a, "container"), json_text(b, "container")) &&
                 fabs(json_number(a, "start_s") - json_number(b, "start_s")) <= START_SLACK_S)) {
            b = b->next;
        }
        if (!b) return false;
    }
    return true;
}

static void compare_sevs(accuracy *a, const cJSON *model, GPtrArray *exact, const char *name) {
    bool matched = false;
    for (guint i = 0; i < exact->len; i++) {
        const cJSON *one = json_get(exact->pdata[i], model->string);
        for (guint j = 0; j < i; j++) {
            if (!have_same_sevs(one, json_get(exact->pdata[j], model->string))) return;
        }
        matched = (matched || i == 0) && have_same_sevs(one, model);
    }
    a->sev_cases++;
    if (matched) return;
    a->sev_off++;
    printf("%s: the SEVs of %s differ\n", name, model->string);
}

void accuracy_add(accuracy *a, cJSON *document, int seeds, const char *name) {
    if (!a->errors) a->errors = g_array_new(false, false, sizeof(double));
    g_autoptr(GPtrArray) exact = run_seeds(document, "exact", seeds);
    g_autoptr(GPtrArray) first = run_seeds(document, "flow", 1);
    const cJSON *flow = first->pdata[0];
    comparison c = {name, document, flow, .exact = exact};
    for (const cJSON *model = flow->child; model; model = model->next) {
        for (const cJSON *tenant = json_get(model, "tenants")->child; tenant;
             tenant = tenant->next) {
            for (int i = 0; i < 2; i++) {
                g_autofree char *path =
                    g_strdup_printf("%s.tenants.%s.%s", model->string, tenant->string,
                                    i ? "failure_rate" : "throttle_rate");
                compare_rate(a, &c, path);
            }
        }
        compare_sevs(a, model, exact, name);
    }
    if (c.flow_seeds) g_ptr_array_unref(c.flow_seeds);
    cJSON_Delete(document);
    fflush(stdout);
}

static int ascending(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

void accuracy_print(accuracy *a, const char *title) {
    g_array_sort(a->errors, ascending);
    const double *sorted = &g_array_index(a->errors, double, 0);
    printf("| %s | %d of %d | %d | %.5f | %.4f | %d of %d |\n", title, a->rates - a->rates_off,
           a->rates, a->rates - a->means_off,
           gsl_stats_quantile_from_sorted_data(sorted, 1, a->errors->len, 0.5),
           gsl_stats_quantile_from_sorted_data(sorted, 1, a->errors->len, 0.95),
           a->sev_cases - a->sev_off, a->sev_cases);
    fflush(stdout);
}

void accuracy_clear(accuracy *a) {
    g_array_unref(a->errors);
}
