/* Graphs over time with a panel for each model, all on one scale. */
#include "report/graphs/kinds.h"

#include "report/summary.h"
#include <math.h>

static grid grid_of_models(const slide *s) {
    size_t columns = s->count > 4 ? 2 : 1;
    return (grid){(s->count + columns - 1) / columns, columns, 84, 44, 42};
}

static double ticks_in(const slide *s) {
    size_t rows = grid_of_models(s).rows;
    return rows > 3 ? 2 : rows > 1 ? 4 : 8;
}

/* Starts a model's panel under its name and a remark. Returns where it lies. */
static area start_model(canvas *c, const slide *s, size_t model, axis y, const char *remark) {
    grid g = grid_of_models(s);
    size_t row = model % g.rows, column = model / g.rows;
    area place = canvas_cell(c, g, row, column);
    axis x = axis_time(s->duration_s, g.columns > 1 ? 7 : 12);
    if (model == 0) canvas_axis_titles(c, g, x.title, y.title);
    if (row + 1 < g.rows && model + 1 < s->count) x.format = NULL;
    if (column > 0) y.format = NULL;
    double right = place.x + place.width, line = place.y - 15;
    double name_end = slide_model_name(c, s, model, place.x, line, place.width * 0.45);
    canvas_text(c, right, line, (text_style){14, right - name_end - 16, RIGHT, .colour = FAINT_INK},
                remark);
    panel_start(c, place, x, y);
    return place;
}

static const cJSON *series_of(const slide *s, size_t model, const char *name) {
    return json_get(json_get(s->models[model], "series"), name);
}

static double extreme(const cJSON *values, bool highest) {
    double low = NAN, high = NAN;
    series_span(values, &low, &high);
    return highest ? high : low;
}

bool draw_failure_rate(canvas *c, const slide *s) {
    double low = NAN, high = NAN;
    series_span_of_models(s, "series.failure_rate", &low, &high);
    if (isnan(high)) return false;
    series_title(c, s, "Failure rate over time, with SEVs shaded");
    series_legend(c, s, NULL, 0, false);
    axis y = axis_linear(0, high > 0 ? fmax(high, 1e-5) : 0.01, ticks_in(s), format_tick_percent);
    y.title = "Failed requests (% of all)";
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *rates = series_of(s, i, "failure_rate");
        g_autofree char *sevs = summary_sev_counts(s->models[i]);
        double worst = extreme(rates, true);
        g_autofree char *remark = g_strconcat(result_seeds(s->result) > 1 ? "" : sevs,
                                              result_seeds(s->result) > 1 ? "" : ", ",
                                              worst > 0 ? "worst minute " : "nothing failed",
                                              worst > 0 ? format_percent(worst).text : "", NULL);
        area place = start_model(c, s, i, y, remark);
        series_shade_sevs(c, s, i, NULL, place.width);
        series_line(c, s, i, rates,
                    (line_style){s->colours[i], 2.4, .filled = true, .thin_if_dense = true});
        panel_finish(c);
    }
    return true;
}

bool draw_demand(canvas *c, const slide *s) {
    double low = NAN, high = NAN;
    series_span_of_models(s, "series.demand", &low, &high);
    if (isnan(high)) return false;
    /* Serverless capacity can be hundreds of times the demand, and would flatten all else. */
    double shown_max = high > 0 ? 6 * high : INFINITY;
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *capacity = series_of(s, i, "capacity");
        if (extreme(capacity, false) <= shown_max)
            high = fmax(high, fmin(extreme(capacity, true), shown_max));
    }
    series_title(c, s, "Demand against capacity, over all containers");
    const legend_entry entries[] = {{"demand (in the model's colour)", GREY, MARK_LINE},
                                    {"capacity", INK, MARK_DASHES}};
    series_legend(c, s, entries, G_N_ELEMENTS(entries), false);
    axis y = axis_linear(0, high, ticks_in(s), format_compact);
    y.title = "RU/s";
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *demand = series_of(s, i, "demand"), *capacity = series_of(s, i, "capacity");
        g_autofree char *remark = g_strdup_printf(
            "peak %s, capacity up to %s%s", format_compact(extreme(demand, true)).text,
            format_compact(extreme(capacity, true)).text,
            extreme(capacity, true) > y.high ? " (off the scale)" : " RU/s");
        area place = start_model(c, s, i, y, remark);
        series_shade_sevs(c, s, i, NULL, place.width);
        series_line(c, s, i, demand, (line_style){s->colours[i], 1.5, .filled = true});
        series_line(c, s, i, capacity, (line_style){INK, 2, .dashed = true});
        panel_finish(c);
    }
    return true;
}

bool draw_headroom(canvas *c, const slide *s) {
    double low = NAN, high = NAN;
    series_span_of_models(s, "series.headroom_aggregate", &low, &high);
    series_span_of_models(s, "series.headroom_partition", &low, &high);
    if (isnan(low)) return false;
    series_title(c, s, "Headroom of a whole container against its worst partition");
    const legend_entry entries[] = {{"worst partition (in the model's colour)", GREY, MARK_LINE},
                                    {"fullest container", INK, MARK_HAIR}};
    series_legend(c, s, entries, G_N_ELEMENTS(entries), false);
    axis y = axis_linear(CLAMP(low, -1, 0), 1, ticks_in(s), format_tick_percent);
    y.title = low < -1 ? "Headroom (% of capacity, cut off at -100%)" : "Headroom (% of capacity)";
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *whole = series_of(s, i, "headroom_aggregate");
        const cJSON *part = series_of(s, i, "headroom_partition");
        g_autofree char *remark = g_strdup_printf("least: container %s, partition %s",
                                                  format_percent(extreme(whole, false)).text,
                                                  format_percent(extreme(part, false)).text);
        area place = start_model(c, s, i, y, remark);
        series_shade_sevs(c, s, i, NULL, place.width);
        panel_plot(c, "time_s overload_below", "with lines linecolor rgb '" FAINT_INK "'");
        panel_add(c, 0, 0);
        panel_add(c, s->duration_s, 0);
        series_line(c, s, i, part,
                    (line_style){s->colours[i], 2.8, .thin_if_dense = true, .floor = y.low});
        series_line(c, s, i, whole, (line_style){INK, 1.2, .thin_if_dense = true, .floor = y.low});
        panel_finish(c);
    }
    return true;
}

/* Blues while a partition copes, and then yellow to dark red. */
static const struct {
    double up_to;
    const char *name, *colour;
} LOADS[] = {{0.25, "under 25%", "#eef4fa"},   {0.5, "to 50%", "#c6dbef"},
             {0.8, "to 80%", "#8bbcdd"},       {1, "to 100%", "#fed976"},
             {1.5, "to 150%", "#f0642d"},      {10, "to 10 times", "#b0122e"},
             {100, "to 100 times", "#6a0624"}, {INFINITY, "more", "#1f0210"}};

/* An image needs two cells each way, so a lone band or step is drawn as two halves. */
static void add_heat(canvas *c, const cJSON *heat, double duration_s) {
    const cJSON *band = result_items(heat, "load");
    size_t bands = result_count(band), steps = result_count(band ? band->child : NULL);
    EACH(each, band) steps = MIN(steps, result_count(each->child));
    size_t rows = MAX(bands, 2), columns = MAX(steps, 2);
    double span_s = steps > 1 ? json_number(heat, "step_s") * (double)steps : duration_s;
    if (!band || steps == 0 || !(span_s > 0 && span_s < 3 * duration_s + MINUTE_S)) return;
    panel_plot(c, "time_s hash_position demand_over_limit colour", "using 1:2:4 with image");
    for (size_t row = 0; row < rows; row++, band = band->next ? band->next : band) {
        const cJSON *cell = band->child;
        for (size_t i = 0; i < columns; i++, cell = cell->next ? cell->next : cell) {
            double load = fmax(cJSON_GetNumberValue(cell), 0), shade = 0;
            for (size_t k = 0; load > LOADS[k].up_to; k++) shade++;
            panel_add(c, ((double)i + 0.5) * span_s / (double)columns,
                      ((double)row + 0.5) / (double)rows, load, shade);
        }
    }
}

bool draw_heat(canvas *c, const slide *s) {
    enum { SHADES = G_N_ELEMENTS(LOADS) };
    bool any = false;
    for (size_t i = 0; i < s->count; i++)
        any |= result_items(s->models[i], "series.heat.load") != NULL;
    if (!any) return false;
    slide_title(c, s, "Load on the partitions over time",
                "demand as a share of the limit, for the worst partition and minute in each cell");
    legend_entry entries[SHADES];
    g_string_append_printf(c->script, "set cbrange [0:%d]\nset palette defined (", SHADES - 1);
    for (size_t i = 0; i < SHADES; i++) {
        entries[i] = (legend_entry){LOADS[i].name, LOADS[i].colour, MARK_BOX};
        g_string_append_printf(c->script, "%zu '%s'%s", i, LOADS[i].colour,
                               i + 1 < SHADES ? ", " : ")\n");
    }
    canvas_legend(c, entries, SHADES);
    axis y = {0, 1, 0.5, .format = format_tick_percent, .title = "Place in the hash range (%)"};
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *heat = series_of(s, i, "heat");
        const char *name = json_text(heat, "container");
        const cJSON *container = json_get(json_get(s->models[i], "containers"), name ? name : "");
        g_autofree char *remark =
            g_strdup_printf("%s: %s at the end", name ? name : "-",
                            format_several(json_number(container, "partitions"), "partition").text);
        start_model(c, s, i, y, remark);
        add_heat(c, heat, s->duration_s);
        panel_finish(c);
    }
    return true;
}
