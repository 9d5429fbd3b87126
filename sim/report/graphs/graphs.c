#include "report/graphs/graphs.h"

#include "base/nearest.h"
#include "base/parallel.h"
#include "catalog.h"
#include "report/graphs/kinds.h"
#include <math.h>

typedef struct {
    const char *name;
    bool (*draw)(canvas *c, const slide *s);
    size_t models_max; /* on one slide */
    bool in_parts;     /* it goes on, part by part, for as long as it has any to draw */
} graph_kind;

static const graph_kind SWEEP_KINDS[] = {
    {"sweep", draw_sweep_curves, 6, true},
    {"cost-sevs", draw_cost_against_sevs, .models_max = SLIDE_MODELS_MAX},
    {0}};

static const graph_kind RESULT_KINDS[] = {
    {"comparison", draw_comparison, .models_max = SLIDE_MODELS_MAX},
    {"failure-rate", draw_failure_rate, .models_max = 8},
    {"incidents", draw_incidents, .models_max = 6},
    {"tenants", draw_tenants, .models_max = 3},
    {"cost-sevs", draw_cost_against_sevs, .models_max = SLIDE_MODELS_MAX},
    {"demand", draw_demand, .models_max = 8},
    {"headroom", draw_headroom, .models_max = 8},
    {"heat", draw_heat, .models_max = 8},
    {"storage", draw_storage, .models_max = 3},
    {"keys", draw_keys, .models_max = 6},
    {0}};

/* Okabe and Ito's colours for colour-blind readers, less yellow, and then Paul Tol's. */
static const char *const MODEL_COLOURS[SLIDE_MODELS_MAX] = {
    "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
    "#332288", "#882255", "#999933", "#44aa99", "#aa4499", "#000000"};

/* A model that is called after a preset has that preset's colour in every result. The others take
 * those that are left, in turn. */
static const char *colour_of(const cJSON *models, const cJSON *wanted) {
    bool taken[SLIDE_MODELS_MAX] = {0};
    size_t others = 0, spare = SLIDE_MODELS_MAX,
           presets = MIN(BUILT_IN_CATALOG.preset_count, SLIDE_MODELS_MAX - 1);
    bool before = true;
    EACH(model, models) {
        size_t i = 0;
        while (i < presets && !g_str_equal(BUILT_IN_CATALOG.presets[i].name, model->string)) i++;
        if (i < presets && model == wanted) return MODEL_COLOURS[i];
        if (i < presets) taken[i] = true;
        spare -= i < presets;
        before &= model != wanted;
        others += before && i == presets;
    }
    size_t colour = 0;
    for (others %= MAX(spare, 1); taken[colour] || others-- > 0;) colour++;
    return MODEL_COLOURS[colour];
}

void slide_title(canvas *c, const slide *s, const char *title, const char *note) {
    g_autofree char *subtitle = g_strjoin("  ·  ", result_name(s->result), note, NULL);
    canvas_title(c, title, subtitle);
}

void slide_legend_of_models(canvas *c, const slide *s) {
    legend_entry entries[SLIDE_MODELS_MAX];
    for (size_t i = 0; i < s->count; i++) {
        entries[i] = (legend_entry){s->models[i]->string, s->colours[i], MARK_BOX};
    }
    canvas_legend(c, entries, s->count);
}

double slide_model_name(canvas *c, const slide *s, size_t model, double x, double y, double width) {
    canvas_box(c, (area){x, y - 6, 12, 12}, s->colours[model]);
    return x + 20 +
           canvas_text(c, x + 20, y, (text_style){16, width - 20, .bold = true},
                       s->models[model]->string);
}

static void graph_free(void *item) {
    graph *g = item;
    g_free(g->name);
    g_free(g->title);
    g_free(g->script);
    g_free(g->data);
    g_free(g->picture);
    g_free(g);
}

static bool add_graph(GPtrArray *graphs, const graph_kind *kind, const slide *s, size_t page,
                      graph_format format) {
    g_autofree char *name =
        page > 1 ? g_strdup_printf("%s-%zu", kind->name, page) : g_strdup(kind->name);
    g_auto(canvas) c;
    canvas_start(&c, name);
    if (!kind->draw(&c, s)) return false;
    canvas_finish(&c);
    g_autofree char *preamble = gnuplot_preamble(name, format);
    graph drawn = {g_strdup(name), g_strdup(c.title), g_strconcat(preamble, c.script->str, NULL),
                   .data = g_strdup(c.data->str)};
    g_ptr_array_add(graphs, g_memdup2(&drawn, sizeof drawn));
    return true;
}

static void add_kind(GPtrArray *graphs, const graph_kind *kind, const cJSON *result,
                     graph_request request) {
    const cJSON *models =
        result_members(result, result_is_sweep(result) ? "points.0.models" : "models");
    const cJSON *model = models;
    size_t parts = !kind->in_parts     ? 1
                   : request.parts_max ? request.parts_max
                                       : SIZE_MAX,
           drawn = 0;
    size_t total = MIN(result_count(model), request.models_max ? request.models_max : SIZE_MAX);
    size_t pages = (total + kind->models_max - 1) / kind->models_max, index = 0;
    double steps = (double)result_count(result_items(model, "series.failure_rate"));
    double duration_s = result_number(result, "scenario.duration");
    if (isnan(duration_s)) duration_s = steps * result_number(model, "series.step_s");
    for (size_t page = 1; page <= pages; page++) {
        slide s = {result, .duration_s = fmin(fmax(duration_s, 1), TS_DURATION_MAX_S)};
        for (; model && index * pages < total * page; model = model->next, index++) {
            s.colours[s.count] = colour_of(models, model);
            s.models[s.count++] = model;
        }
        for (; s.part < parts && add_graph(graphs, kind, &s, drawn + 1, request.format); s.part++)
            drawn++;
    }
}

static bool check_names(const graph_kind *kinds, const char *const *names, GError **error) {
    for (; names && *names; names++) {
        nearest best = {.word = *names};
        for (const graph_kind *kind = kinds; kind->name; kind++) nearest_offer(&best, kind->name);
        if (g_strcmp0(best.name, *names) == 0) continue;
        return fail_input(error, "no graph is called \"%s\"; the nearest is \"%s\"", *names,
                          best.name);
    }
    return true;
}

typedef struct {
    GPtrArray *graphs;
    graph_format format;
    GError **errors;
} rendering;

static void render_one(void *context, size_t index) {
    const rendering *r = context;
    gnuplot_render(r->graphs->pdata[index], r->format, &r->errors[index]);
}

GPtrArray *graphs_draw(const cJSON *result, graph_request request, GError **error) {
    const graph_kind *kinds = result_is_sweep(result) ? SWEEP_KINDS : RESULT_KINDS;
    if (!check_names(kinds, request.only, error)) return NULL;
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func(graph_free);
    for (const graph_kind *kind = kinds; kind->name; kind++) {
        if (request.only && !g_strv_contains(request.only, kind->name)) continue;
        add_kind(graphs, kind, result, request);
    }
    g_autofree GError **errors = g_new0(GError *, graphs->len + 1);
    parallel_for(graphs->len, 0, render_one, &(rendering){graphs, request.format, errors});
    bool failed = false;
    for (size_t i = 0; i < graphs->len; i++) {
        if (!errors[i]) continue;
        g_propagate_error(failed ? NULL : error, errors[i]);
        failed = true;
    }
    return failed ? NULL : g_steal_pointer(&graphs);
}
