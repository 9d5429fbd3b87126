/* What the graphs over time share: lines from a result's series, and the shading of SEVs. */
#include "report/graphs/kinds.h"

#include <math.h>

enum { STAIRS_MAX = 150, OWN_ENTRIES_MAX = 3 };

void series_title(canvas *c, const slide *s, const char *title) {
    double step_s = result_number(s->models[0], "series.step_s");
    g_autofree char *note =
        g_strconcat(result_seeds(s->result) > 1 ? "first seed, " : "",
                    step_s > MINUTE_S ? "each point is the worst minute in " : "minute by minute",
                    step_s > MINUTE_S ? format_time(step_s).text : "", NULL);
    slide_title(c, s, title, note);
}

void series_span(const cJSON *values, double *low, double *high) {
    EACH(item, cJSON_IsArray(values) ? values->child : NULL) {
        *low = fmin(*low, cJSON_GetNumberValue(item));
        *high = fmax(*high, cJSON_GetNumberValue(item));
    }
}

void series_span_of_models(const slide *s, const char *path, double *low, double *high) {
    for (size_t i = 0; i < s->count; i++) series_span(json_find(s->models[i], path), low, high);
}

/* Few steps are drawn as stairs, and many by their middles. A level stretch is two points. */
static void add_points(canvas *c, const cJSON *first, double step_s, double duration_s,
                       double least) {
    double inset = result_count(first) > STAIRS_MAX ? 0.5 : 0, start = 0, end = 0;
    EACH(item, first) {
        double value = cJSON_GetNumberValue(item);
        end++;
        if (item->next && cJSON_GetNumberValue(item->next) == value) continue;
        if (value < least) value = least;
        panel_add(c, fmin((start + inset) * step_s, duration_s), value);
        if (end - start > 2 * inset) panel_add(c, fmin((end - inset) * step_s, duration_s), value);
        start = end;
    }
}

void series_line(canvas *c, const slide *s, size_t model, const cJSON *values, line_style style) {
    double step_s = result_number(s->models[model], "series.step_s"), low = NAN, high = NAN;
    series_span(values, &low, &high);
    if (isnan(high) || !(step_s > 0)) return;
    if (style.thin_if_dense && result_count(values->child) > STAIRS_MAX) style.width *= 0.6;
    g_autofree char *columns = g_strconcat("time_s ", values->string, NULL);
    if (style.filled) {
        panel_plot(
            c, columns,
            "with filledcurves x1 fillcolor rgb '%s' fillstyle transparent solid 0.3 noborder",
            style.colour);
        add_points(c, values->child, step_s, s->duration_s, style.floor);
    }
    panel_plot(c, columns, "with lines linecolor rgb '%s' linewidth %g%s", style.colour,
               style.width, style.dashed ? " dashtype (10,12)" : "");
    add_points(c, values->child, step_s, s->duration_s, style.floor);
}

const char *sev_colour(int level, bool strong) {
    static const char *const COLOURS[2][SEV_LEVELS] = {{"#f7ccd3", "#fce29a", "#dcdfe8"},
                                                       {"#a50f2d", "#eeb422", "#8590a6"}};
    return COLOURS[strong][level - 1];
}

GArray *series_sev_spans(const slide *s, size_t model, const char *tenant, int level,
                         double width) {
    GArray *spans = g_array_new(false, false, sizeof(time_span));
    double least_s = s->duration_s * 3 / width;
    EACH(incident, result_items(s->models[model], "sev.incidents")) {
        const cJSON *own = tenant ? json_get(json_get(incident, "tenants"), tenant) : incident;
        double start_s = result_number(own, "start_s");
        if (isnan(start_s) || result_sev_level(incident) != level) continue;
        time_span span = {.from_s = CLAMP(start_s, 0, s->duration_s - least_s)};
        span.to_s = fmin(fmax(result_number(own, "end_s"), span.from_s + least_s), s->duration_s);
        time_span *last = spans->len ? &g_array_index(spans, time_span, spans->len - 1) : NULL;
        if (last && span.from_s <= last->to_s) {
            last->to_s = fmax(last->to_s, span.to_s);
        } else {
            g_array_append_val(spans, span);
        }
    }
    return spans;
}

void series_shade_sevs(canvas *c, const slide *s, size_t model, const char *tenant, double width) {
    for (int level = SEV_LEVELS; level >= 1; level--) {
        g_autoptr(GArray) spans = series_sev_spans(s, model, tenant, level, width);
        for (size_t i = 0; i < spans->len; i++) {
            time_span span = g_array_index(spans, time_span, i);
            panel_shade(c, span.from_s, span.to_s, sev_colour(level, false));
        }
    }
}

void series_legend(canvas *c, const slide *s, const legend_entry *own, size_t count, bool strong) {
    static const char *const NAMES[SEV_LEVELS] = {"SEV1", "SEV2", "SEV3"};
    legend_entry entries[OWN_ENTRIES_MAX + SEV_LEVELS];
    g_assert(count <= OWN_ENTRIES_MAX);
    for (size_t i = 0; i < count; i++) entries[i] = own[i];
    for (int level = 1; level <= SEV_LEVELS; level++) {
        bool occurs = false;
        for (size_t i = 0; i < s->count; i++) {
            EACH(incident, result_items(s->models[i], "sev.incidents")) {
                occurs |= result_sev_level(incident) == level;
            }
        }
        if (!occurs) continue;
        entries[count++] = (legend_entry){NAMES[level - 1], sev_colour(level, strong), MARK_BOX};
    }
    canvas_legend(c, entries, count);
}
