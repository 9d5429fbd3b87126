#include "traffic/feed.h"

#include "base/units.h"
#include "traffic/curve.h"
#include <math.h>

static double day_phase(double time_s) {
    return 2 * M_PI * fmod(time_s, DAY_S) / DAY_S;
}

span span_between(double from_s, double to_s) {
    double phase = day_phase((from_s + to_s) / 2);
    return (span){from_s, to_s, cos(phase), sin(phase)};
}

void feed_add_daily(feed *f, double swing, double peak_s) {
    f->swing_cos += swing * cos(day_phase(peak_s));
    f->swing_sin += swing * sin(day_phase(peak_s));
}

static double period_start_s(const feed *f, double time_s) {
    return isnan(f->repeat_s) ? 0 : floor(time_s / f->repeat_s) * f->repeat_s;
}

static double curve_requests(const feed *f, double from_s, double to_s) {
    if (isnan(f->repeat_s)) return curve_integral(f->rate, from_s, to_s);
    double start_s = period_start_s(f, from_s), sum = 0;
    from_s -= start_s;
    to_s -= start_s;
    while (to_s > f->repeat_s) {
        sum += curve_integral(f->rate, from_s, f->repeat_s);
        from_s = 0;
        to_s -= f->repeat_s;
    }
    return sum + curve_integral(f->rate, from_s, to_s);
}

double feed_requests(const feed *f, const span *s) {
    double daily = 1 + f->swing_cos * s->day_cos + f->swing_sin * s->day_sin;
    if (daily <= 0) return 0;
    double requests = f->scale * daily * curve_requests(f, s->from_s, s->to_s);
    return f->growth_per_s == 0 ? requests
                                : requests * exp(f->growth_per_s * (s->from_s + s->to_s) / 2);
}

double feed_rate_max(const feed *f) {
    return f->scale * f->growth_max * (1 + hypot(f->swing_cos, f->swing_sin)) * curve_max(f->rate);
}

double feed_next_active_s(const feed *f, double from_s) {
    if (f->scale == 0) return INFINITY;
    double start_s = period_start_s(f, from_s), rises_s = curve_rises(f->rate, from_s - start_s);
    if (rises_s >= f->repeat_s) rises_s = f->repeat_s + curve_rises(f->rate, 0);
    return start_s + rises_s;
}

double feed_next_point_s(const feed *f, double after_s) {
    if (f->rate.count < 2) return INFINITY;
    double start_s = period_start_s(f, after_s);
    size_t next = curve_points_until(f->rate, after_s - start_s);
    if (next < f->rate.count) return start_s + f->rate.points[next].time_s;
    return isnan(f->repeat_s) ? INFINITY : start_s + f->repeat_s;
}
