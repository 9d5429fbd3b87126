#include "metrics/sev.h"

#include "base/units.h"
#include <stdlib.h>

void sev_start(sev_log *log, const scenario *s) {
    *log = (sev_log){.scenario = s, .open = g_new0(episode, s->tenant_count)};
}

void sev_clear(sev_log *log) {
    g_free(log->open);
    vector_free(log->outages);
    vector_free(log->incidents);
}

static bool is_outage(const sev_log *log, const episode *e) {
    return e->bad_minutes * MINUTE_S >= log->scenario->sev.for_s || e->rate_sum > 1 + 1e-9;
}

static void close_episode(sev_log *log, episode *e) {
    if (e->bad_minutes > 0 && is_outage(log, e)) *vector_push(log->outages) = *e;
    *e = (episode){0};
}

static bool is_bad(const sev_spec *rule, const tenant_spec *tenant, const tally *counts) {
    /* Flow can expect a fraction of a failure, which most likely is none. */
    if (tenant->tier == TS_OFFLINE || counts->failed < 0.5) return false;
    return tally_failure_rate(counts) >
           (tenant->tier == TS_CRITICAL ? rule->critical : rule->standard);
}

int sev_minute(sev_log *log, const tenant_spec *tenant, size_t container, double start_s,
               const tally *counts) {
    const sev_spec *rule = &log->scenario->sev;
    if (!is_bad(rule, tenant, counts)) return 0;
    episode *e = &log->open[tenant->index];
    double gap_s = start_s - e->end_s;
    if (e->container != container || (gap_s > 0 && gap_s >= rule->quiet_s)) close_episode(log, e);
    if (e->bad_minutes == 0) *e = (episode){tenant, container, .start_s = start_s};
    e->end_s = MIN(start_s + MINUTE_S, log->scenario->duration_s);
    e->bad_minutes++;
    e->rate_sum += tally_failure_rate(counts);
    tally_add(&e->counts, counts, 1);
    if (!is_outage(log, e)) return 0;
    return tenant->tier == TS_CRITICAL ? 1 : 2;
}

static int by_container_and_start(const void *left, const void *right) {
    const episode *a = left, *b = right;
    if (a->container != b->container) return COMPARE(a->container, b->container);
    if (a->start_s != b->start_s) return COMPARE(a->start_s, b->start_s);
    return COMPARE(a->tenant->index, b->tenant->index);
}

static int by_start(const void *left, const void *right) {
    const incident *a = left, *b = right;
    if (a->start_s != b->start_s) return COMPARE(a->start_s, b->start_s);
    return COMPARE(a->outages, b->outages);
}

void sev_finish(sev_log *log) {
    for (size_t i = 0; i < log->scenario->tenant_count; i++) close_episode(log, &log->open[i]);
    vector_sort(log->outages, by_container_and_start);
    incident *last = NULL;
    for (size_t i = 0; i < log->outages.count; i++) {
        const episode *e = &log->outages.at[i];
        int level = e->tenant->tier == TS_CRITICAL ? 1 : 2;
        if (!last || last->container != e->container || last->end_s <= e->start_s) {
            last = vector_push(log->incidents);
            *last = (incident){level, e->container, e->start_s, .outages = e};
        }
        last->level = MIN(last->level, level);
        last->end_s = MAX(last->end_s, e->end_s);
        last->outage_count++;
    }
    vector_sort(log->incidents, by_start);
}
