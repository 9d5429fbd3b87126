/* One model's figures, gathered minute by minute. The result is written from these alone. */
#pragma once

#include "metrics/bill.h"
#include "metrics/evidence.h"
#include "metrics/series.h"
#include "metrics/sev.h"
#include "metrics/windows.h"

/* The highest demand / capacity: headroom is 1 less this. */
typedef struct {
    double aggregate, partition, second, high_priority;
} peak_load;

typedef struct {
    double failure_rate;
    uint64_t low, high;
    double time_s;
} partition_failures;

/* The RU that a tenant was served in one container, in all its regions. */
typedef struct {
    size_t container;
    double served_ru;
} container_use;

typedef struct {
    /* Of the open minute. */
    tally minute;
    double chance_failed; /* see metrics_chance_failures */
    bool counted, offline, has_job;
    size_t container;
    double spared; /* the share of its requests that its dependencies did not fail */
    VECTOR(size_t) dependents;
    partition_failures worst_in_minute;

    tally total;
    size_t first_container;
    double demand_ru_per_s, first_demand_ru_per_s, peak_demand_ru_per_s;
    container_use use;
    VECTOR(container_use) earlier_uses;

    rates_step *series; /* NULL until it is throttled */
    partition_failures worst_partition;
    double throttled_s, throttled_ru; /* of the minutes in which it was throttled */
    double witnessed_failed;          /* in the open minute's evidence */
    size_t worst_dependency, reached_in_search;
    ballot job_votes;
} tenant_metrics;

typedef struct {
    const char *name;
    ts_curve data_gb;
    VECTOR(size_t) tenants;
    container_size start, size; /* with no partitions until it is made */
    double peak_demand_ru_per_s, first_spare_ru_per_s;
    double former_limit_ru_per_s; /* the limit before storage splits lowered it, or 0 */
    peak_load load;
    double used_share, total_served_ru;
    bill bill;
    heat_map heat;
    int sev_level; /* of the worst outage that went on in its last minute with traffic, or 0 */

    size_t first_region; /* each region of a container is a container of its own */
    bool multi_write;

    bool counted; /* in the open minute, like the rest */
    container_minute minute;
    double demand_ru, urgent_ru, served_ru;
} container_metrics;

typedef struct {
    const scenario *scenario;
    tenant_metrics *tenants;
    container_metrics *containers;
    size_t container_count;
    wait_histogram *waits; /* by tenant */
    sev_log sev;
    GPtrArray *findings; /* of text */
    windows *windows;
    evidence_log evidence;
    size_t judged_jobs;
    double requests;
    double capacity_changes; /* made by hand */

    /* The text of a key, newly allocated, or NULL. */
    char *(*key_text)(const void *owner, size_t container, uint64_t key);
    const void *owner;

    steps steps, heat_steps;
    model_step *series;
    double sized_until_s;

    VECTOR(size_t) counted_tenants, counted_containers;
    VECTOR(size_t) reached; /* by a search through dependents */
    size_t searches;
} metrics;

metrics *metrics_new(const scenario *s, size_t container_count);
void metrics_free(metrics *m);

/* What a minute's RU are divided by to give its demand. */
double metrics_minute_s(const metrics *m);

/* The open minute's figures, for the engine to add to. */
static inline tally *metrics_tenant(metrics *m, size_t tenant) {
    tenant_metrics *t = &m->tenants[tenant];
    if (!t->counted) *vector_push(m->counted_tenants) = tenant;
    t->counted = true;
    return &t->minute;
}
container_minute *metrics_container(metrics *m, size_t container);

/* Where the counts are expected values: the SEV rule is to see this many more failures, or fewer,
 * in the open minute. */
static inline void metrics_chance_failures(metrics *m, size_t tenant, double failed) {
    m->tenants[tenant].chance_failed += failed;
}

/* The open minute as the SEV rule sees it. */
static inline tally metrics_judged(const tenant_metrics *t) {
    tally counts = t->minute;
    counts.failed += t->chance_failed;
    counts.served -= t->chance_failed;
    return counts;
}

/* This part of the tenant's open minute went to another region's container than its own. */
void metrics_demand_elsewhere(metrics *m, size_t tenant, size_t container, double ru_offered,
                              double ru_served);

/* What a tenant met on one partition in the open minute. */
void metrics_worst_partition(metrics *m, size_t tenant, double failure_rate, double failed,
                             uint64_t low, uint64_t high);

/* Evidence for causes and throttled keys, given before the minute is closed. Where it is dear to
 * build, ask first, once the container's tallies and worst partitions are in. */
void metrics_partition(metrics *m, const partition_minute *p);
bool metrics_needs_evidence(metrics *m, size_t container);

/* Once for each run of a job: when it finishes, or else when the simulation ends. */
void metrics_job(metrics *m, job_run run);

void metrics_resized(metrics *m, size_t container, container_size size, double now_s);
void metrics_close_minute(metrics *m, double start_s);
void metrics_finish(metrics *m);

/* ---- Parts of metrics_new and metrics_close_minute */

void metrics_link_dependents(metrics *m);

/* Passes a tenant's failures in the open minute on to all that depend on it, however indirectly. */
void metrics_fail_dependents(metrics *m, size_t tenant);
void metrics_hear_evidence(metrics *m, double start_s);
