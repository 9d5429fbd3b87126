#include "metrics/metrics.h"

#include "base/units.h"
#include "traffic/curve.h"
#include <math.h>

metrics *metrics_new(const scenario *s, size_t container_count) {
    metrics *m = g_new(metrics, 1);
    *m = (metrics){.scenario = s,
                   .tenants = g_new0(tenant_metrics, s->tenant_count),
                   .containers = g_new0(container_metrics, container_count),
                   .container_count = container_count,
                   .waits = g_new0(wait_histogram, s->tenant_count),
                   .findings = g_ptr_array_new_with_free_func(g_free),
                   .windows = windows_new(s),
                   .steps = steps_for(s->duration_s, SERIES_STEPS_MAX),
                   .heat_steps = steps_for(s->duration_s, HEAT_STEPS_MAX)};
    m->series = g_new0(model_step, m->steps.count);
    for (size_t i = 0; i < container_count; i++) {
        m->containers[i].first_region = i;
        m->containers[i].regions = 1;
    }
    sev_start(&m->sev, s);
    return m;
}

void metrics_free(metrics *m) {
    for (size_t i = 0; i < m->scenario->tenant_count; i++) g_free(m->tenants[i].series);
    for (size_t i = 0; i < m->container_count; i++) {
        vector_free(m->containers[i].tenants);
        vector_free(m->containers[i].heat);
    }
    sev_clear(&m->sev);
    windows_free(m->windows);
    vector_free(m->jobs);
    g_ptr_array_unref(m->findings);
    vector_free(m->counted_tenants);
    vector_free(m->counted_containers);
    g_free(m->tenants);
    g_free(m->containers);
    g_free(m->waits);
    g_free(m->series);
    g_free(m);
}

double metrics_minute_s(const metrics *m) {
    return MIN(MINUTE_S, m->scenario->duration_s);
}

container_minute *metrics_container(metrics *m, size_t container) {
    container_metrics *c = &m->containers[container];
    if (!c->counted) {
        *vector_push(m->counted_containers) = container;
        c->counted = true;
        c->minute.capacity_ru_per_s = c->size.capacity_ru_per_s;
        c->minute.worst_load = c->minute.busiest_second_ru = c->minute.used_share = 0;
        c->minute.scaled_share = c->minute.above_floor_ru_per_s = 0;
        c->minute.has_heat = false;
        c->sev_level = 0;
        c->demand_ru = c->urgent_ru = c->served_ru = 0;
    }
    return &c->minute;
}

static void add_demand(metrics *m, size_t tenant, size_t container, double ru_offered,
                       double ru_served) {
    container_metrics *c = &m->containers[container];
    metrics_container(m, container);
    c->demand_ru += ru_offered;
    c->served_ru += ru_served;
    if (m->scenario->tenants[tenant]->tier != TS_OFFLINE) c->urgent_ru += ru_offered;
}

void metrics_demand_elsewhere(metrics *m, size_t tenant, size_t container, double ru_offered,
                              double ru_served) {
    add_demand(m, tenant, container, ru_offered, ru_served);
    add_demand(m, tenant, m->tenants[tenant].container, -ru_offered, -ru_served);
}

void metrics_worst_partition(metrics *m, size_t tenant, double failure_rate, double failed,
                             uint64_t low, uint64_t high) {
    partition_failures *worst = &m->tenants[tenant].worst_in_minute;
    if (failed >= 0.5 && failure_rate > worst->failure_rate) {
        *worst = (partition_failures){failure_rate, low, high};
    }
}

void metrics_partition(metrics *m G_GNUC_UNUSED, const partition_minute *evidence G_GNUC_UNUSED) {}

bool metrics_needs_evidence(metrics *m G_GNUC_UNUSED, size_t container G_GNUC_UNUSED) {
    return false;
}

void metrics_job(metrics *m, job_run run) {
    *vector_push(m->jobs) = run;
}

static void lower_to(double *lowest, double value) {
    if (*lowest == 0 || value < *lowest) *lowest = value;
}

/* Writes the sizes that have held since the last change into the steps up to `now_s`. */
static void record_sizes(metrics *m, double now_s) {
    if (now_s <= m->sized_until_s) return;
    model_step sizes = {0};
    for (size_t i = 0; i < m->container_count; i++) {
        const container_size *size = &m->containers[i].size;
        sizes.partitions += size->partitions;
        sizes.capacity_ru_per_s += size->capacity_ru_per_s;
        if (size->partitions > 0) lower_to(&sizes.limit_ru_per_s, size->limit_ru_per_s);
    }
    for (size_t i = steps_at(m->steps, m->sized_until_s); i <= steps_at(m->steps, now_s - 1); i++) {
        m->series[i].partitions = sizes.partitions;
        lower_to(&m->series[i].capacity_ru_per_s, sizes.capacity_ru_per_s);
        lower_to(&m->series[i].limit_ru_per_s, sizes.limit_ru_per_s);
    }
    m->sized_until_s = now_s;
}

void metrics_resized(metrics *m, size_t container, container_size size, double now_s) {
    record_sizes(m, now_s);
    container_metrics *c = &m->containers[container];
    if (c->start.partitions == 0) {
        c->start = size;
        c->first_spare_ru_per_s = size.capacity_ru_per_s;
    }
    c->size = size;
}

static void close_tenant(metrics *m, size_t index, double start_s, size_t step) {
    tenant_metrics *t = &m->tenants[index];
    const tenant_spec *spec = m->scenario->tenants[index];
    container_metrics *c = &m->containers[t->container];
    add_demand(m, index, t->container, t->minute.ru_offered, t->minute.ru_served);

    double demand = t->minute.ru_offered / metrics_minute_s(m);
    if (start_s == 0) t->first_demand_ru_per_s = demand;
    t->peak_demand_ru_per_s = MAX(t->peak_demand_ru_per_s, demand);
    if (t->minute.throttled > 0) {
        if (!t->series) t->series = g_new0(rates_step, m->steps.count);
        rates_step_note(&t->series[step], &t->minute);
        int level = sev_minute(&m->sev, spec, t->container, start_s, &t->minute);
        if (level && c->sev_level != 1) c->sev_level = level;
    }
    if (m->windows) windows_minute(m->windows, index, start_s, &t->minute);
    tally_add(&t->total, &t->minute, 1);
    t->minute = (tally){0};
    t->counted = false;
}

static void close_container(metrics *m, container_metrics *c, double start_s, model_step *step) {
    const container_minute *minute = &c->minute;
    double demand = c->demand_ru / metrics_minute_s(m),
           per_capacity = 1 / minute->capacity_ru_per_s;
    double load = demand * per_capacity, urgent = c->urgent_ru / metrics_minute_s(m) * per_capacity;
    c->peak_demand_ru_per_s = MAX(c->peak_demand_ru_per_s, demand);
    c->load = (peak_load){MAX(c->load.aggregate, load), MAX(c->load.partition, minute->worst_load),
                          MAX(c->load.second, minute->busiest_second_ru * per_capacity),
                          MAX(c->load.high_priority, urgent)};
    step->load = MAX(step->load, load);
    step->worst_load = MAX(step->worst_load, minute->worst_load);
    step->used_share = MAX(step->used_share, MIN(1, minute->used_share));
    if (minute->has_heat) heat_note(&c->heat, steps_at(m->heat_steps, start_s), minute->heat);
    if (start_s == 0) c->first_spare_ru_per_s = minute->capacity_ru_per_s - demand;
    c->counted = false;
}

void metrics_close_minute(metrics *m, double start_s) {
    size_t step = steps_at(m->steps, start_s);
    tally all = {0};
    for (size_t i = 0; i < m->counted_tenants.count; i++) {
        tally_add(&all, &m->tenants[m->counted_tenants.at[i]].minute, 1);
        close_tenant(m, m->counted_tenants.at[i], start_s, step);
    }
    windows_minute(m->windows, WINDOWS_MODEL, start_s, &all);
    model_step *now = &m->series[step];
    for (size_t i = 0; i < m->counted_containers.count; i++) {
        close_container(m, &m->containers[m->counted_containers.at[i]], start_s, now);
    }
    rates_step_note(&now->rates, &all);
    now->demand_ru_per_s = MAX(now->demand_ru_per_s, all.ru_offered / metrics_minute_s(m));
    m->counted_tenants.count = m->counted_containers.count = 0;
}

void metrics_finish(metrics *m) {
    record_sizes(m, m->scenario->duration_s);
    for (size_t step = 0; step < m->steps.count; step++) {
        double end_s = MIN((double)(step + 1) * m->steps.step_s, m->scenario->duration_s);
        for (size_t i = 0; i < m->container_count; i++) {
            m->series[step].storage_gb += curve_before(m->containers[i].data_gb, end_s);
        }
    }
    windows_finish(m->windows);
    sev_finish(&m->sev);
}
