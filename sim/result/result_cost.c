/* The bill of each container, and each tenant's part of it. */
#include "base/units.h"
#include "result/result.h"
#include "traffic/curve.h"
#include <math.h>

static const double MONTH_HOURS = 720, PRICED_RU = 1e6;

typedef struct {
    double provisioned_usd, serverless_usd, storage_usd, idle_usd, ru_hours;
} cost;

static void cost_add(cost *sum, const cost *part, double share) {
    sum->provisioned_usd += share * part->provisioned_usd;
    sum->serverless_usd += share * part->serverless_usd;
    sum->storage_usd += share * part->storage_usd;
    sum->idle_usd += share * part->idle_usd;
    sum->ru_hours += share * part->ru_hours;
}

static void add_cost(cJSON *parent, const cost *c, double duration_s) {
    cJSON *object = cJSON_AddObjectToObject(parent, "cost");
    double hours = duration_s / HOUR_S;
    result_add(object, "usd", c->provisioned_usd + c->serverless_usd + c->storage_usd);
    result_add(object, "throughput_usd", c->provisioned_usd + c->serverless_usd);
    result_add(object, "storage_usd", c->storage_usd);
    result_add(object, "idle_usd", c->idle_usd);
    result_add(object, "monthly_usd",
               (c->provisioned_usd / ceil(hours) + (c->serverless_usd + c->storage_usd) / hours) *
                   MONTH_HOURS);
    result_add(object, "billed_ru_hours", c->ru_hours);
}

static double storage_usd(const scenario *s, ts_curve data_gb) {
    return curve_integral(data_gb, 0, s->duration_s) / HOUR_S / MONTH_HOURS * s->prices.storage_usd;
}

static cost container_cost(const metrics *m, const container_metrics *c) {
    const price_spec *prices = &m->scenario->prices;
    cost own = {.storage_usd = storage_usd(m->scenario, c->data_gb)};
    if (isnan(c->size.throughput_ru_per_s)) {
        bool legacy = c->size.limit_ru_per_s < TS_PARTITION_MAX_RU_PER_S;
        double usd = legacy ? prices->serverless_legacy_usd : prices->serverless_usd;
        own.serverless_usd = c->total_served_ru / PRICED_RU * usd;
        return own;
    }
    bool like_first_region = c->size.billing == TS_BILL_AUTOSCALE;
    const bill *b = like_first_region ? &m->containers[c->first_region].bill : &c->bill;
    own.provisioned_usd = b->usd;
    own.ru_hours = b->ru_hours;
    own.idle_usd = b->usd * fmax(0, 1 - c->total_served_ru / b->bought_ru);
    return own;
}

static container_use use_of(const tenant_metrics *t, size_t index) {
    return index < t->earlier_uses.count ? t->earlier_uses.at[index] : t->use;
}

/* A container's throughput, in all regions, goes by RU served, or else in equal parts. */
static void share_throughput(const metrics *m, const cost *containers, cost *tenants) {
    double *served_ru = g_new0(double, m->container_count);
    for (size_t i = 0; i < m->scenario->tenant_count; i++) {
        for (size_t j = 0; j <= m->tenants[i].earlier_uses.count; j++) {
            container_use use = use_of(&m->tenants[i], j);
            served_ru[use.container] += use.served_ru;
        }
    }
    for (size_t i = 0; i < m->scenario->tenant_count; i++) {
        for (size_t j = 0; j <= m->tenants[i].earlier_uses.count; j++) {
            container_use use = use_of(&m->tenants[i], j);
            if (use.served_ru <= 0) continue;
            cost_add(&tenants[i], &containers[use.container],
                     use.served_ru / served_ru[use.container]);
        }
    }
    for (size_t i = 0; i < m->container_count; i++) {
        const container_metrics *c = &m->containers[i];
        for (size_t j = 0; served_ru[i] <= 0 && j < c->tenants.count; j++) {
            cost_add(&tenants[c->tenants.at[j]], &containers[i], 1 / (double)c->tenants.count);
        }
    }
    g_free(served_ru);
}

static void share_storage(const scenario *s, double total_usd, cost *tenants) {
    double one_region_usd = 0;
    for (size_t i = 0; i < s->tenant_count; i++) {
        one_region_usd += tenants[i].storage_usd = storage_usd(s, s->tenants[i]->storage);
    }
    for (size_t i = 0; one_region_usd > 0 && i < s->tenant_count; i++) {
        tenants[i].storage_usd *= total_usd / one_region_usd;
    }
}

void result_add_costs(cJSON *model, const metrics *m) {
    const scenario *s = m->scenario;
    cost *all_regions = g_new0(cost, m->container_count);
    cost *tenants = g_new0(cost, s->tenant_count);
    cost total = {0};
    cJSON *object = json_get(model, "containers")->child;
    for (size_t i = 0; i < m->container_count; i++, object = object->next) {
        cost own = container_cost(m, &m->containers[i]);
        add_cost(object, &own, s->duration_s);
        cost_add(&all_regions[m->containers[i].first_region], &own, 1);
        cost_add(&total, &own, 1);
    }
    add_cost(model, &total, s->duration_s);
    share_throughput(m, all_regions, tenants);
    share_storage(s, total.storage_usd, tenants);
    object = json_get(model, "tenants")->child;
    for (size_t i = 0; i < s->tenant_count; i++, object = object->next) {
        add_cost(object, &tenants[i], s->duration_s);
    }
    g_free(all_regions);
    g_free(tenants);
}
