/* Graphs of horizontal bars: the models side by side, their incidents, and their hottest keys. */
#include "report/graphs/kinds.h"

#include "base/vector.h"
#include "report/summary.h"
#include <math.h>

#define LANE_HEIGHT_MAX 80.0
enum { LANES_MAX = 24, NAME_WIDTH_MAX = 280 };

/* Lanes count down from the top, and lane 0 spans 0 to 1. */
static axis lanes_axis(double count) {
    return (axis){.low = count, .high = 0};
}

static void start_bars(canvas *c, const char *colour) {
    panel_plot(c, "from to top bottom",
               "using 1:3:1:2:3:4 with boxxyerror fillcolor rgb '%s' fillstyle solid noborder",
               colour);
}

static void add_bar(canvas *c, double lane, double from, double to) {
    panel_add(c, from, to, lane + 0.16, lane + 0.84);
}

static const struct {
    const char *title, *path;
    formatter format;
} MEASURES[] = {{"SEV1 incidents", "sev.sev1", format_count},
                {"All incidents", "sev.count", format_count},
                {"Bad tenant-minutes in SEVs", "sev.tenant_minutes", format_count},
                {"Failed requests (% of all)", "failure_rate", format_percent},
                {"Cost (USD a month)", "cost.monthly_usd", format_money},
                {"Toil (changes, pages, containers)", "toil.total", format_count}};

static void add_measure(canvas *c, const slide *s, area place, size_t measure) {
    const double value_room = 92;
    const char *path = MEASURES[measure].path;
    double high = 0, lane = place.height / (double)s->count;
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *figures = result_figures(s->models[i]);
        high = fmax(high, fmax(result_number(figures, path),
                               json_number(json_find(figures, path), "high")));
    }
    canvas_text(c, place.x, place.y - 16, (text_style){16, place.width + 20, .bold = true},
                MEASURES[measure].title);
    axis x = {0, .high = high > 0 ? CLAMP(high, 1e-20, 1e30) : 1};
    place.width -= value_room;
    panel_start(c, place, x, lanes_axis((double)s->count));
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *figures = result_figures(s->models[i]), *spread = json_find(figures, path);
        double value = result_number(figures, path), middle = (double)i + 0.5;
        double low = json_number(spread, "low"), end = fmax(value, json_number(spread, "high"));
        start_bars(c, s->colours[i]);
        add_bar(c, (double)i, 0, fmax(value, 0));
        if (end > low) {
            panel_plot(c, "interval lane", "with lines linecolor rgb '" INK "' linewidth 2");
            panel_add(c, low, middle);
            panel_add(c, end, middle);
        }
        canvas_text(c, place.x + place.width * fmin(fmax(axis_share(x, end), 0), 1) + 8,
                    place.y + middle * lane, (text_style){.size = fmin(17, lane * 0.75)},
                    MEASURES[measure].format(value).text);
    }
    panel_finish(c);
}

bool draw_comparison(canvas *c, const slide *s) {
    slide_title(c, s, "The models side by side",
                result_seeds(s->result) > 1 ? "means and their 95% intervals; less is better"
                                            : "less is better in every panel");
    text_style name = {s->count > 8 ? 14 : 16, 200, .align = RIGHT};
    grid g = {2, 3, .column_gap = 24, .heading = 56};
    for (size_t i = 0; i < s->count; i++) {
        g.left = fmax(g.left, canvas_text_width(name, s->models[i]->string) + 12);
    }
    for (size_t m = 0; m < G_N_ELEMENTS(MEASURES); m++) {
        area place = canvas_cell(c, g, m / g.columns, m % g.columns);
        place.height = fmin(place.height, 90 * (double)s->count);
        for (size_t i = 0; m % g.columns == 0 && i < s->count; i++) {
            canvas_text(c, place.x - 12,
                        place.y + place.height * ((double)i + 0.5) / (double)s->count, name,
                        s->models[i]->string);
        }
        add_measure(c, s, place, m);
    }
    return true;
}

/* ---- Lanes: under each model's name, a few named rows that share one axis. */

typedef struct {
    size_t model;
    const char *name; /* NULL for the model's own lane */
    char *remark;
    double value;
} lane;

typedef VECTOR(lane) lanes;

/* The most that one model gets, when what the others do not want goes to those that do. */
static size_t lanes_for_each_model(const slide *s, const size_t *wanted) {
    for (size_t most = 12; most > 1; most--) {
        size_t total = s->count;
        for (size_t i = 0; i < s->count; i++) total += MIN(wanted[i], most);
        if (total <= LANES_MAX) return most;
    }
    return 1;
}

/* Writes the names and the remarks, and starts the panel between them. Frees the remarks. */
static area start_lanes(canvas *c, const slide *s, lanes *all, axis x) {
    const double gap = 14;
    area place = canvas_cell(c, (grid){1, 1, .heading = 4}, 0, 0);
    double height = fmin(place.height / (double)all->count, LANE_HEIGHT_MAX), left = 0, right = 30;
    text_style name = {15, NAME_WIDTH_MAX, .align = LEFT}, remark = {14, 350, .colour = FAINT_INK};
    text_style model = {16, NAME_WIDTH_MAX, .bold = true};
    for (const lane *l = all->at; l < all->at + all->count; l++) {
        left = fmax(left, l->name ? canvas_text_width(name, l->name)
                                  : canvas_text_width(model, s->models[l->model]->string));
        right = fmax(right, canvas_text_width(remark, l->remark));
    }
    place = (area){place.x + 20 + left + gap, place.y, place.width - 20 - left - right - 2 * gap,
                   height * (double)all->count};
    for (size_t i = 0; i < all->count; i++) {
        lane *l = &all->at[i];
        double y = place.y + height * ((double)i + 0.5);
        if (l->name) {
            canvas_text(c, CANVAS_MARGIN + 20, y, name, l->name);
        } else {
            slide_model_name(c, s, l->model, CANVAS_MARGIN, y, NAME_WIDTH_MAX + 20);
            canvas_box(c,
                       (area){CANVAS_MARGIN, y - height / 2, CANVAS_WIDTH - 2 * CANVAS_MARGIN, 1},
                       GREY);
        }
        canvas_text(c, place.x + place.width + gap, y, remark, l->remark);
        g_clear_pointer(&l->remark, g_free);
    }
    canvas_text(c, place.x + place.width / 2, place.y + place.height + 44,
                (text_style){.align = CENTRE, .colour = FAINT_INK}, x.title);
    panel_start(c, place, x, lanes_axis((double)all->count));
    return place;
}

static char *describe_outages(const cJSON *model, const char *tenant) {
    g_autoptr(cJSON) causes = result_minutes_by_cause(model, tenant);
    const cJSON *chief = causes->child;
    double minutes = 0;
    EACH(cause, causes->child) {
        minutes += cause->valuedouble;
        if (cause->valuedouble > chief->valuedouble) chief = cause;
    }
    if (!chief) return g_strdup("");
    return g_strdup_printf("%s, %s%s", format_several(minutes, "bad minute").text,
                           causes->child->next ? "mostly " : "", chief->string);
}

static GHashTable *tenants_hit(const cJSON *model) {
    GHashTable *hit = g_hash_table_new(g_str_hash, g_str_equal);
    EACH(incident, result_items(model, "sev.incidents")) {
        EACH(tenant, result_members(incident, "tenants")) g_hash_table_add(hit, tenant->string);
    }
    return hit;
}

static void add_incident_lanes(lanes *all, const slide *s, size_t model, size_t most) {
    g_autoptr(GPtrArray) names = result_tenants_by_harm(s->models[model], 1);
    g_autoptr(GHashTable) hit = tenants_hit(s->models[model]);
    size_t shown = 0, count = g_hash_table_size(hit);
    g_autofree char *sevs = summary_sev_counts(s->models[model]);
    *vector_push(*all) =
        (lane){model, .remark = count > most ? g_strdup_printf("%s; %zu of %s tenants", sevs, most,
                                                               units_count((double)count).text)
                                             : g_strdup(sevs)};
    for (size_t i = 0; i < names->len && shown < most; i++) {
        const char *name = names->pdata[i];
        if (!g_hash_table_contains(hit, name)) continue;
        *vector_push(*all) =
            (lane){model, name, .remark = describe_outages(s->models[model], name)};
        shown++;
    }
}

bool draw_incidents(canvas *c, const slide *s) {
    if (!json_get(s->models[0], "sev")) return false;
    slide_title(c, s, "Incidents over time, and the tenants that they hit",
                result_seeds(s->result) > 1 ? "first seed" : NULL);
    series_legend(c, s, NULL, 0, true);
    lanes all = {0};
    size_t wanted[SLIDE_MODELS_MAX] = {0};
    for (size_t i = 0; i < s->count; i++) {
        g_autoptr(GHashTable) hit = tenants_hit(s->models[i]);
        wanted[i] = g_hash_table_size(hit);
    }
    for (size_t i = 0; i < s->count; i++)
        add_incident_lanes(&all, s, i, lanes_for_each_model(s, wanted));
    area place = start_lanes(c, s, &all, axis_time(s->duration_s, 10));
    for (int level = SEV_LEVELS; level >= 1; level--) {
        bool started = false;
        for (size_t i = 0; i < all.count; i++) {
            const lane *l = &all.at[i];
            g_autoptr(GArray) spans = series_sev_spans(s, l->model, l->name, level, place.width);
            for (size_t k = 0; k < spans->len; k++, started = true) {
                if (!started) start_bars(c, sev_colour(level, true));
                time_span span = g_array_index(spans, time_span, k);
                add_bar(c, (double)i, span.from_s, span.to_s);
            }
        }
    }
    panel_finish(c);
    vector_free(all);
    return true;
}

bool draw_keys(canvas *c, const slide *s) {
    if (!json_get(s->models[0], "throttled_keys")) return false;
    slide_title(c, s, "The most throttled keys", result_seeds(s->result) > 1 ? "first seed" : NULL);
    lanes all = {0};
    double high = 0;
    size_t wanted[SLIDE_MODELS_MAX] = {0};
    for (size_t i = 0; i < s->count; i++)
        wanted[i] = result_count(result_items(s->models[i], "throttled_keys"));
    for (size_t i = 0; i < s->count; i++) {
        const cJSON *key = result_items(s->models[i], "throttled_keys");
        double throttled = json_number(s->models[i], "throttled");
        *vector_push(all) =
            (lane){i, .remark = throttled > 0 ? g_strdup_printf("%s throttled in all%s",
                                                                format_compact(throttled).text,
                                                                key ? "" : ", on no one key")
                                              : g_strdup("nothing throttled")};
        for (size_t n = 0; key && n < lanes_for_each_model(s, wanted); key = key->next, n++) {
            const char *name = json_text(key, "key"), *container = json_text(key, "container");
            double value = fmax(result_number(key, "throttled"), 0);
            *vector_push(all) = (lane){i, name ? name : "-",
                                       g_strdup_printf("%s in %s", format_compact(value).text,
                                                       container ? container : "-"),
                                       .value = value};
            high = fmax(high, value);
        }
    }
    axis x = axis_whole(high, 6, format_compact);
    x.title = "Throttled attempts (429s)";
    start_lanes(c, s, &all, x);
    for (size_t i = 0; i < all.count; i++) {
        if (!all.at[i].name) continue;
        start_bars(c, s->colours[all.at[i].model]);
        add_bar(c, (double)i, 0, all.at[i].value);
    }
    panel_finish(c);
    vector_free(all);
    return true;
}
