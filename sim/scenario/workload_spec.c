#include "scenario/workload_spec.h"

#include "base/units.h"
#include "base/vector.h"
#include <math.h>

const ts_setting DAILY_SETTINGS[] = {
    {"swing", TS_NUMBER, offsetof(daily_spec, swing),
     .help = "how far the rate swings above and below its mean, as a share", .max = 1,
     .required = true},
    {"peak", TS_TIME, offsetof(daily_spec, peak_s), "0", .help = "local time of day of the peak",
     .max = DAY_S},
    {0}};

const ts_setting GROWTH_SETTINGS[] = {
    {"factor", TS_NUMBER, offsetof(growth_spec, factor),
     .help = "what it is multiplied by in each period; under 1 it shrinks", .min = 1e-6, .max = 1e6,
     .required = true},
    {"every", TS_TIME, offsetof(growth_spec, every_s), "\"365d\"", .help = "that period", .min = 1,
     .max = TS_DURATION_MAX_S},
    {0}};

const ts_setting LAUNCH_SETTINGS[] = {
    {"at", TS_TIME, offsetof(launch_spec, at_s), .help = "when its traffic starts",
     .max = TS_DURATION_MAX_S, .required = true},
    {"rate", TS_NUMBER, offsetof(launch_spec, rate), .help = "what it adds to the tenant's rate",
     .unit = "requests/s", .max = 1e12, .required = true},
    {"ramp", TS_TIME, offsetof(launch_spec, ramp_s), "0",
     .help = "how long it takes to reach that rate", .max = TS_DURATION_MAX_S},
    {"until", TS_TIME, offsetof(launch_spec, until_s),
     .help = "when its traffic ends; by default it stays", .max = TS_DURATION_MAX_S},
    {"lead", TS_TIME, offsetof(launch_spec, lead_s),
     .help = "how long before it the team scales; by default that of `launch_planning`",
     .max = TS_DURATION_MAX_S},
    {"forecast_error", TS_NUMBER, offsetof(launch_spec, forecast_error),
     .help =
         "the typical factor by which its forecast is off; by default that of `launch_planning`",
     .min = 1, .max = 1000},
    {"forget", TS_NUMBER, offsetof(launch_spec, forget),
     .help = "the chance that nobody scales for it; by default that of `launch_planning`",
     .max = 1},
    {0}};

const ts_setting HOT_KEYS_SETTINGS[] = {
    {"every", TS_TIME, offsetof(hot_keys_spec, every_s),
     .help = "mean time from one key turning hot to the next, which is random", .min = 1,
     .max = TS_DURATION_MAX_S, .required = true},
    {"lasts", TS_TIME, offsetof(hot_keys_spec, lasts_s), .help = "how long each stays hot",
     .min = 1, .max = TS_DURATION_MAX_S, .required = true},
    {"rate", TS_NUMBER, offsetof(hot_keys_spec, rate),
     .help = "what each adds to the tenant's rate", .unit = "requests/s", .max = 1e12,
     .required = true},
    {0}};

const ts_setting JOB_SETTINGS[] = {
    {"requests", TS_INTEGER, offsetof(job_spec, requests), .help = "the work of one run", .min = 1,
     .max = 1e15, .required = true},
    {"workers", TS_INTEGER, offsetof(job_spec, workers),
     .help = "how many requests it has under way at once", .min = 1, .max = 1e8, .required = true},
    {"latency", TS_TIME, offsetof(job_spec, latency_s), "0.01",
     .help = "how long a request that is served takes", .min = 1e-4, .max = HOUR_S,
     .assumed = true},
    {"start", TS_TIME, offsetof(job_spec, start_s), "0",
     .help = "when the first run starts, rounded up to a minute", .max = TS_DURATION_MAX_S},
    {"every", TS_TIME, offsetof(job_spec, every_s),
     .help = "the time from one run's start to the next; by default there is one", .min = MINUTE_S,
     .max = TS_DURATION_MAX_S},
    {"deadline", TS_TIME, offsetof(job_spec, deadline_s),
     .help = "how long after its start a run must be done; by default there is none", .min = 1,
     .max = TS_DURATION_MAX_S},
    {0}};

double growth_per_s(const growth_spec *growth) {
    return growth->on ? log(growth->factor) / growth->every_s : 0;
}

ts_curve growth_apply(const growth_spec *growth, ts_curve curve, double duration_s,
                      GPtrArray *owned) {
    /* Chords over steps of 2% are within 0.005% of the exponential. */
    double per_s = growth_per_s(growth), step_s = fmax(0.02 / fabs(per_s), duration_s / 2000);
    VECTOR(ts_point) grown = {0};
    ts_point a = {0, curve.points[0].value};
    for (size_t i = 0; i <= curve.count && a.time_s <= duration_s; i++) {
        ts_point b = i < curve.count ? curve.points[i] : (ts_point){duration_s, a.value};
        double length_s = b.time_s - a.time_s, used_s = fmin(length_s, duration_s - a.time_s);
        size_t steps = (size_t)fmax(1, ceil(used_s / step_s));
        for (size_t j = 0; j <= steps; j++) {
            double after_s = used_s * ((double)j / (double)steps);
            double rise = (b.value - a.value) * (length_s > 0 ? after_s / length_s : (double)j);
            *vector_push(grown) = (ts_point){fmin(a.time_s + after_s, b.time_s), a.value + rise};
        }
        a = b;
    }
    for (size_t i = 0; i < grown.count; i++) grown.at[i].value *= exp(per_s * grown.at[i].time_s);
    g_ptr_array_add(owned, grown.at);
    return (ts_curve){grown.at, grown.count};
}

double job_start_s(const job_spec *job, double run) {
    if (run > 0 && isnan(job->every_s)) return INFINITY;
    return ceil((job->start_s + (run > 0 ? run * job->every_s : 0)) / MINUTE_S) * MINUTE_S;
}
