/* One model's figures, gathered minute by minute. The result is written from these alone. */
#pragma once

#include "metrics/series.h"
#include "metrics/sev.h"

/* The highest demand / capacity: headroom is 1 less this. */
typedef struct {
    double aggregate, partition, second, high_priority;
} peak_load;

typedef struct {
    tally total, minute;
    bool counted; /* in the open minute */
    size_t container, first_container;
    double first_demand_ru_per_s, peak_demand_ru_per_s;
    rates_step *series; /* NULL until it is throttled */
} tenant_metrics;

typedef struct {
    const char *name;
    ts_curve data_gb;
    VECTOR(size_t) tenants;
    container_size start, size; /* with no partitions until it is made */
    double peak_demand_ru_per_s, first_spare_ru_per_s;
    peak_load load;
    heat_map heat;

    bool counted; /* in the open minute, like the rest */
    container_minute minute;
    double demand_ru, urgent_ru;
} container_metrics;

typedef struct {
    const scenario *scenario;
    tenant_metrics *tenants;
    container_metrics *containers;
    size_t container_count;
    wait_histogram *waits; /* by tenant */
    sev_log sev;
    GPtrArray *findings; /* of text */

    steps steps, heat_steps;
    model_step *series;
    double sized_until_s;

    VECTOR(size_t) counted_tenants, counted_containers;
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

void metrics_resized(metrics *m, size_t container, container_size size, double now_s);
void metrics_close_minute(metrics *m, double start_s);
void metrics_finish(metrics *m);
