/* The SEV rule: bad minutes make episodes, some episodes are outages, and outages that overlap in
 * one container are an incident. */
#pragma once

#include "base/vector.h"
#include "metrics/figures.h"
#include "scenario/scenario.h"

typedef struct {
    const tenant_spec *tenant;
    size_t container;
    double start_s, end_s;
    double bad_minutes, rate_sum;
    tally counts; /* of its bad minutes */
} episode;

typedef struct {
    int level;
    size_t container;
    double start_s, end_s;
    const episode *outages; /* by start */
    size_t outage_count;
} incident;

typedef struct {
    const scenario *scenario;
    episode *open; /* by tenant; one with no bad minutes is none */
    VECTOR(episode) outages;
    VECTOR(incident) incidents; /* by start, once finished */
} sev_log;

void sev_start(sev_log *log, const scenario *s);
void sev_clear(sev_log *log);

int sev_minute(sev_log *log, const tenant_spec *tenant, size_t container, double start_s,
               const tally *counts);
void sev_finish(sev_log *log);
