/* A feed is one source of Poisson arrivals: a rate over time, and its random bursts. */
#pragma once

#include "base/random.h"
#include "tenantsim.h"

typedef struct {
    size_t tenant;
    ts_curve rate;   /* requests a second */
    double repeat_s; /* NAN for never */
    double scale, burstiness;
    double swing_cos, swing_sin; /* the daily swing x the cosine and sine of its peak's phase */
    rng draws;
    size_t first_stream, stream_count;
    double mean_ru; /* of a request */
} feed;

/* At most a minute, with the phase of the day worked out once for all feeds. */
typedef struct {
    double from_s, to_s;
    double day_cos, day_sin;
} span;

span span_between(double from_s, double to_s);

void feed_set_daily(feed *f, double swing, double peak_s);

/* The expected number of requests. */
double feed_requests(const feed *f, const span *s);

/* No second of the run has a higher expected rate. */
double feed_rate_max(const feed *f);

/* The first time from `from_s` right after which it sends, or INFINITY. */
double feed_next_active_s(const feed *f, double from_s);

/* The time of the first point of its curve after `after_s`, or INFINITY. */
double feed_next_point_s(const feed *f, double after_s);
