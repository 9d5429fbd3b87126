/* Axes, and the plots between them. */
#include "report/graphs/canvas.h"

#include "tenantsim.h"
#include <math.h>

/* Whatever a file holds, gnuplot gets a range that it can draw. */
#define VALUE_MAX 1e30
#define SPAN_MIN 1e-12

static double bounded(double value) {
    return fmin(fmax(value, -VALUE_MAX), VALUE_MAX);
}

axis axis_linear(double low, double high, double ticks, formatter format) {
    low = isnan(low) ? 0 : bounded(low);
    high = isnan(high) ? low : bounded(high);
    if (high - low < SPAN_MIN + 1e-6 * fabs(low)) high = low + fmax(1, fabs(low) / 10);
    high += (high - low) / 25; /* so that the highest line is not on the edge */
    double least = (high - low) / (ticks + 1), power = pow(10, floor(log10(least)));
    double step = power * (least <= power       ? 1
                           : least <= 2 * power ? 2
                           : least <= 5 * power ? 5
                                                : 10);
    return (axis){floor(low / step + 1e-9) * step, high, step, .format = format};
}

axis axis_whole(double high, double ticks, formatter format) {
    axis a = axis_linear(0, fmax(ceil(high), 1), ticks, format);
    a.step = fmax(a.step, 1);
    return a;
}

axis axis_log(double low, double high, double ticks, formatter format) {
    double first = floor(log10(fmax(bounded(low), SPAN_MIN)));
    double decades = fmax(log10(fmax(bounded(high), SPAN_MIN)) - first, 1) + 0.05;
    return (axis){pow(10, first), pow(10, first + decades), pow(10, ceil(decades / ticks)),
                  .format = format, .log = true};
}

axis axis_time(double duration_s, double ticks) {
    static const struct {
        double up_to_s, unit_s, steps[9];
        const char *title;
    } SCALES[] = {{2 * MINUTE_S, 1, {1, 2, 5, 10, 15, 30, 60}, "Time (seconds)"},
                  {3 * HOUR_S, MINUTE_S, {1, 2, 5, 10, 15, 30, 60}, "Time (minutes)"},
                  {4 * DAY_S, HOUR_S, {1, 2, 3, 6, 12, 24}, "Time (hours)"},
                  {INFINITY, DAY_S, {1, 2, 5, 10, 15, 30, 60, 120, 365}, "Time (days)"}};
    duration_s = fmin(fmax(duration_s, 1), TS_DURATION_MAX_S);
    size_t s = 0, i = 0;
    while (duration_s > SCALES[s].up_to_s) s++;
    const double *steps = SCALES[s].steps, unit_s = SCALES[s].unit_s;
    while (i + 1 < G_N_ELEMENTS(SCALES[s].steps) && steps[i + 1] > 0 &&
           steps[i] * unit_s * ticks < duration_s) {
        i++;
    }
    return (axis){0, duration_s, steps[i] * unit_s, unit_s, format_count, .title = SCALES[s].title};
}

double axis_share(axis a, double value) {
    return a.log ? log(value / a.low) / log(a.high / a.low) : (value - a.low) / (a.high - a.low);
}

static void set_axis(GString *script, char name, axis a) {
    g_string_append_printf(script, "set %crange [%.10g:%.10g]\n", name, a.low, a.high);
    if (a.log) g_string_append_printf(script, "set logscale %c\n", name);
    g_autoptr(GString) ticks = g_string_new(NULL);
    double first = a.log || a.step <= 0 ? 0 : ceil(a.low / a.step - 1e-9);
    for (size_t i = 0; a.step > 0; i++) {
        double value = a.log ? a.low * pow(a.step, (double)i) : (first + (double)i) * a.step;
        if (!(axis_share(a, value) <= 1 + 1e-9)) break;
        g_autoptr(GString) text =
            g_string_new(a.format ? a.format(value / (a.unit > 0 ? a.unit : 1)).text : "");
        g_string_replace(text, "%", "%%", 0);
        g_string_append_printf(ticks, "%s'%s' %.10g", i ? ", " : "", text->str, value);
    }
    if (ticks->len) {
        g_string_append_printf(script, "set %ctics nomirror scale 0 textcolor rgb '%s' (%s)\n",
                               name, FAINT_INK, ticks->str);
    } else {
        g_string_append_printf(script, "unset %ctics\n", name);
    }
}

void panel_start(canvas *c, area place, axis x, axis y) {
    g_string_append_printf(c->script,
                           "\nset margins at screen %.4f, at screen %.4f, at screen %.4f, "
                           "at screen %.4f\nunset logscale\n",
                           place.x / CANVAS_WIDTH, (place.x + place.width) / CANVAS_WIDTH,
                           1 - (place.y + place.height) / CANVAS_HEIGHT,
                           1 - place.y / CANVAS_HEIGHT);
    set_axis(c->script, 'x', x);
    set_axis(c->script, 'y', y);
    g_string_append_printf(c->script,
                           "set border %d back linecolor rgb '" GREY "'\n"
                           "set grid back xtics ytics linetype 1 linecolor rgb '#dfe3e8'\n",
                           x.step > 0 ? 1 : 2);
}

void panel_shade(canvas *c, double from_x, double to_x, const char *colour) {
    g_string_append_printf(c->script,
                           "set object rectangle from first %.10g, graph 0 to first %.10g, graph 1 "
                           "behind fillcolor rgb '%s' fillstyle solid noborder\n",
                           from_x, to_x, colour);
}

void panel_plot(canvas *c, const char *columns, const char *style, ...) {
    g_string_append_printf(c->data, "%s# %zu: %s\n", c->data_blocks ? "\n\n" : "", c->data_blocks,
                           columns);
    g_string_append_printf(c->plots, ", \\\n  '%s.dat' index %zu ", c->name, c->data_blocks++);
    va_list arguments;
    va_start(arguments, style);
    g_string_append_vprintf(c->plots, style, arguments);
    va_end(arguments);
}

void panel_row(canvas *c, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(c->data, "%.9g%c", isnan(values[i]) ? NAN : bounded(values[i]),
                               i + 1 < count ? ' ' : '\n');
    }
}

void panel_finish(canvas *c) {
    g_string_append_printf(c->script, "plot NaN%s\nunset object\n", c->plots->str);
    g_string_truncate(c->plots, 0);
}
