#include "result/result.h"

#include <stdlib.h>

enum { SERIES_DIGITS = 4, TENANT_SERIES_MAX = 24 };

static void append(cJSON *array, double value) {
    cJSON_AddItemToArray(array, cJSON_CreateNumber(result_rounded(value, SERIES_DIGITS)));
}

static const struct {
    const char *name;
    size_t offset;
    bool is_headroom; /* kept as a load */
} COLUMNS[] = {
    {"failure_rate", offsetof(model_step, rates.failure_rate), false},
    {"throttle_rate", offsetof(model_step, rates.throttle_rate), false},
    {"demand", offsetof(model_step, demand_ru_per_s), false},
    {"capacity", offsetof(model_step, capacity_ru_per_s), false},
    {"headroom_aggregate", offsetof(model_step, load), true},
    {"headroom_partition", offsetof(model_step, worst_load), true},
    {"normalized_ru", offsetof(model_step, used_share), false},
    {"storage_gb", offsetof(model_step, storage_gb), false},
    {"partitions", offsetof(model_step, partitions), false},
    {"partition_limit", offsetof(model_step, limit_ru_per_s), false},
};

typedef struct {
    const tenant_metrics *figures;
    int tier_in_sev; /* TS_OFFLINE if it was in none */
} candidate;

static int worst_first(const void *left, const void *right) {
    const candidate *one = left, *other = right;
    const tenant_metrics *a = one->figures, *b = other->figures;
    int order = COMPARE(one->tier_in_sev, other->tier_in_sev);
    if (!order) order = COMPARE(tally_failure_rate(&b->total), tally_failure_rate(&a->total));
    if (!order) order = COMPARE(tally_throttle_rate(&b->total), tally_throttle_rate(&a->total));
    return order ? order : COMPARE(a, b);
}

static cJSON *tenant_series(const metrics *m) {
    VECTOR(candidate) throttled = {0};
    for (size_t i = 0; i < m->scenario->tenant_count; i++) {
        if (m->tenants[i].total.throttled < 0.5) continue;
        int tier = m->sev.watches[i].had_outage ? m->scenario->tenants[i]->tier : TS_OFFLINE;
        *vector_push(throttled) = (candidate){&m->tenants[i], tier};
    }
    vector_sort(throttled, worst_first);
    cJSON *tenants = cJSON_CreateObject();
    for (size_t i = 0; i < MIN(throttled.count, TENANT_SERIES_MAX); i++) {
        const tenant_metrics *t = throttled.at[i].figures;
        cJSON *own = cJSON_AddObjectToObject(tenants, m->scenario->tenants[t - m->tenants]->name);
        cJSON *failure = cJSON_AddArrayToObject(own, "failure_rate");
        cJSON *throttle = cJSON_AddArrayToObject(own, "throttle_rate");
        for (size_t step = 0; step < m->steps.count; step++) {
            append(failure, t->series[step].failure_rate);
            append(throttle, t->series[step].throttle_rate);
        }
    }
    vector_free(throttled);
    return tenants;
}

static cJSON *heat_series(const metrics *m) {
    const container_metrics *worst = m->containers;
    for (const container_metrics *c = worst; c < m->containers + m->container_count; c++) {
        if (c->load.partition > worst->load.partition) worst = c;
    }
    cJSON *heat = cJSON_CreateObject();
    cJSON_AddStringToObject(heat, "container", worst->name);
    result_add(heat, "step_s", m->heat_steps.step_s);
    cJSON *bands = cJSON_AddArrayToObject(heat, "load");
    for (size_t band = 0; band < (worst->size.partitions > 1 ? HEAT_BANDS : 1); band++) {
        cJSON *row = cJSON_CreateArray();
        cJSON_AddItemToArray(bands, row);
        for (size_t step = 0, next = 0; step < m->heat_steps.count; step++) {
            bool kept = next < worst->heat.count && worst->heat.at[next].step == step;
            append(row, kept ? worst->heat.at[next++].load[band] : 0);
        }
    }
    return heat;
}

cJSON *result_series(const metrics *m) {
    cJSON *series = cJSON_CreateObject();
    result_add(series, "step_s", m->steps.step_s);
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
        cJSON *column = cJSON_AddArrayToObject(series, COLUMNS[i].name);
        for (size_t step = 0; step < m->steps.count; step++) {
            double value = *(const double *)((const char *)&m->series[step] + COLUMNS[i].offset);
            append(column, COLUMNS[i].is_headroom ? 1 - value : value);
        }
    }
    cJSON_AddItemToObject(series, "tenants", tenant_series(m));
    cJSON_AddItemToObject(series, "heat", heat_series(m));
    return series;
}
