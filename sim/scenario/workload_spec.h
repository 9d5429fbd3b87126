/* What a tenant sends besides its rate curve, and how that curve changes. */
#pragma once

#include "scenario/settings.h"

typedef struct {
    bool on;
    double swing, peak_s;
} daily_spec;

typedef struct {
    bool on;
    double factor, every_s;
} growth_spec;

typedef struct {
    double at_s, ramp_s, until_s, rate;
    double lead_s, forecast_error, forget; /* NAN unless stated */
} launch_spec;

typedef struct {
    bool on;
    double every_s, lasts_s, rate;
} hot_keys_spec;

typedef struct {
    bool on;
    double start_s, every_s, requests, workers, latency_s, deadline_s;
} job_spec;

extern const ts_setting DAILY_SETTINGS[], GROWTH_SETTINGS[], LAUNCH_SETTINGS[], HOT_KEYS_SETTINGS[],
    JOB_SETTINGS[];

/* The rise of its logarithm in a second; 0 if it is off. */
double growth_per_s(const growth_spec *growth);

/* The curve times the growth up to `duration_s`, in points that are added to `owned`. */
ts_curve growth_apply(const growth_spec *growth, ts_curve curve, double duration_s,
                      GPtrArray *owned);

/* When run number `run`, from 0, is handed to the workers; INFINITY if there is no such run. */
double job_start_s(const job_spec *job, double run);
