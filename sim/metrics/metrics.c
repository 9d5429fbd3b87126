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
    for (size_t i = 0; i < container_count; i++) m->containers[i].first_region = i;
    for (size_t i = 0; i < s->tenant_count; i++) {
        m->tenants[i].spared = 1;
        m->tenants[i].offline = s->tenants[i]->tier == TS_OFFLINE;
    }
    metrics_link_dependents(m);
    sev_start(&m->sev, s);
    return m;
}

void metrics_free(metrics *m) {
    for (tenant_metrics *t = m->tenants; t < m->tenants + m->scenario->tenant_count; t++) {
        g_free(t->series);
        vector_free(t->dependents);
        vector_free(t->earlier_uses);
        vector_free(t->job_votes);
    }
    for (size_t i = 0; i < m->container_count; i++) {
        vector_free(m->containers[i].tenants);
        vector_free(m->containers[i].heat);
        bill_clear(&m->containers[i].bill);
    }
    sev_clear(&m->sev);
    evidence_clear(&m->evidence);
    windows_free(m->windows);
    vector_free(m->reached);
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
    if (!m->tenants[tenant].offline) c->urgent_ru += ru_offered;
}

void metrics_demand_elsewhere(metrics *m, size_t tenant, size_t container, double ru_offered,
                              double ru_served) {
    add_demand(m, tenant, container, ru_offered, ru_served);
    add_demand(m, tenant, m->tenants[tenant].container, -ru_offered, -ru_served);
}

static void judge_jobs(metrics *m) {
    for (; m->judged_jobs < m->sev.jobs.count; m->judged_jobs++) {
        job_record *job = &m->sev.jobs.at[m->judged_jobs];
        job->verdict = ballot_count(&m->tenants[job->run.tenant].job_votes, CAUSE_SLOW_JOB);
    }
}

void metrics_job(metrics *m, job_run run) {
    *vector_push(m->sev.jobs) = (job_record){run, .container = m->tenants[run.tenant].container};
    /* An open minute has evidence still to be heard. */
    if (m->counted_tenants.count + m->counted_containers.count == 0) judge_jobs(m);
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

/* More partitions at the same throughput are a storage split. What it takes from the limit is
 * remembered until a raise gives it back. */
static double former_limit(const container_metrics *c, const container_size *next) {
    const container_size *last = &c->size;
    double former = c->former_limit_ru_per_s;
    if (next->partitions > last->partitions &&
        next->throughput_ru_per_s == last->throughput_ru_per_s) {
        return MAX(former, last->limit_ru_per_s);
    }
    if (next->limit_ru_per_s < last->limit_ru_per_s) {
        former *= next->limit_ru_per_s / last->limit_ru_per_s;
    }
    return former;
}

void metrics_resized(metrics *m, size_t container, container_size size, double now_s) {
    record_sizes(m, now_s);
    container_metrics *c = &m->containers[container];
    if (c->start.partitions == 0) {
        c->start = size;
        c->first_spare_ru_per_s = size.capacity_ru_per_s;
    } else if (now_s < metrics_minute_s(m)) {
        /* The first minute's mean, in case it has no traffic and is never closed. */
        c->first_spare_ru_per_s += (size.capacity_ru_per_s - c->size.capacity_ru_per_s) *
                                   (1 - now_s / metrics_minute_s(m));
    }
    c->former_limit_ru_per_s = former_limit(c, &size);
    c->size = size;
    bill_resize(&c->bill, &size, &m->scenario->prices, c->multi_write, now_s);
}

static void judge_minute(metrics *m, size_t index, double start_s, double all_requests) {
    const tenant_metrics *t = &m->tenants[index];
    /* Flow names a worst partition in every minute, but gives evidence only in some. */
    bool known = t->witnessed_failed > 0 || t->worst_in_minute.failure_rate == 0;
    tally counts = metrics_judged(t);
    tenant_minute minute = {
        .tenant = index,
        .container = t->container,
        .start_s = start_s,
        .counts = &counts,
        .worst_partition_rate = t->worst_in_minute.failure_rate,
        .unwitnessed_failed = known ? t->minute.failed - t->witnessed_failed : 0,
        .inherited_rate = 1 - t->spared,
        .worst_dependency = t->worst_dependency,
        .dependency_container = m->tenants[t->worst_dependency].container,
        .before = {t->total.requests, m->requests},
        .after = {t->total.requests + t->minute.requests, m->requests + all_requests}};
    int level = sev_minute(&m->sev, &minute);
    container_metrics *c = &m->containers[t->container];
    if (level && c->sev_level != 1) c->sev_level = level;
}

static void note_trouble(metrics *m, size_t index, double start_s, double all_requests) {
    tenant_metrics *t = &m->tenants[index];
    if (t->minute.throttled > 0) {
        if (!t->series) t->series = g_new0(rates_step, m->steps.count);
        rates_step_note(&t->series[steps_at(m->steps, start_s)], &t->minute);
        t->throttled_s += MINUTE_S;
        t->throttled_ru += t->minute.ru_offered;
    }
    if (t->minute.failed > 0 && t->worst_in_minute.failure_rate > t->worst_partition.failure_rate) {
        t->worst_partition = t->worst_in_minute;
        t->worst_partition.time_s = start_s;
    }
    if (metrics_judged(t).failed >= SOME_FAILURE || t->spared < 1)
        judge_minute(m, index, start_s, all_requests);
    t->worst_in_minute.failure_rate = 0;
    t->spared = 1;
}

static void close_tenant(metrics *m, size_t index, double start_s, double all_requests) {
    tenant_metrics *t = &m->tenants[index];
    add_demand(m, index, t->container, t->minute.ru_offered, t->minute.ru_served);
    if (t->use.container != t->container) {
        if (t->use.served_ru > 0) *vector_push(t->earlier_uses) = t->use;
        t->use = (container_use){t->container, 0};
    }
    t->use.served_ru += t->minute.ru_served;
    t->demand_ru_per_s = t->minute.ru_offered / metrics_minute_s(m);
    if (start_s == 0) t->first_demand_ru_per_s = t->demand_ru_per_s;
    t->peak_demand_ru_per_s = MAX(t->peak_demand_ru_per_s, t->demand_ru_per_s);
    if (t->minute.throttled > 0 || t->minute.failed > 0 || t->spared < 1) {
        note_trouble(m, index, start_s, all_requests);
    }
    if (m->windows) windows_minute(m->windows, index, start_s, &t->minute);
    tally_add(&t->total, &t->minute, 1);
    t->minute = (tally){0};
    t->chance_failed = 0;
    t->counted = false;
}

/* Classic autoscale scales every partition of every region like the busiest one, so the first
 * region's bill stands for each of them. */
static void bill_use(metrics *m, container_metrics *c, double start_s) {
    double most = c->size.throughput_ru_per_s;
    if (c->size.billing == TS_BILL_AUTOSCALE) {
        bill_scale(&m->containers[c->first_region].bill, MIN(1, c->minute.scaled_share) * most,
                   start_s);
    } else {
        bill_scale(&c->bill, MIN(most, SCALE_FLOOR_SHARE * most + c->minute.above_floor_ru_per_s),
                   start_s);
    }
}

static void close_container(metrics *m, container_metrics *c, double start_s, model_step *step) {
    const container_minute *minute = &c->minute;
    double demand = c->demand_ru / metrics_minute_s(m),
           per_capacity = 1 / minute->capacity_ru_per_s;
    double load = demand * per_capacity, urgent = c->urgent_ru / metrics_minute_s(m) * per_capacity;
    double used_share = MIN(1, minute->used_share);
    c->peak_demand_ru_per_s = MAX(c->peak_demand_ru_per_s, demand);
    c->load = (peak_load){MAX(c->load.aggregate, load), MAX(c->load.partition, minute->worst_load),
                          MAX(c->load.second, minute->busiest_second_ru * per_capacity),
                          MAX(c->load.high_priority, urgent)};
    c->used_share = MAX(c->used_share, used_share);
    c->total_served_ru += c->served_ru;
    step->load = MAX(step->load, load);
    step->worst_load = MAX(step->worst_load, minute->worst_load);
    step->used_share = MAX(step->used_share, used_share);
    if (minute->has_heat) heat_note(&c->heat, steps_at(m->heat_steps, start_s), minute->heat);
    if (bills_by_use(c->size.billing)) bill_use(m, c, start_s);
    if (start_s == 0) c->first_spare_ru_per_s = minute->capacity_ru_per_s - demand;
    c->counted = false;
}

void metrics_close_minute(metrics *m, double start_s) {
    const size_t *tenants = m->counted_tenants.at;
    tally all = {0};
    for (size_t i = 0; i < m->counted_tenants.count; i++) {
        const tenant_metrics *t = &m->tenants[tenants[i]];
        tally_add(&all, &t->minute, 1);
        if (t->dependents.count && metrics_judged(t).failed >= SOME_FAILURE) {
            metrics_fail_dependents(m, tenants[i]);
        }
    }
    for (size_t i = 0; i < m->counted_tenants.count; i++) {
        close_tenant(m, tenants[i], start_s, all.requests);
    }
    windows_minute(m->windows, WINDOWS_MODEL, start_s, &all);
    metrics_hear_evidence(m, start_s);
    judge_jobs(m);
    model_step *now = &m->series[steps_at(m->steps, start_s)];
    for (size_t i = 0; i < m->counted_containers.count; i++) {
        close_container(m, &m->containers[m->counted_containers.at[i]], start_s, now);
    }
    rates_step_note(&now->rates, &all);
    now->demand_ru_per_s = MAX(now->demand_ru_per_s, all.ru_offered / metrics_minute_s(m));
    m->requests += all.requests;
    m->sev.last_closed_s = start_s;
    m->counted_tenants.count = m->counted_containers.count = 0;
}

void metrics_finish(metrics *m) {
    double duration_s = m->scenario->duration_s;
    record_sizes(m, duration_s);
    for (container_metrics *c = m->containers; c < m->containers + m->container_count; c++) {
        for (size_t step = 0; c->data_gb.count && step < m->steps.count; step++) {
            double end_s = MIN((double)(step + 1) * m->steps.step_s, duration_s);
            m->series[step].storage_gb += curve_before(c->data_gb, end_s);
        }
        bill_finish(&c->bill, duration_s);
    }
    windows_finish(m->windows);
    sev_finish(&m->sev);
}
