/* The least or greatest value of one setting. */
#include "study/plan.h"

#include "base/units.h"
#include "result/expect.h"
#include "study/batch.h"
#include "study/question.h"
#include "study/setting_path.h"
#include <math.h>

static const double CONFIDENCE = 0.95, DEFAULT_REACH = 1e6;

cJSON *plan_head(const scenario *s, unsigned seeds) {
    cJSON *out = cJSON_CreateObject();
    json_add_number(out, "version", FORMAT_VERSION);
    cJSON_AddStringToObject(out, "program", TENANTSIM_VERSION);
    if (s->name) cJSON_AddStringToObject(out, "name", s->name);
    json_add_number(out, "duration_s", s->duration_s);
    /* If a run held with a lower chance than this, all the seeds would hardly have held. */
    cJSON *sure = cJSON_AddObjectToObject(out, "seeds");
    json_add_number(sure, "count", seeds);
    json_add_number(sure, "first", s->seed);
    json_add_number(sure, "confidence", CONFIDENCE);
    json_add_number(sure, "chance", floor(1e4 * pow(1 - CONFIDENCE, 1.0 / seeds)) / 1e4);
    return out;
}

static bool read_range(const char *text, const ts_setting *row, search *s, GError **error) {
    g_auto(GStrv) ends = g_strsplit(text, ",", 0);
    g_autoptr(GString) path = g_string_new(NULL);
    settings_reader reader = {"--between", path, .error = error};
    if (g_strv_length(ends) != 2) return settings_fail(&reader, "must have the form LOW,HIGH");
    for (size_t i = 0; i < 2; i++) {
        cJSON raw = {.type = cJSON_Raw, .valuestring = g_strstrip(ends[i])};
        g_autoptr(cJSON) read = settings_read_value(&reader, row, &raw, i ? &s->high : &s->low);
        if (!read) return false;
    }
    s->stated_range = true;
    return (s->low >= 0 && s->low <= s->high) ||
           settings_fail(&reader, "LOW must be from 0 to HIGH");
}

/* The largest that the containers on `path` started with, or NAN. */
static double sized_by_default(const cJSON *result, const char *path, const char *name) {
    if (!g_str_has_prefix(path, "models.")) return NAN;
    double largest = NAN;
    const cJSON *model, *container;
    cJSON_ArrayForEach (model, json_get(result, "models")) {
        cJSON_ArrayForEach (container, json_get(model, "containers")) {
            g_autofree char *part = g_strdup_printf(".containers.%s.", container->string);
            double value = json_number(json_get(container, "start"), name);
            if (strstr(path, part)) return value;
            largest = fmax(largest, value);
        }
    }
    return largest;
}

static double present_value(const run_request *request, const cJSON *result, const char *path,
                            const ts_setting *row) {
    const cJSON *now = setting_path_value(json_get(result, "scenario"), path), *point;
    if (!cJSON_IsArray(now)) {
        return cJSON_IsNumber(now) ? now->valuedouble : sized_by_default(result, path, row->name);
    }
    double highest = 0;
    cJSON_ArrayForEach (point, now) highest = fmax(highest, point->child->next->valuedouble);
    g_autofree char *warning = g_strdup_printf(
        "%s is a curve, which each value tried replaces with a constant; to keep its shape, name "
        "a point's value, such as %s.1.1, or a tenant's scale",
        path, path);
    if (request->warn) request->warn(request->listener, warning);
    return highest;
}

/* A later step of a schedule splits partitions only past what they can hold. */
static void mark_steps(question *q, const cJSON *result) {
    if (g_str_has_suffix(q->path, ".throughput") || g_str_has_suffix(q->path, ".throughput.0.1")) {
        question_mark_creation_steps(q);
        return;
    }
    q->search.steps[0] = TS_PARTITION_MAX_RU_PER_S;
    q->search.even_splits =
        TS_PARTITION_MAX_RU_PER_S * fmax(0, sized_by_default(result, q->path, "partitions"));
}

static void aim(question *q, const ts_setting *row, double now, const cJSON *result) {
    search *s = &q->search;
    s->quantum = row->type == TS_INTEGER || row->type == TS_TIME ? 1 : 0;
    s->start = now > 0 ? now : row->type == TS_TIME ? MINUTE_S : 1;
    if (!s->stated_range) {
        s->low = fmax(0, row->min);
        s->high = row->type == TS_TIME ? row->max : fmin(row->max, s->start * DEFAULT_REACH);
    }
    s->start = fmin(fmax(s->start, s->low), s->high);
    if (g_str_equal(row->name, "throughput")) mark_steps(q, result);
}

/* The scenario as it stands. A setting of one model needs only that model. */
static cJSON *first_run(const run_request *request, const scenario *s, const char *path,
                        GError **error) {
    run_request narrowed = *request;
    const cJSON *model = NULL;
    if (g_str_has_prefix(path, "models.")) {
        const char *rest = path + strlen("models.");
        model = json_step(json_get(s->resolved, "models"), rest, &rest);
        if (!model && *rest != '*' && request->models) {
            error_set(error, EXIT_BAD_INPUT, "%s: %s: is in none of the models that --model names",
                      s->origin, path);
            return NULL;
        }
    }
    const char *only[] = {model ? model->string : NULL, NULL};
    if (model) narrowed.models = only;
    g_autoptr(cJSON) result = run_scenario(&narrowed, error);
    if (!result) return NULL;
    g_autoptr(GPtrArray) outcomes = expect_judge(result);
    const expect_outcome *worst = expect_worst(outcomes);
    if (!worst || worst->state != EXPECT_UNKNOWN) return g_steal_pointer(&result);
    error_set(error, EXIT_BAD_INPUT, "%s: expect: %s", s->origin, worst->text);
    return NULL;
}

static bool any_allowed(const search *s, GError **error) {
    const probe *first = s->probes.at;
    for (const probe *p = s->probes.at; p < s->probes.at + s->probes.count; p++) {
        if (!p->refused) return true;
        if (p->value == s->start) first = p;
    }
    return fail_input(error, "%s", first->reason);
}

static cJSON *describe(const scenario *s, const question *q, const ts_setting *row,
                       const plan_options *options, bool pinned) {
    cJSON *out = plan_head(s, options->seeds);
    const char *unit = row->type == TS_TIME ? "s" : row->type == TS_SIZE ? "GB" : row->unit;
    cJSON_AddStringToObject(out, "path", q->path);
    cJSON_AddStringToObject(out, "direction", options->least ? "min" : "max");
    json_set(out, "unit", unit ? cJSON_CreateString(unit) : cJSON_CreateNull());
    cJSON_AddStringToObject(out, "goal", q->by_expect ? "expect" : "safe");
    cJSON_AddBoolToObject(out, "capacity_pinned", pinned);
    search_describe(&q->search, out);
    return out;
}

cJSON *plan_setting(const run_request *request, const plan_options *options, GError **error) {
    g_autoptr(scenario) s = batch_read_scenario(request, options->seeds, error);
    ts_setting row;
    g_auto(question) q = {g_strdup(options->path),
                          .search.outward = options->least ? SEARCH_LEAST : SEARCH_GREATEST};
    if (!s || !setting_path_number(s, q.path, &row, error) ||
        (options->between && !read_range(options->between, &row, &q.search, error))) {
        return NULL;
    }
    if (g_str_equal(q.path, "seed")) {
        error_set(error, EXIT_BAD_INPUT, "seed: has no least or greatest; use --seeds N");
        return NULL;
    }
    g_autoptr(cJSON) result = first_run(request, s, q.path, error);
    if (!result) return NULL;
    s->duration_s = json_number(json_get(result, "scenario"), "duration");
    aim(&q, &row, present_value(request, result, q.path, &row), result);
    q.by_expect = cJSON_GetArraySize(json_find(result, "scenario.expect")) > 0;
    q.search.budget = options->probes ? options->probes : question_budget(result, options->seeds);

    /* Capacity that followed the traffic would hide what more of it does. */
    bool pinned = !g_str_has_prefix(q.path, "models.");
    g_autoptr(cJSON) document = pinned ? pinned_scenario(result, true)
                                       : cJSON_Duplicate(json_get(result, "scenario"), true);
    run_request base = *request;
    base.document = document;
    base.models = NULL;
    if (!questions_answer(&base, &q, 1, options->seeds, error) || !any_allowed(&q.search, error)) {
        return NULL;
    }
    return describe(s, &q, &row, options, pinned);
}
