#include "report/graphs/canvas.h"

#include "report/text.h"
#include <math.h>

#define TEXT_SIZE 15.0
#define AXIS_ROOM 62.0 /* under the lowest panel */

void canvas_start(canvas *c, const char *name) {
    *c = (canvas){name, .script = g_string_new(NULL), .data = g_string_new(NULL),
                  .plots = g_string_new(NULL), .overlay = g_string_new(NULL)};
    g_string_append(c->script, "set encoding utf8\nunset key\nunset colorbox\nset clip two\n"
                               "set style fill solid noborder\nset tics nomirror scale 0\n"
                               "set tics textcolor rgb '" FAINT_INK "'\nset multiplot\n");
}

void canvas_finish(canvas *c) {
    g_string_append_printf(c->script,
                           "\n%sunset border\nunset tics\nunset grid\nunset logscale\n"
                           "plot [0:1][0:1] -1\nunset multiplot\n",
                           c->overlay->str);
}

void canvas_clear(canvas *c) {
    if (!c->script) return;
    g_free(c->title);
    g_string_free(c->script, true);
    g_string_free(c->data, true);
    g_string_free(c->plots, true);
    g_string_free(c->overlay, true);
}

/* In ems, for DejaVu Sans, which is as wide as any usual font. */
static double char_width(gunichar c) {
    if (c >= 0x80) return (const double[]){0, 0.72, 1.05}[text_char_columns(c)];
    if (strchr("iljI.,:;'|! ", (int)c)) return 0.32;
    if (strchr("ftr-()[]/\\", (int)c)) return 0.41;
    if (strchr("mwMW%@#&<>=+~^", (int)c)) return 0.95;
    return g_ascii_isupper(c) ? 0.73 : 0.63;
}

static double size_of(text_style style) {
    return style.size > 0 ? style.size : TEXT_SIZE;
}

static double width_of(text_style style, const char *visible) {
    double ems = 0;
    for (const char *at = visible; *at; at = g_utf8_next_char(at)) {
        ems += char_width(g_utf8_get_char(at));
    }
    return ems * size_of(style) * (style.bold ? 1.13 : 1);
}

static char *fitted(text_style style, const char *text) {
    enum { COLUMNS_MAX = 200, BYTES_MAX = 800 };
    char *shown = text_fit(text, COLUMNS_MAX);
    if (strlen(shown) > BYTES_MAX) *g_utf8_find_prev_char(shown, shown + BYTES_MAX) = '\0';
    g_autofree char *whole = g_strdup(shown);
    for (size_t columns = text_columns(shown);
         style.width_max > 0 && width_of(style, shown) > style.width_max && columns > 1;) {
        g_free(shown);
        shown = text_fit(whole, --columns);
    }
    return shown;
}

double canvas_text_width(text_style style, const char *text) {
    g_autofree char *shown = fitted(style, text);
    return width_of(style, shown);
}

/* In single quotes and on one line, text is inert. But gnuplot reads '' badly at either end, so a
 * quote is joined on in double ones; and it leaves &#x unescaped in SVG, so there it is `amp`. */
static void append_quoted(GString *script, const char *visible) {
    g_string_append_c(script, '\'');
    for (const char *at = visible; *at; at++) {
        if (*at == '\'') {
            g_string_append(script, "'.\"\\047\".'");
        } else if (g_str_has_prefix(at, "&#x")) {
            g_string_append(script, "'.amp.'");
        } else {
            g_string_append_c(script, *at);
        }
    }
    g_string_append_c(script, '\'');
}

static void append_place(GString *script, const char *word, double x, double y) {
    g_string_append_printf(script, " %s screen %.4f,%.4f", word, x / CANVAS_WIDTH,
                           1 - y / CANVAS_HEIGHT);
}

double canvas_text(canvas *c, double x, double y, text_style style, const char *text) {
    static const char *const ALIGNMENTS[] = {"left", "center", "right"};
    g_autofree char *shown = fitted(style, text);
    g_string_append(c->overlay, "set label ");
    append_quoted(c->overlay, shown);
    append_place(c->overlay, "at", x, y);
    g_string_append_printf(c->overlay, " %s%s font 'sans-serif%s,%g' textcolor rgb '%s' front\n",
                           ALIGNMENTS[style.align], style.upward ? " rotate by 90" : "",
                           style.bold ? " Bold" : "", size_of(style),
                           style.colour ? style.colour : INK);
    return width_of(style, shown);
}

void canvas_title(canvas *c, const char *title, const char *subtitle) {
    double width = CANVAS_WIDTH - 2 * CANVAS_MARGIN;
    c->title = g_strdup(title);
    canvas_text(c, CANVAS_MARGIN, 38, (text_style){25, width, .bold = true}, title);
    canvas_text(c, CANVAS_MARGIN, 70, (text_style){15, width, .colour = FAINT_INK}, subtitle);
    c->top = 90;
}

void canvas_box(canvas *c, area box, const char *colour) {
    g_string_append(c->overlay, "set object rectangle");
    append_place(c->overlay, "from", box.x, box.y);
    append_place(c->overlay, "to", box.x + box.width, box.y + box.height);
    g_string_append_printf(c->overlay, " noclip fillcolor rgb '%s' fillstyle solid noborder\n",
                           colour);
}

void canvas_legend(canvas *c, const legend_entry *entries, size_t count) {
    const double mark_width = 24, line_height = 24;
    text_style style = {.width_max = 340};
    double x = CANVAS_MARGIN;
    for (const legend_entry *e = entries; e < entries + count; e++) {
        double width = mark_width + 8 + canvas_text_width(style, e->text);
        if (x + width > CANVAS_WIDTH - CANVAS_MARGIN) {
            x = CANVAS_MARGIN;
            c->top += line_height;
        }
        double y = c->top + line_height / 2, height = e->mark == MARK_BOX    ? 14
                                                      : e->mark == MARK_HAIR ? 1.5
                                                                             : 3;
        double piece = e->mark == MARK_DASHES ? mark_width * 0.4 : mark_width;
        canvas_box(c, (area){x, y - height / 2, piece, height}, e->colour);
        if (piece < mark_width) {
            canvas_box(c, (area){x + mark_width - piece, y - height / 2, piece, height}, e->colour);
        }
        canvas_text(c, x + mark_width + 8, y, style, e->text);
        x += width + 24;
    }
    if (count) c->top += line_height + 4;
}

area canvas_cell(const canvas *c, grid g, size_t row, size_t column) {
    double left = CANVAS_MARGIN + g.left, right = CANVAS_WIDTH - CANVAS_MARGIN;
    double width = (right - left + g.column_gap) / (double)g.columns;
    double height = (CANVAS_HEIGHT - AXIS_ROOM - c->top) / (double)g.rows;
    return (area){left + (double)column * width, c->top + (double)row * height + g.heading,
                  width - g.column_gap, height - g.heading};
}

void canvas_axis_titles(canvas *c, grid g, const char *x_title, const char *y_title) {
    text_style style = {.align = CENTRE, .colour = FAINT_INK, .width_max = 1000};
    if (x_title) canvas_text(c, (CANVAS_WIDTH + g.left) / 2, CANVAS_HEIGHT - 18, style, x_title);
    style.upward = true;
    double middle = (c->top + g.heading + CANVAS_HEIGHT - AXIS_ROOM) / 2;
    if (y_title) canvas_text(c, CANVAS_MARGIN + 4, middle, style, y_title);
}
