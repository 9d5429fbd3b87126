/* A slide, built up as a gnuplot script and its data. Places are pixels from the top left corner.
 * The layout is ours and not gnuplot's, which cannot tell how wide a name is. */
#pragma once

#include "report/format.h"
#include <glib.h>

#define CANVAS_WIDTH 1280.0
#define CANVAS_HEIGHT 720.0
#define CANVAS_MARGIN 36.0

#define INK "#1b1f24"
#define FAINT_INK "#57606a"
#define GREY "#9aa3ad"

typedef struct {
    double x, y, width, height;
} area;

typedef struct {
    const char *name; /* of its files, without an ending */
    char *title;
    GString *script, *data;
    GString *plots;   /* of the open panel */
    GString *overlay; /* text, which is drawn last */
    size_t data_blocks;
    double top; /* of what is still free */
} canvas;

void canvas_start(canvas *c, const char *name);
void canvas_finish(canvas *c);
void canvas_clear(canvas *c);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(canvas, canvas_clear)

typedef enum { LEFT, CENTRE, RIGHT } alignment;

/* Zero is ordinary text of any length. */
typedef struct {
    double size, width_max;
    alignment align;
    bool bold, upward;
    const char *colour;
} text_style;

/* `y` is the middle of the line. Returns about how wide it is. */
double canvas_text(canvas *c, double x, double y, text_style style, const char *text);
double canvas_text_width(text_style style, const char *text);
void canvas_title(canvas *c, const char *title, const char *subtitle);
void canvas_box(canvas *c, area box, const char *colour);

typedef enum { MARK_BOX, MARK_LINE, MARK_HAIR, MARK_DASHES } mark;

typedef struct {
    const char *text, *colour;
    mark mark;
} legend_entry;

void canvas_legend(canvas *c, const legend_entry *entries, size_t count);

/* The free area in cells, less the room for tick labels and axis titles. */
typedef struct {
    size_t rows, columns;
    double left, column_gap, heading; /* room before the first, between, and above each */
} grid;

area canvas_cell(const canvas *c, grid g, size_t row, size_t column);
void canvas_axis_titles(canvas *c, grid g, const char *x_title, const char *y_title);

/* ---- Panels */

typedef struct {
    double low, high;
    double step;      /* between ticks, as a factor if `log`; 0 for none */
    double unit;      /* ticks are labelled in multiples of this; 0 is 1 */
    formatter format; /* NULL leaves the ticks without labels */
    bool log;
    const char *title;
} axis;

/* Holds `low` to `high`, with at most about `ticks` round steps between them. */
axis axis_linear(double low, double high, double ticks, formatter format);
axis axis_whole(double high, double ticks, formatter format); /* from 0, in whole steps */
axis axis_log(double low, double high, double ticks, formatter format);
axis axis_time(double duration_s, double ticks);
double axis_share(axis a, double value); /* how far along it a value lies, from 0 to 1 */

void panel_start(canvas *c, area place, axis x, axis y);
void panel_shade(canvas *c, double from_x, double to_x, const char *colour);

/* Starts a block of data with these columns, drawn in a gnuplot style, formatted as by printf. */
void panel_plot(canvas *c, const char *columns, const char *style, ...) G_GNUC_PRINTF(3, 4);
void panel_row(canvas *c, const double *values, size_t count);
#define panel_add(c, ...)                                                                          \
    panel_row(c, (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
void panel_finish(canvas *c);
