#include "metrics/metrics.h"

void metrics_link_dependents(metrics *m) {
    for (size_t i = 0; i < m->scenario->tenant_count; i++) {
        ts_list names = m->scenario->tenants[i]->depends_on;
        for (size_t j = 0; j < names.count; j++) {
            const char *name = ((const char *const *)names.items)[j];
            *vector_push(m->tenants[scenario_find_tenant(m->scenario, name)->index].dependents) = i;
        }
    }
}

static double judged_rate(const metrics *m, size_t tenant) {
    tally counts = metrics_judged(&m->tenants[tenant]);
    return tally_failure_rate(&counts);
}

static void inherit(metrics *m, tenant_metrics *dependent, size_t from) {
    double rate = judged_rate(m, from);
    if (dependent->spared == 1 || rate > judged_rate(m, dependent->worst_dependency)) {
        dependent->worst_dependency = from;
    }
    dependent->spared *= 1 - rate;
}

void metrics_fail_dependents(metrics *m, size_t tenant) {
    m->tenants[tenant].reached_in_search = ++m->searches;
    *vector_push(m->reached) = tenant;
    while (m->reached.count) {
        const tenant_metrics *t = &m->tenants[m->reached.at[--m->reached.count]];
        for (size_t i = 0; i < t->dependents.count; i++) {
            tenant_metrics *dependent = &m->tenants[t->dependents.at[i]];
            if (dependent->reached_in_search == m->searches) continue;
            dependent->reached_in_search = m->searches;
            *vector_push(m->reached) = t->dependents.at[i];
            if (dependent->counted) inherit(m, dependent, tenant);
        }
    }
}
