/* The oracle's state, shared by its files. */
#pragma once

#include "base/vector.h"
#include "oracle.h"
#include <gsl/gsl_rng.h>

typedef struct {
    uint64_t position;
    double ru;
} oracle_request;

typedef struct {
    uint64_t from, to; /* positions */
    double overfill;   /* its data over its even share */
    double owed_ru;    /* within a second, this grows by what is served */
    double split_s;    /* when its split ends; INFINITY if none has started */
    double minute_ru, busy_minutes;
    VECTOR(oracle_request) minute_requests;
} oracle_partition;

typedef struct {
    const char *name;
    VECTOR(oracle_partition) partitions; /* in hash order */
    double throughput, serverless_limit; /* one of them is NAN */
    double scale_up_s, scale_up_throughput, highest_throughput;
    double sync_limit, splits, owed_ru;

    /* Sums over the minute so far; the last is the most that any partition since split got. */
    double minute_ru, minute_limit, minute_capacity, minute_parent_ru;
    double first_spare, headroom_aggregate, headroom_partition;

    /* Its settings; those of a mechanism that is off are NAN. */
    const cJSON *steps;
    bool qos, platform_keys, budget_spares_critical;
    double hot_key_share, split_time_s, imbalance, sync_every_s, load_above, load_for_s;
    double budget_share;
} oracle_container;

typedef struct {
    double requests, served, failed, ru_offered;
} oracle_minute;

typedef struct {
    const tenant_spec *spec;
    oracle_container *container;
    double throttled, pending, wait_max_s;
    oracle_minute *minutes;
} oracle_tenant;

typedef struct {
    const scenario *s;
    oracle_fault fault;
    gsl_rng *random;
    size_t minute_count, container_count;
    oracle_tenant *tenants;
    oracle_container *containers;
} oracle_world;

/* What a minute's RU are divided by to give its demand. */
static inline double oracle_minute_s(const oracle_world *w) {
    return MIN(60, w->s->duration_s);
}

/* oracle_store.c: containers and what changes them. */
double oracle_mean_rate(const tenant_spec *tenant, double second);
void oracle_place_tenants(oracle_world *w);
double oracle_limit(const oracle_container *c);
void oracle_start_second(oracle_world *w, oracle_container *c, double now_s);
void oracle_note_demand(oracle_container *c, oracle_partition *p, uint64_t position, double ru);
void oracle_end_minute(oracle_world *w, oracle_container *c, double now_s);
void oracle_container_clear(oracle_container *c);

/* oracle_figures.c */
cJSON *oracle_figures(const oracle_world *w);
