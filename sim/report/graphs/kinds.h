/* The kinds of graph. To add one, write its function and give it a row in graphs.c. */
#pragma once

#include "report/graphs/canvas.h"
#include "report/result_file.h"

enum { SLIDE_MODELS_MAX = 12, SEV_LEVELS = 3 };

/* What one graph shows: a result, and some of its models. */
typedef struct {
    const cJSON *result;
    const cJSON *models[SLIDE_MODELS_MAX];
    const char *colours[SLIDE_MODELS_MAX];
    size_t count;
    double duration_s;
    size_t part; /* which of a sweep's sets of curves, from 0 */
} slide;

/* Each returns false if the result lacks the figures for it. */
bool draw_comparison(canvas *c, const slide *s);
bool draw_cost_against_sevs(canvas *c, const slide *s);
bool draw_failure_rate(canvas *c, const slide *s);
bool draw_incidents(canvas *c, const slide *s);
bool draw_tenants(canvas *c, const slide *s);
bool draw_demand(canvas *c, const slide *s);
bool draw_headroom(canvas *c, const slide *s);
bool draw_heat(canvas *c, const slide *s);
bool draw_storage(canvas *c, const slide *s);
bool draw_keys(canvas *c, const slide *s);
bool draw_sweep_curves(canvas *c, const slide *s);

/* The title, over the scenario's name and then the `note`, if there is one. */
void slide_title(canvas *c, const slide *s, const char *title, const char *note);
void slide_legend_of_models(canvas *c, const slide *s);

/* A model's name, after a mark in its colour. Returns where it ends. */
double slide_model_name(canvas *c, const slide *s, size_t model, double x, double y, double width);

/* ---- Over time */

typedef struct {
    const char *colour;
    double width;
    bool dashed, filled, thin_if_dense;
    double floor; /* lower values are drawn at this one */
} line_style;

/* The title, with a note on what a point of the series stands for. */
void series_title(canvas *c, const slide *s, const char *title);

/* Widens `low` and `high`, which may be NAN, to hold a list's values. */
void series_span(const cJSON *values, double *low, double *high);
void series_span_of_models(const slide *s, const char *path, double *low, double *high);
void series_line(canvas *c, const slide *s, size_t model, const cJSON *values, line_style style);

typedef struct {
    double from_s, to_s;
} time_span;

/* The model's incidents of one level, or only a `tenant`'s outages in them, for a panel `width`
 * wide: each is widened until it shows, and those that then touch become one. */
GArray *series_sev_spans(const slide *s, size_t model, const char *tenant, int level, double width);
void series_shade_sevs(canvas *c, const slide *s, size_t model, const char *tenant, double width);

/* The legend of the `own` entries and the levels of SEV that occur. */
void series_legend(canvas *c, const slide *s, const legend_entry *own, size_t count, bool strong);
const char *sev_colour(int level, bool strong);
