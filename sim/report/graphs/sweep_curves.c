/* A sweep's figures against one of its settings, with their intervals. */
#include "report/graphs/kinds.h"

#include "base/vector.h"
#include <math.h>

enum { NAMED_TICKS_MAX = 8, MARKED_POINTS_MAX = 30 };

static const struct {
    const char *title, *path;
    formatter format;
} CURVES[] = {{"Failed requests (% of all)", "failure_rate", format_tick_percent},
              {"Throttled attempts (% of all)", "throttle_rate", format_tick_percent},
              {"Bad tenant-minutes in SEVs", "sev.tenant_minutes", format_compact},
              {"Cost (USD a month)", "cost.monthly_usd", format_compact}};

typedef struct {
    const cJSON *point;
    double x;
} stop;

typedef VECTOR(stop) stops;

static int compare_stops(const void *a, const void *b) {
    return COMPARE(((const stop *)a)->x, ((const stop *)b)->x);
}

static const cJSON *item_of(const cJSON *point, const char *list, size_t index) {
    return cJSON_GetArrayItem(json_get(point, list), (int)index);
}

/* Values that were typed as plain numbers stand on a scale. Times, sizes and words are evenly
 * spaced under their own names. */
static bool place_stops(stops *all, size_t setting) {
    bool numbers = all->count > 1;
    for (size_t i = 0; i < all->count; i++) {
        const char *typed = cJSON_GetStringValue(item_of(all->at[i].point, "labels", setting));
        all->at[i].x = cJSON_GetNumberValue(item_of(all->at[i].point, "values", setting));
        numbers &= fabs(all->at[i].x) < 1e30 && typed && !typed[strspn(typed, "0123456789.eE+-")];
    }
    for (size_t i = 0; !numbers && i < all->count; i++) all->at[i].x = (double)i;
    vector_sort(*all, compare_stops);
    return numbers;
}

static axis axis_of_stops(const stops *all, bool numbers) {
    double low = all->at[0].x, high = all->at[all->count - 1].x;
    if (!numbers) return (axis){-0.5, high + 0.5, .step = 1e9};
    if (low > 0 && high >= 100 * low) return axis_log(low, high, 6, format_compact);
    return axis_linear(low, high, 6, high - low < fabs(high) / 20 ? format_count : format_compact);
}

static void name_stops(canvas *c, const stops *all, size_t setting, area place, axis x) {
    size_t every = (all->count - 1) / NAMED_TICKS_MAX + 1;
    text_style style = {14, place.width * (double)every / (double)all->count - 8, CENTRE,
                        .colour = FAINT_INK};
    for (size_t i = 0; i < all->count; i += every) {
        canvas_text(c, place.x + place.width * axis_share(x, all->at[i].x),
                    place.y + place.height + 16, style,
                    cJSON_GetStringValue(item_of(all->at[i].point, "labels", setting)));
    }
}

static const cJSON *figure_at(const stop *at, const cJSON *model, const char *path) {
    return json_find(json_get(json_get(at->point, "models"), model->string), path);
}

static void add_curve(canvas *c, const slide *s, size_t model, const stops *all, const char *path) {
    double thick = s->count > 1 ? (double)(s->count - 1 - model) / (double)(s->count - 1) : 0;
    g_autofree char *columns = g_strdup_printf("setting %s low high", path);
    for (int pass = result_seeds(s->result) > 1 ? 0 : 1; pass < 2; pass++) {
        if (pass == 0) {
            panel_plot(
                c, columns,
                "using 1:2:3:4 with yerrorbars pointtype -1 linewidth 1.5 linecolor rgb '%s'",
                s->colours[model]);
        } else {
            panel_plot(
                c, columns,
                "with linespoints pointtype %d pointsize %.2f linewidth %.2f linecolor rgb '%s'",
                all->count > MARKED_POINTS_MAX ? -1 : 7, 0.55 + 0.4 * thick, 1.8 + 2.5 * thick,
                s->colours[model]);
        }
        for (size_t i = 0; i < all->count; i++) {
            const cJSON *figure = figure_at(&all->at[i], s->models[model], path);
            panel_add(c, all->at[i].x, json_number(figure, "mean"), json_number(figure, "low"),
                      json_number(figure, "high"));
        }
    }
}

static void add_panels(canvas *c, const slide *s, stops *all, size_t setting, const char *path) {
    grid g = {2, 2, 64, 100, 48};
    bool numbers = place_stops(all, setting);
    canvas_axis_titles(c, g, path, NULL);
    for (size_t k = 0; k < G_N_ELEMENTS(CURVES); k++) {
        double high = 0;
        for (size_t i = 0; i < all->count; i++) {
            for (size_t m = 0; m < s->count; m++) {
                const cJSON *f = figure_at(&all->at[i], s->models[m], CURVES[k].path);
                high = fmax(high, fmax(json_number(f, "mean"), json_number(f, "high")));
            }
        }
        area place = canvas_cell(c, g, k / 2, k % 2);
        axis x = axis_of_stops(all, numbers);
        axis y = axis_linear(0, high > 0 ? fmax(high, 1e-5) : 1, 5, CURVES[k].format);
        if (k < 2) x.format = NULL;
        if (k >= 2 && !numbers) name_stops(c, all, setting, place, x);
        canvas_text(c, place.x, place.y - 20, (text_style){16, .bold = true}, CURVES[k].title);
        panel_start(c, place, x, y);
        for (size_t i = 0; i < s->count; i++) add_curve(c, s, i, all, CURVES[k].path);
        panel_finish(c);
    }
}

/* The setting with the most values runs along the axis. */
static size_t main_setting(const cJSON *sweep) {
    size_t best = 0, most = 0, index = 0;
    EACH(setting, result_items(sweep, "vary")) {
        size_t count = result_count(result_items(setting, "values"));
        if (count > most) best = index;
        most = MAX(most, count);
        index++;
    }
    return best;
}

bool draw_sweep_curves(canvas *c, const slide *s) {
    size_t setting = main_setting(s->result);
    const char *path = json_text(item_of(s->result, "vary", setting), "path");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *first = NULL;
    g_autofree char *wanted = NULL;
    stops all = {0};
    EACH(point, result_items(s->result, "points")) {
        char *others = sweep_point_name(point, setting);
        bool fresh = g_hash_table_add(seen, others);
        if (fresh && g_hash_table_size(seen) == s->part + 1) {
            first = point;
            wanted = g_strdup(others);
        }
        if (wanted && g_str_equal(wanted, others)) *vector_push(all) = (stop){.point = point};
    }
    if (all.count == 0 || !path) {
        vector_free(all);
        return false;
    }
    g_autofree char *title = g_strconcat("Failures, SEVs and cost against ", path, NULL);
    g_autoptr(GString) note = g_string_new(NULL);
    size_t index = 0;
    EACH(other, result_items(s->result, "vary")) {
        const char *name = json_text(other, "path");
        const char *value = cJSON_GetStringValue(item_of(first, "labels", index));
        if (index++ != setting && name && value)
            g_string_append_printf(note, "%s=%s, ", name, value);
    }
    g_string_append(note, format_several(result_seeds(s->result), "seed").text);
    if (result_seeds(s->result) > 1) g_string_append(note, ": means and their 95% intervals");
    slide_title(c, s, title, note->str);
    slide_legend_of_models(c, s);
    add_panels(c, s, &all, setting, path);
    vector_free(all);
    return true;
}
