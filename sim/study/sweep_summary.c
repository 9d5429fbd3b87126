/* A finished sweep as JSON and as CSV. */
#include "study/sweep_grid.h"

#include "base/output.h"
#include <csv.h>
#include <math.h>

const char *const SWEEP_SUMMARIES[] = {"summary.json", "summary.csv", NULL};

static const double *figures_of(const sweep *w, size_t point, size_t seed, size_t model) {
    return w->runs[point * w->options->seeds + seed].figures + model * MODEL_FIGURES;
}

static cJSON *summarize_point(const sweep *w, size_t index) {
    const sweep_point *point = &w->points[index];
    cJSON *out = cJSON_CreateObject();
    cJSON_AddItemToObject(out, "values", cJSON_Duplicate(point->values, true));
    cJSON *labels = cJSON_AddArrayToObject(out, "labels");
    cJSON *runs = cJSON_AddArrayToObject(out, "runs");
    cJSON *models = cJSON_AddObjectToObject(out, "models");
    for (size_t axis = 0; axis < w->axes.count; axis++) {
        cJSON_AddItemToArray(labels, cJSON_CreateString(sweep_label(w, index, axis)));
    }
    size_t seeds = w->options->seeds;
    for (size_t seed = 0; seed < seeds; seed++) {
        cJSON_AddItemToArray(runs, cJSON_CreateString(w->runs[index * seeds + seed].file));
    }
    for (size_t model = 0; point->models[model]; model++) {
        spread spreads[MODEL_FIGURES] = {0};
        for (size_t seed = 0; seed < seeds; seed++) {
            const double *figures = figures_of(w, index, seed, model);
            for (size_t i = 0; i < MODEL_FIGURES; i++) spread_add(&spreads[i], figures[i]);
        }
        cJSON_AddItemToObject(models, point->models[model],
                              figures_summarize(spreads, MODEL_FIGURES));
    }
    return out;
}

typedef struct {
    double usd, tenant_minutes;
    cJSON *model;
} candidate;

static int by_cost_then_harm(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->usd != b->usd ? COMPARE(a->usd, b->usd)
                            : COMPARE(a->tenant_minutes, b->tenant_minutes);
}

static double mean_of(const cJSON *model, const char *figure) {
    return fmax(0, json_number(json_find(model, figure), "mean"));
}

static void mark_frontier(const cJSON *points) {
    VECTOR(candidate) all = {0};
    for (const cJSON *point = points->child; point; point = point->next) {
        for (cJSON *model = json_get(point, "models")->child; model; model = model->next) {
            *vector_push(all) = (candidate){mean_of(model, "cost.usd"),
                                            mean_of(model, "sev.tenant_minutes"), model};
        }
    }
    vector_sort(all, by_cost_then_harm);
    for (size_t i = 0, best = 0; i < all.count; i++) {
        if (all.at[i].tenant_minutes < all.at[best].tenant_minutes) best = i;
        cJSON_AddBoolToObject(all.at[i].model, "pareto",
                              by_cost_then_harm(&all.at[i], &all.at[best]) == 0);
    }
    vector_free(all);
}

static cJSON *summary_json(const sweep *w) {
    cJSON *out = cJSON_CreateObject();
    json_add_number(out, "version", FORMAT_VERSION);
    cJSON_AddStringToObject(out, "program", TENANTSIM_VERSION);
    cJSON_AddItemToObject(out, "scenario", cJSON_Duplicate(w->first_scenario, true));
    json_add_number(out, "seeds", w->options->seeds);
    cJSON *vary = cJSON_AddArrayToObject(out, "vary");
    for (size_t i = 0; i < w->axes.count; i++) {
        const sweep_axis *axis = &w->axes.at[i];
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "path", axis->path);
        json_set(entry, "values",
                 cJSON_CreateStringArray((const char *const *)axis->labels, (int)axis->count));
        cJSON_AddItemToArray(vary, entry);
    }
    cJSON *points = cJSON_AddArrayToObject(out, "points");
    for (size_t i = 0; i < w->point_count; i++) cJSON_AddItemToArray(points, summarize_point(w, i));
    mark_frontier(points);
    return out;
}

/* A spreadsheet runs text that starts like a formula, even in quotes; an apostrophe stops that. */
static void add_text(GString *csv, const char *text) {
    char first = text[strspn(text, " \t\r\n")];
    g_autofree char *inert = g_strconcat(first && strchr("=+-@", first) ? "'" : "", text, NULL);
    size_t length = strlen(inert), room = csv_write(NULL, 0, inert, length), start = csv->len;
    g_string_set_size(csv, start + room);
    csv_write(csv->str + start, room, inert, length);
    g_string_append_c(csv, ',');
}

static void add_number(GString *csv, double value) {
    g_autofree char *text = json_print(&(cJSON){.type = cJSON_Number, .valuedouble = value});
    g_string_append(csv, isfinite(value) ? g_strchomp(text) : "");
    g_string_append_c(csv, ',');
}

static void add_row(GString *csv, const sweep *w, size_t point, size_t seed, size_t model,
                    const cJSON *summary) {
    size_t axis = 0;
    for (const cJSON *value = w->points[point].values->child; value; value = value->next, axis++) {
        if (g_str_equal(w->axes.at[axis].path, "seed")) continue;
        cJSON_IsNumber(value) ? add_number(csv, value->valuedouble)
                              : add_text(csv, sweep_label(w, point, axis));
    }
    add_number(csv, w->points[point].first_seed + (double)seed);
    add_text(csv, summary->string);
    for (size_t i = 0; i < MODEL_FIGURES; i++)
        add_number(csv, figures_of(w, point, seed, model)[i]);
    g_string_append_printf(csv, "%s,%s\n",
                           cJSON_IsTrue(json_get(summary, "pareto")) ? "true" : "false",
                           w->runs[point * w->options->seeds + seed].file);
}

static GString *summary_csv(const sweep *w, const cJSON *summary) {
    GString *csv = g_string_new(NULL);
    for (size_t i = 0; i < w->axes.count; i++) {
        if (!g_str_equal(w->axes.at[i].path, "seed")) add_text(csv, w->axes.at[i].path);
    }
    g_string_append(csv, "seed,model,");
    for (size_t i = 0; i < MODEL_FIGURES; i++) g_string_append_printf(csv, "%s,", FIGURE_PATHS[i]);
    g_string_append(csv, "pareto,run\n");
    const cJSON *point = json_get(summary, "points")->child;
    for (size_t i = 0; i < w->point_count; i++, point = point->next) {
        for (size_t seed = 0; seed < w->options->seeds; seed++) {
            size_t index = 0;
            for (const cJSON *model = json_get(point, "models")->child; model;
                 model = model->next) {
                add_row(csv, w, i, seed, index++, model);
            }
        }
    }
    /* Without a byte-order mark, Excel reads the file in the machine's legacy encoding. */
    return g_str_is_ascii(csv->str) ? csv : g_string_prepend(csv, "\xef\xbb\xbf");
}

cJSON *sweep_summarize(const sweep *w, GError **error) {
    g_autoptr(cJSON) summary = summary_json(w);
    g_autoptr(GString) csv = summary_csv(w, summary);
    g_autofree char *json_path = g_build_filename(w->options->folder, SWEEP_SUMMARIES[0], NULL);
    g_autofree char *csv_path = g_build_filename(w->options->folder, SWEEP_SUMMARIES[1], NULL);
    bool written = output_write(csv_path, csv->str, csv->len, error) &&
                   output_write_json(json_path, summary, error);
    return written ? g_steal_pointer(&summary) : NULL;
}
