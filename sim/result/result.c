#include "result/result.h"

#include "result/expect_windows.h"
#include "traffic/curve.h"
#include <math.h>
#include <stdlib.h>

enum { THROTTLED_KEYS_MAX = 10 };

double result_rounded(double value, int digits) {
    if (value == 0 || !isfinite(value) || fabs(value) < 1e-30) return isfinite(value) ? 0 : value;
    int decimals = digits - 1 - (int)floor(log10(fabs(value)));
    double unit = pow(10, abs(decimals));
    return decimals >= 0 ? round(value * unit) / unit : round(value / unit) * unit;
}

void result_add(cJSON *object, const char *name, double value) {
    json_add_number(object, name, fabs(value) >= 1e9 ? round(value) : result_rounded(value, 12));
}

cJSON *result_head(const scenario *s, resolution used) {
    cJSON *result = cJSON_CreateObject();
    cJSON_AddNumberToObject(result, "version", FORMAT_VERSION);
    cJSON_AddStringToObject(result, "program", TENANTSIM_VERSION);
    cJSON_AddStringToObject(result, "resolution", RESOLUTION_NAMES[used]);
    cJSON_AddItemToObject(result, "scenario", cJSON_Duplicate(s->resolved, true));
    return result;
}

/* Flow's expected counts become whole numbers that still add up. */
static tally whole_counts(tally t) {
    double pending = fmax(0, round(t.requests - t.served - t.failed));
    if (pending < t.requests * 1e-12) pending = 0;
    t.requests = round(t.requests);
    t.failed = fmin(round(t.failed), t.requests);
    t.served = fmax(0, t.requests - t.failed - pending);
    t.throttled = fmax(round(t.throttled), t.requests - t.served);
    t.ru_served = fmin(t.ru_served, t.ru_offered);
    return t;
}

static void add_counts(cJSON *object, const tally *t, const wait_histogram *waits) {
    result_add(object, "requests", t->requests);
    result_add(object, "served", t->served);
    result_add(object, "failed", t->failed);
    result_add(object, "pending", fmax(0, t->requests - t->served - t->failed));
    result_add(object, "attempts", t->served + t->throttled);
    result_add(object, "throttled", t->throttled);
    result_add(object, "throttle_rate", tally_throttle_rate(t));
    result_add(object, "failure_rate", tally_failure_rate(t));
    result_add(object, "ru_offered", t->ru_offered);
    result_add(object, "ru_served", t->ru_served);
    cJSON *wait = cJSON_AddObjectToObject(object, "wait_s");
    result_add(wait, "p50", wait_quantile_s(waits, t->served, 0.5));
    result_add(wait, "p99", wait_quantile_s(waits, t->served, 0.99));
    result_add(wait, "max", wait_quantile_s(waits, t->served, 1));
}

static cJSON *worst_partition(const partition_failures *worst) {
    if (worst->failure_rate == 0) return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    result_add(object, "failure_rate", worst->failure_rate);
    result_add(object, "time_s", worst->time_s);
    double range[] = {result_rounded((double)worst->low / (double)POSITION_END, 12),
                      result_rounded((double)worst->high / (double)POSITION_END, 12)};
    cJSON_AddItemToObject(object, "range", cJSON_CreateDoubleArray(range, 2));
    return object;
}

static void add_job_run(cJSON *tenant, const sev_log *log, const job_run *run) {
    if (!json_get(tenant, "job")) {
        cJSON *job = cJSON_AddObjectToObject(tenant, "job");
        result_add(job, "runs", 0);
        result_add(job, "late", 0);
        result_add(job, "longest_s", 0);
        cJSON_AddArrayToObject(tenant, "jobs");
    }
    cJSON *all = json_get(tenant, "job"), *object = cJSON_CreateObject();
    double taken_s = fmin(run->finish_s, log->scenario->duration_s) - run->start_s;
    cJSON_SetNumberHelper(json_get(all, "runs"), json_number(all, "runs") + 1);
    cJSON_SetNumberHelper(json_get(all, "late"),
                          json_number(all, "late") + sev_job_is_late(log, run));
    cJSON_SetNumberHelper(json_get(all, "longest_s"),
                          fmax(json_number(all, "longest_s"), result_rounded(taken_s, 12)));
    cJSON_AddItemToArray(json_get(tenant, "jobs"), object);
    result_add(object, "start_s", run->start_s);
    result_add(object, "finish_s", run->finish_s);
    result_add(object, "duration_s", run->finish_s - run->start_s);
    result_add(object, "deadline_s", run->deadline_s);
    result_add(object, "late_s", sev_job_late_s(log, run));
    result_add(object, "done_share", run->done / run->work);
}

static cJSON *tenant_figures(const metrics *m, size_t index) {
    const tenant_metrics *t = &m->tenants[index];
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "tier", TIER_NAMES[m->scenario->tenants[index]->tier]);
    cJSON_AddStringToObject(object, "container", m->containers[t->container].name);
    tally counts = whole_counts(t->total);
    add_counts(object, &counts, &m->waits[index]);
    result_add(object, "peak_demand", t->peak_demand_ru_per_s);
    double spare = m->containers[t->first_container].first_spare_ru_per_s;
    double rise = t->peak_demand_ru_per_s - t->first_demand_ru_per_s;
    result_add(object, "headroom_used", spare > 0 ? rise / spare : NAN);
    cJSON_AddItemToObject(object, "worst_partition", worst_partition(&t->worst_partition));
    cJSON_AddBoolToObject(object, "starved", t->offline && m->sev.watches[index].had_outage);
    expect_add_windows(object, m->windows, index);
    return object;
}

static void add_headroom(cJSON *object, peak_load load) {
    cJSON *headroom = cJSON_AddObjectToObject(object, "headroom");
    result_add(headroom, "aggregate", 1 - load.aggregate);
    result_add(headroom, "partition", 1 - load.partition);
    result_add(headroom, "second", 1 - load.second);
    result_add(headroom, "high_priority", 1 - load.high_priority);
}

static void add_size(cJSON *object, const container_size *size) {
    result_add(object, "partitions", size->partitions);
    result_add(object, "throughput", size->throughput_ru_per_s);
    result_add(object, "partition_limit", size->limit_ru_per_s);
    result_add(object, "lowest_partition_limit", size->weakest_limit_ru_per_s);
    result_add(object, "capacity", size->capacity_ru_per_s);
}

static cJSON *container_figures(const metrics *m, const container_metrics *c) {
    cJSON *object = cJSON_CreateObject(), *tenants = cJSON_AddArrayToObject(object, "tenants");
    for (size_t i = 0; i < c->tenants.count; i++) {
        cJSON_AddItemToArray(tenants,
                             cJSON_CreateString(m->scenario->tenants[c->tenants.at[i]]->name));
    }
    add_size(cJSON_AddObjectToObject(object, "start"), &c->start);
    add_size(object, &c->size);
    result_add(object, "splits", c->size.splits);
    result_add(object, "storage_gb", curve_at(c->data_gb, m->scenario->duration_s));
    result_add(object, "peak_demand", c->peak_demand_ru_per_s);
    add_headroom(object, c->load);
    result_add(object, "normalized_ru", c->used_share);
    return object;
}

static void add_totals(cJSON *model, const metrics *m) {
    tally all = {0};
    wait_histogram waits = {0};
    for (size_t i = 0; i < m->scenario->tenant_count; i++) {
        tally counts = whole_counts(m->tenants[i].total);
        tally_add(&all, &counts, 1);
        wait_add(&waits, &m->waits[i], 1);
    }
    add_counts(model, &all, &waits);
    peak_load worst = {0};
    double used_share = 0;
    for (size_t i = 0; i < m->container_count; i++) {
        peak_load load = m->containers[i].load;
        used_share = MAX(used_share, m->containers[i].used_share);
        worst = (peak_load){MAX(worst.aggregate, load.aggregate),
                            MAX(worst.partition, load.partition), MAX(worst.second, load.second),
                            MAX(worst.high_priority, load.high_priority)};
    }
    add_headroom(model, worst);
    result_add(model, "normalized_ru", used_share);
}

static int most_throttled_first(const void *left, const void *right) {
    const throttled_key *a = left, *b = right;
    if (a->throttled != b->throttled) return COMPARE(b->throttled, a->throttled);
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->container, b->container);
}

static cJSON *throttled_keys(const metrics *m) {
    size_t count = m->evidence.keys.count;
    cJSON *list = cJSON_CreateArray();
    if (count == 0) return list;
    g_autofree throttled_key *keys = g_memdup2(m->evidence.keys.at, count * sizeof *keys);
    qsort(keys, count, sizeof *keys, most_throttled_first);
    for (size_t i = 0; i < MIN(count, THROTTLED_KEYS_MAX) && round(keys[i].throttled) > 0; i++) {
        cJSON *object = cJSON_CreateObject();
        g_autofree char *text = result_key_text(m, keys[i].container, keys[i].key);
        cJSON_AddStringToObject(object, "key", text);
        cJSON_AddStringToObject(object, "container", m->containers[keys[i].container].name);
        result_add(object, "throttled", round(keys[i].throttled));
        cJSON_AddItemToArray(list, object);
    }
    return list;
}

static void add_toil(cJSON *model, const metrics *m) {
    double pages = (double)m->sev.incidents.count, containers = 0;
    for (size_t i = 0; i < m->container_count; i++) {
        containers += m->containers[i].first_region == i;
    }
    cJSON *toil = cJSON_AddObjectToObject(model, "toil");
    result_add(toil, "capacity_changes", m->capacity_changes);
    result_add(toil, "pages", pages);
    result_add(toil, "containers", containers);
    result_add(toil, "total", m->capacity_changes + pages + containers);
}

static void add_tenants(cJSON *model, const metrics *m) {
    cJSON *tenants = cJSON_AddObjectToObject(model, "tenants");
    cJSON **figures = g_new(cJSON *, m->scenario->tenant_count);
    for (size_t i = 0; i < m->scenario->tenant_count; i++) {
        figures[i] = tenant_figures(m, i);
        cJSON_AddItemToObject(tenants, m->scenario->tenants[i]->name, figures[i]);
    }
    for (size_t i = 0; i < m->sev.jobs.count; i++) {
        const job_run *run = &m->sev.jobs.at[i].run;
        add_job_run(figures[run->tenant], &m->sev, run);
    }
    g_free(figures);
}

cJSON *result_model(const metrics *m) {
    cJSON *model = cJSON_CreateObject();
    add_totals(model, m);
    expect_add_windows(model, m->windows, WINDOWS_MODEL);
    cJSON_AddItemToObject(model, "sev", result_sev(m));
    cJSON *findings = cJSON_AddArrayToObject(model, "findings");
    for (guint i = 0; i < m->findings->len; i++) {
        cJSON_AddItemToArray(findings, cJSON_CreateString(m->findings->pdata[i]));
    }
    cJSON_AddItemToObject(model, "throttled_keys", throttled_keys(m));
    add_toil(model, m);
    add_tenants(model, m);
    cJSON *containers = cJSON_AddObjectToObject(model, "containers");
    for (const container_metrics *c = m->containers; c < m->containers + m->container_count; c++) {
        cJSON_AddItemToObject(containers, c->name, container_figures(m, c));
    }
    result_add_costs(model, m);
    cJSON_AddItemToObject(model, "series", result_series(m));
    return model;
}
