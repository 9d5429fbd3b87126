/* A feed is one source of Poisson arrivals: a rate over time, and its random bursts. */
#pragma once

#include "base/random.h"
#include "tenantsim.h"

typedef enum {
    FEED_CLIENTS,
    FEED_JOB,         /* what a job's workers would send if nothing held them back */
    FEED_COPIES,      /* the writes of some clients' feeds, as the other regions receive them */
    FEED_JOB_COPIES,  /* the same for a job */
    FEED_JOB_PLANNED, /* sends nothing: the pace that meets a job's deadline, for sizing */
} feed_kind;

typedef struct {
    size_t tenant;
    feed_kind kind;
    size_t region;   /* of its clients */
    ts_curve rate;   /* requests a second */
    double repeat_s; /* NAN for never */
    double scale, burstiness;
    double swing_cos, swing_sin;     /* the daily swing x the cosine and sine of its peak's phase */
    double growth_per_s, growth_max; /* of the logarithm; the factor's most within the run */
    rng draws;
    size_t first_stream, stream_count;
    double mean_ru; /* of a request, fan-out aside */

    /* For default sizing: what a request costs its own region, every region, and each partition of
     * its own region. All are 0 for traffic that nobody foresees. */
    double local_ru, everywhere_ru, fan_out_ru;
} feed;

/* At most a minute, with the phase of the day worked out once for all feeds. */
typedef struct {
    double from_s, to_s;
    double day_cos, day_sin;
} span;

span span_between(double from_s, double to_s);

/* Swings add up to one, since a sum of cosines of one period is a cosine. */
void feed_add_daily(feed *f, double swing, double peak_s);

/* The expected number of requests. */
double feed_requests(const feed *f, const span *s);

/* No second of the run has a higher expected rate. */
double feed_rate_max(const feed *f);

/* The first time from `from_s` right after which it sends, or INFINITY. */
double feed_next_active_s(const feed *f, double from_s);

/* The time of the first point of its curve after `after_s`, or INFINITY. */
double feed_next_point_s(const feed *f, double after_s);
