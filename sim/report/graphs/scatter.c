/* Cost against harm: a point for each model, or for each model at each point of a sweep. */
#include "report/graphs/kinds.h"

#include "base/vector.h"
#include <math.h>

#define MARK_RADIUS 13.0
enum { LABELS_MAX = 24, POINTS_LABELLED_MAX = 2000 };

typedef struct {
    size_t model;
    const cJSON *point; /* of a sweep */
    double usd, minutes;
    bool best; /* no other beats it on both */
} dot;

typedef VECTOR(dot) dots;
typedef VECTOR(area) areas;

static void add_dot(dots *all, size_t model, const cJSON *point, const cJSON *figures) {
    dot d = {model, point, result_number(figures, "cost.monthly_usd"),
             result_number(figures, "sev.tenant_minutes"),
             !point || cJSON_IsTrue(json_get(figures, "pareto"))};
    if (d.usd >= 0 && d.minutes >= 0) *vector_push(*all) = d;
}

static bool is_free(const areas *taken, area box, area place) {
    if (box.x < place.x || box.x + box.width > CANVAS_WIDTH - 8 || box.y < place.y - 30 ||
        box.y + box.height > place.y + place.height) {
        return false;
    }
    for (size_t i = 0; i < taken->count; i++) {
        area t = taken->at[i];
        if (box.x < t.x + t.width && t.x < box.x + box.width && box.y < t.y + t.height &&
            t.y < box.y + box.height) {
            return false;
        }
    }
    return true;
}

/* Beside the mark if there is room, and else stacked above it. With none, it is left out. */
static bool place_label(canvas *c, areas *taken, area place, area beside, const char *text,
                        const char *colour) {
    const double height = 22;
    text_style style = {14, 320, .colour = colour, .bold = true};
    double width = canvas_text_width(style, text);
    for (int rise = 0; rise <= 6; rise++) {
        for (int side = 0; side < 2; side++) {
            area box = {side ? beside.x - width - 3 : beside.x + beside.width + 3,
                        beside.y + 1 - rise * (height + 1), width, height};
            if (!is_free(taken, box, place)) continue;
            style.align = side ? RIGHT : LEFT;
            canvas_text(c, side ? box.x + width : box.x, box.y + height / 2, style, text);
            *vector_push(*taken) = box;
            return true;
        }
    }
    return false;
}

static void add_labels(canvas *c, const slide *s, const dots *all, area place, axis x, axis y) {
    areas taken = {0};
    const dot *last = NULL;
    for (size_t i = 0; i < all->count && all->count <= POINTS_LABELLED_MAX; i++) {
        *vector_push(taken) =
            (area){place.x + place.width * axis_share(x, all->at[i].usd) - MARK_RADIUS,
                   place.y + place.height * (1 - axis_share(y, all->at[i].minutes)) - MARK_RADIUS,
                   2 * MARK_RADIUS, 2 * MARK_RADIUS};
    }
    for (size_t i = 0, marks = taken.count, placed = 0; i < marks && placed < LABELS_MAX; i++) {
        const dot *d = &all->at[i];
        bool repeats = d->point && last && last->usd == d->usd && last->minutes == d->minutes;
        if (!d->best || repeats) continue;
        last = d;
        g_autofree char *text =
            d->point ? sweep_point_name(d->point, SIZE_MAX) : g_strdup(s->models[d->model]->string);
        placed += place_label(c, &taken, place, taken.at[i], text, s->colours[d->model]);
    }
    vector_free(taken);
}

/* Room at both ends, so that no mark sits on an axis. */
static axis padded(double high, double ticks, formatter format, const char *title) {
    axis a = axis_whole(high, ticks, format);
    a.low = -a.high / 30;
    a.title = title;
    return a;
}

static label format_dollars(double usd) {
    label out = {"$"};
    g_strlcat(out.text, format_compact(usd).text, sizeof out.text);
    return out;
}

bool draw_cost_against_sevs(canvas *c, const slide *s) {
    bool sweep = result_is_sweep(s->result);
    dots all = {0};
    for (size_t i = 0; i < s->count; i++) {
        if (!sweep) add_dot(&all, i, NULL, result_figures(s->models[i]));
        EACH(point, result_items(s->result, "points")) {
            add_dot(&all, i, point, json_get(json_get(point, "models"), s->models[i]->string));
        }
    }
    if (all.count == 0) return false;
    slide_title(c, s, "Cost against the harm done by SEVs",
                sweep ? "solid marks are the points that no other beats on both"
                      : "the lower left is best");
    slide_legend_of_models(c, s);
    double usd = 0, minutes = 0;
    for (size_t i = 0; i < all.count; i++) {
        usd = fmax(usd, all.at[i].usd);
        minutes = fmax(minutes, all.at[i].minutes);
    }
    axis x = padded(usd, 8, format_dollars, "Cost (USD a month)");
    axis y = padded(minutes, 6, format_compact, "Bad tenant-minutes in SEVs");
    grid g = {1, 1, .left = 84, .heading = 30};
    area place = canvas_cell(c, g, 0, 0);
    place.width -= 20;
    canvas_axis_titles(c, g, x.title, y.title);
    panel_start(c, place, x, y);
    for (size_t i = 0; i < all.count; i++) {
        const dot *d = &all.at[i];
        if (i == 0 || d->model != d[-1].model || d->best != d[-1].best) {
            /* Later models are smaller, so that those that agree all show. */
            double size = (d->best ? 2.2 : 1.5) * (1 - 0.5 * (double)d->model / (double)s->count);
            panel_plot(c, "monthly_usd tenant_minutes",
                       "with points pointtype %d pointsize %.2f linewidth 1.5 linecolor rgb '%s'",
                       d->best ? 7 : 6, size, s->colours[d->model]);
        }
        panel_add(c, d->usd, d->minutes);
    }
    panel_finish(c);
    add_labels(c, s, &all, place, x, y);
    vector_free(all);
    return true;
}
