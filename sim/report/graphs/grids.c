/* Graphs over time with a row of panels for each tenant, or for each figure of the store. */
#include "report/graphs/kinds.h"

#include <math.h>

enum { TENANT_ROWS_MAX = 5 };

static const cJSON *tenant_series(const cJSON *model, const char *tenant, const char *name) {
    return json_get(json_get(json_find(model, "series.tenants"), tenant), name);
}

static void add_tenant_row(canvas *c, const slide *s, grid g, size_t row, const char *name) {
    double low = NAN, high = NAN;
    for (size_t i = 0; i < s->count; i++) {
        series_span(tenant_series(s->models[i], name, "failure_rate"), &low, &high);
        series_span(tenant_series(s->models[i], name, "throttle_rate"), &low, &high);
    }
    axis y =
        axis_linear(0, high > 0 ? fmax(high, 1e-5) : 0.01, g.rows > 3 ? 2 : 4, format_tick_percent);
    axis x = axis_time(s->duration_s, 15 / (double)g.columns);
    if (row + 1 < g.rows) x.format = NULL;
    for (size_t i = 0; i < s->count; i++, y.format = NULL) {
        area place = canvas_cell(c, g, row, i);
        const cJSON *model = s->models[i], *tenant = json_get(json_get(model, "tenants"), name);
        const cJSON *throttled = tenant_series(model, name, "throttle_rate");
        g_autofree char *remark =
            json_number(tenant, "throttled") > 0
                ? g_strdup_printf("%s failed%s",
                                  format_percent(json_number(tenant, "failure_rate")).text,
                                  throttled ? "" : " (no series)")
                : g_strdup("never throttled");
        double taken = canvas_text(c, place.x + place.width, place.y - 13,
                                   (text_style){13, .align = RIGHT, .colour = FAINT_INK}, remark);
        canvas_text(c, place.x, place.y - 13,
                    (text_style){14, .width_max = place.width - taken - 12}, name);
        if (row == 0) slide_model_name(c, s, i, place.x, place.y - g.heading - 8, place.width);
        panel_start(c, place, x, y);
        series_shade_sevs(c, s, i, name, place.width);
        series_line(c, s, i, throttled, (line_style){FAINT_INK, 1, .thin_if_dense = true});
        series_line(c, s, i, tenant_series(model, name, "failure_rate"),
                    (line_style){s->colours[i], 2.4, .thin_if_dense = true});
        panel_finish(c);
    }
}

/* A result has series for only so many tenants, and those that lack one go last. */
static GPtrArray *tenants_to_draw(const slide *s, const GPtrArray *names) {
    GPtrArray *chosen = g_ptr_array_new();
    g_autoptr(GHashTable) lacking = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *model = s->models[i];
        g_autoptr(GHashTable) series = result_index(json_find(model, "series.tenants"));
        EACH(tenant, result_members(model, "tenants")) {
            if (json_number(tenant, "failed") > 0 &&
                !g_hash_table_contains(series, tenant->string)) {
                g_hash_table_add(lacking, tenant->string);
            }
        }
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < names->len && chosen->len < TENANT_ROWS_MAX; i++) {
            if (g_hash_table_contains(lacking, names->pdata[i]) == pass)
                g_ptr_array_add(chosen, names->pdata[i]);
        }
    }
    return chosen;
}

bool draw_tenants(canvas *c, const slide *s) {
    g_autoptr(GPtrArray) names = result_tenants_by_harm(s->models[0], s->count);
    if (names->len == 0 || !json_get(s->models[0], "series")) return false;
    g_autoptr(GPtrArray) chosen = tenants_to_draw(s, names);
    grid g = {chosen->len, s->count, 84, 30, 36};
    g_autofree char *title =
        g.rows < names->len
            ? g_strdup_printf(
                  "Failure and throttle rate of %zu of the worst-hit tenants, out of %s", g.rows,
                  units_count(names->len).text)
            : g_strdup("Failure and throttle rate of each tenant");
    series_title(c, s, title);
    const legend_entry entries[] = {{"requests failed (in colour)", GREY, MARK_LINE},
                                    {"attempts throttled", FAINT_INK, MARK_HAIR}};
    series_legend(c, s, entries, G_N_ELEMENTS(entries), false);
    c->top += 24;
    canvas_axis_titles(c, g, axis_time(s->duration_s, 1).title,
                       "Share of the tenant's traffic (%)");
    for (size_t row = 0; row < g.rows; row++) add_tenant_row(c, s, g, row, chosen->pdata[row]);
    return true;
}

bool draw_storage(canvas *c, const slide *s) {
    static const struct {
        const char *path, *title;
        formatter format;
    } ROWS[] = {{"series.storage_gb", "Stored data", format_size},
                {"series.partitions", "Physical partitions", format_compact},
                {"series.partition_limit", "Lowest limit of a partition (RU/s)", format_compact}};
    if (!result_items(s->models[0], "series.partitions")) return false;
    slide_title(c, s, "Stored data, partitions and the limit of each, over time",
                s->count > 1 ? "models that agree are drawn one inside the other" : NULL);
    slide_legend_of_models(c, s);
    grid g = {G_N_ELEMENTS(ROWS), 1, 64, 0, 42};
    canvas_axis_titles(c, g, axis_time(s->duration_s, 1).title, NULL);
    for (size_t row = 0; row < g.rows; row++) {
        double low = NAN, high = NAN;
        series_span_of_models(s, ROWS[row].path, &low, &high);
        axis x = axis_time(s->duration_s, 12), y = axis_whole(high, 4, ROWS[row].format);
        if (low > 0 && high > 30 * low) y = axis_log(low, high * 1.2, 4, ROWS[row].format);
        if (row + 1 < g.rows) x.format = NULL;
        area place = canvas_cell(c, g, row, 0);
        g_autofree char *title = g_strconcat(ROWS[row].title, y.log ? ", log scale" : "", NULL);
        canvas_text(c, place.x, place.y - 15, (text_style){16, .bold = true}, title);
        panel_start(c, place, x, y);
        for (size_t i = 0; i < s->count; i++) {
            double width = 2 + (double)(s->count - 1 - i) * 3;
            series_line(c, s, i, json_find(s->models[i], ROWS[row].path),
                        (line_style){s->colours[i], .width = width});
        }
        panel_finish(c);
    }
    return true;
}
