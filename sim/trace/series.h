/* A rate series becomes synthetic traffic: a curve of steps for each of its tenants. */
#pragma once

#include "trace/roster.h"
#include "trace/timeline.h"

enum { SAMPLES_MAX = 5000000 };

typedef struct {
    int64_t second;
    double requests, ru; /* a second if `is_rate`, and otherwise in the whole interval */
    float gap_cv;
    unsigned tenant : 30; /* index in the roster */
    unsigned is_rate : 1, has_cost : 1;
} sample;

typedef VECTOR(sample) sample_list;

/* Sorts the samples, as the next two need. */
void series_sort(sample_list *samples);

/* The usual step from one of a tenant's samples to its next, or NAN if none has two. */
double series_interval_s(const sample_list *samples);

/* What a trace's tenants ask for. Peaks are in RU/s. */
typedef struct {
    double requests, ru;
    double shared_peak, own_peaks; /* of all tenants together; the sum of each one's own */
} demand_totals;

/* Sets the tenants' rates, costs and burstiness. The totals are those of one pass. */
bool series_apply(const sample_list *samples, const roster *tenants, const timeline *time,
                  scenario *s, demand_totals *totals, GError **error);
