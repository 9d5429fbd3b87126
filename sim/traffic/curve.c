#include "traffic/curve.h"

#include <glib.h>
#include <math.h>

size_t curve_points_until(ts_curve curve, double time_s) {
    size_t low = 0, high = curve.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (curve.points[middle].time_s <= time_s) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The value on the line that leads to point `next`. */
static double on_line(ts_curve curve, size_t next, double time_s) {
    if (next == 0) return curve.count ? curve.points[0].value : 0;
    ts_point a = curve.points[next - 1];
    if (next == curve.count) return a.value;
    ts_point b = curve.points[next];
    return a.value + (b.value - a.value) * (time_s - a.time_s) / (b.time_s - a.time_s);
}

double curve_at(ts_curve curve, double time_s) {
    return on_line(curve, curve_points_until(curve, time_s), time_s);
}

double curve_before(ts_curve curve, double time_s) {
    return on_line(curve, curve_points_until(curve, nextafter(time_s, -INFINITY)), time_s);
}

double curve_max(ts_curve curve) {
    double most = 0;
    for (size_t i = 0; i < curve.count; i++) most = MAX(most, curve.points[i].value);
    return most;
}

double curve_integral(ts_curve curve, double from_s, double to_s) {
    double sum = 0;
    for (size_t next = curve_points_until(curve, from_s); from_s < to_s; next++) {
        double end_s = next < curve.count ? MIN(to_s, curve.points[next].time_s) : to_s;
        if (end_s > from_s) sum += (end_s - from_s) * on_line(curve, next, (from_s + end_s) / 2);
        from_s = end_s;
    }
    return sum;
}

double curve_reaches(ts_curve curve, double from_s, double value) {
    size_t next = curve_points_until(curve, from_s);
    ts_point a = {from_s, on_line(curve, next, from_s)};
    if (a.value >= value) return from_s;
    for (; next < curve.count; a = curve.points[next++]) {
        ts_point b = curve.points[next];
        if (b.value < value) continue;
        return a.time_s + (b.time_s - a.time_s) * (value - a.value) / (b.value - a.value);
    }
    return INFINITY;
}

double curve_rises(ts_curve curve, double from_s) {
    size_t next = curve_points_until(curve, from_s);
    if (on_line(curve, next, from_s) > 0) return from_s;
    for (; next < curve.count; from_s = curve.points[next++].time_s) {
        if (curve.points[next].value > 0) return from_s;
    }
    return INFINITY;
}
