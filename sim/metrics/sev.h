/* The SEV rule: bad minutes make episodes, some episodes are outages, and outages that overlap in
 * one container are an incident. */
#pragma once

#include "metrics/verdict.h"
#include "scenario/scenario.h"

/* Flow can expect a fraction of a failure, which most likely is none. */
#define SOME_FAILURE 0.5

/* Requests so far, of one tenant and of all. */
typedef struct {
    double own, all;
} request_count;

/* A tenant's minute, as the rule sees it. */
typedef struct {
    size_t tenant, container;
    double start_s;
    const tally *counts;
    double worst_partition_rate;
    double unwitnessed_failed; /* known to have failed on no partition */
    double inherited_rate;     /* from the tenants that it depends on */
    size_t worst_dependency, dependency_container;
    request_count before, after;
} tenant_minute;

typedef struct {
    const tenant_spec *tenant;
    size_t container;
    double start_s, end_s;
    double bad_minutes, rate_sum;
    double failed, finished; /* in its bad minutes, with the failures that it inherited */
    request_count before, after;
    verdict verdict;
} episode;

typedef struct {
    episode episode; /* one with no bad minutes is none */
    ballot votes;
    double explained_failed, unexplained_failed; /* of its own, up to and since the last evidence */
    double threshold;
    bool had_outage; /* which for an offline tenant means that it was starved */
} sev_watch;

typedef struct {
    job_run run;
    size_t container;
    verdict verdict; /* of what held it up */
} job_record;

typedef struct {
    int level;
    size_t container;
    double start_s, end_s;
    const episode *outages; /* by start */
    size_t outage_count;
} incident;

typedef struct {
    const scenario *scenario;
    sev_watch *watches; /* by tenant */
    double last_closed_s;
    VECTOR(episode) outages;
    VECTOR(job_record) jobs;
    VECTOR(incident) incidents; /* once finished */
} sev_log;

void sev_start(sev_log *log, const scenario *s);
void sev_clear(sev_log *log);

/* Returns the level of the outage that its own failures kept up in this minute, or 0. */
int sev_minute(sev_log *log, const tenant_minute *minute);

/* Whether the open minute is bad, and leaves most of its episode's failures with no evidence. */
bool sev_lacks_evidence(const sev_log *log, size_t tenant, const tally *counts,
                        double worst_partition_rate);

/* The evidence of a bad minute stands for all of the episode's failures since the last. Each
 * verdict takes its `share` of them, and then they are explained. */
bool sev_is_unexplained(const sev_log *log, size_t tenant, double start_s);
void sev_explain(sev_log *log, size_t tenant, verdict why, double share);
void sev_explained(sev_log *log, size_t tenant, double start_s);

/* How long past its deadline it finished, or the run ended. */
double sev_job_late_s(const sev_log *log, const job_run *run);

/* A run that missed its deadline is a SEV3. */
bool sev_job_is_late(const sev_log *log, const job_run *run);

void sev_finish(sev_log *log);
