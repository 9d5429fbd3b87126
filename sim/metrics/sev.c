#include "metrics/sev.h"

#include "base/units.h"
#include <math.h>
#include <stdlib.h>

/* A tenant that fails about as much by itself is better told the direct cause. */
static const double INHERITED_WEIGHT = 0.5;

void sev_start(sev_log *log, const scenario *s) {
    *log = (sev_log){.scenario = s, .watches = g_new0(sev_watch, s->tenant_count)};
    const double by_tier[] = {[TS_CRITICAL] = s->sev.critical,
                              [TS_STANDARD] = s->sev.standard,
                              [TS_OFFLINE] = s->sev.starved};
    for (size_t i = 0; i < s->tenant_count; i++) {
        double own = s->tenants[i]->sev_threshold;
        log->watches[i].threshold = isnan(own) ? by_tier[s->tenants[i]->tier] : own;
    }
}

void sev_clear(sev_log *log) {
    for (size_t i = 0; i < log->scenario->tenant_count; i++) vector_free(log->watches[i].votes);
    g_free(log->watches);
    vector_free(log->outages);
    vector_free(log->jobs);
    vector_free(log->incidents);
}

static bool is_outage(const sev_log *log, const episode *e) {
    return e->bad_minutes > 0 &&
           (e->bad_minutes * MINUTE_S >= log->scenario->sev.for_s || e->rate_sum > 1 + 1e-9);
}

static int level_of(const tenant_spec *tenant) {
    return tenant->tier == TS_CRITICAL ? 1 : 2;
}

static void close_episode(sev_log *log, sev_watch *watch) {
    episode *e = &watch->episode;
    if (e->bad_minutes == 0) return;
    e->verdict = ballot_count(&watch->votes, CAUSE_UNDER_PROVISIONED);
    /* It belongs to the incident that brought it down. */
    if (e->verdict.cause == CAUSE_DEPENDENCY) e->container = e->verdict.scene.container;
    if (is_outage(log, e)) {
        watch->had_outage = true;
        if (e->tenant->tier != TS_OFFLINE) *vector_push(log->outages) = *e;
    }
    e->bad_minutes = watch->explained_failed = watch->unexplained_failed = 0;
}

/* The failure rate that makes the minute bad, or 0. */
static double bad_rate(const sev_log *log, size_t tenant, double failed, double finished,
                       double worst_partition_rate) {
    if (failed < SOME_FAILURE) return 0;
    bool by_partition = worst_partition_rate > log->scenario->sev.partition &&
                        log->scenario->tenants[tenant]->tier != TS_OFFLINE;
    if (by_partition) return fmax(worst_partition_rate, failed / finished);
    return failed / finished > log->watches[tenant].threshold ? failed / finished : 0;
}

static bool has_ended(const sev_log *log, const episode *e, double start_s) {
    double gap_s = start_s - e->end_s;
    return gap_s > 0 && gap_s >= log->scenario->sev.quiet_s;
}

static void blame_dependency(sev_watch *watch, const tenant_minute *minute, double inherited) {
    verdict v = verdict_of(CAUSE_DEPENDENCY);
    v.culprit = minute->worst_dependency;
    v.scene.container = minute->dependency_container;
    v.weight = v.harm = INHERITED_WEIGHT * inherited;
    ballot_cast(&watch->votes, &v);
}

int sev_minute(sev_log *log, const tenant_minute *minute) {
    const tally *own = minute->counts;
    double finished = own->served + own->failed, inherited = own->served * minute->inherited_rate;
    double rate = bad_rate(log, minute->tenant, own->failed + inherited, finished,
                           minute->worst_partition_rate);
    if (rate == 0) return 0;
    sev_watch *watch = &log->watches[minute->tenant];
    episode *e = &watch->episode;
    if (e->container != minute->container || has_ended(log, e, minute->start_s)) {
        close_episode(log, watch);
    }
    if (e->bad_minutes == 0) {
        *e = (episode){log->scenario->tenants[minute->tenant], minute->container, minute->start_s,
                       .before = minute->before};
    }
    e->end_s = MIN(minute->start_s + MINUTE_S, log->scenario->duration_s);
    e->after = minute->after;
    e->bad_minutes++;
    e->rate_sum += rate;
    e->failed += own->failed + inherited;
    e->finished += finished;
    if (inherited > 0) blame_dependency(watch, minute, inherited);
    if (e->tenant->tier == TS_OFFLINE) return 0;
    /* Requests with no region to go to never meet a partition. */
    double lost = minute->unwitnessed_failed;
    if (lost > 0 && scenario_region_lost(log->scenario, minute->start_s)) {
        verdict v = verdict_of(CAUSE_REGION_LOSS);
        v.time_s = minute->start_s;
        v.weight = v.harm = lost;
        ballot_cast(&watch->votes, &v);
    }
    watch->unexplained_failed += own->failed;
    return own->failed > INHERITED_WEIGHT * inherited && is_outage(log, e) ? level_of(e->tenant)
                                                                           : 0;
}

bool sev_lacks_evidence(const sev_log *log, size_t tenant, const tally *counts,
                        double worst_partition_rate) {
    const sev_watch *watch = &log->watches[tenant];
    double finished = counts->served + counts->failed;
    if (log->scenario->tenants[tenant]->tier == TS_OFFLINE ||
        bad_rate(log, tenant, counts->failed, finished, worst_partition_rate) == 0) {
        return false;
    }
    return has_ended(log, &watch->episode, log->last_closed_s + MINUTE_S) ||
           watch->unexplained_failed + counts->failed > watch->explained_failed;
}

bool sev_is_unexplained(const sev_log *log, size_t tenant, double start_s) {
    const sev_watch *watch = &log->watches[tenant];
    return watch->unexplained_failed > 0 && watch->episode.end_s > start_s;
}

void sev_explain(sev_log *log, size_t tenant, verdict why, double share) {
    sev_watch *watch = &log->watches[tenant];
    why.weight = share * watch->unexplained_failed;
    if (sev_is_unexplained(log, tenant, why.time_s)) ballot_cast(&watch->votes, &why);
}

void sev_explained(sev_log *log, size_t tenant, double start_s) {
    if (!sev_is_unexplained(log, tenant, start_s)) return;
    sev_watch *watch = &log->watches[tenant];
    watch->explained_failed += watch->unexplained_failed;
    watch->unexplained_failed = 0;
}

double sev_job_late_s(const sev_log *log, const job_run *run) {
    return fmax(0, fmin(run->finish_s, log->scenario->duration_s) - run->deadline_s);
}

bool sev_job_is_late(const sev_log *log, const job_run *run) {
    return isnan(run->finish_s) ? run->deadline_s <= log->scenario->duration_s
                                : run->finish_s > run->deadline_s;
}

static int by_container_and_start(const void *left, const void *right) {
    const episode *a = left, *b = right;
    if (a->container != b->container) return COMPARE(a->container, b->container);
    if (a->start_s != b->start_s) return COMPARE(a->start_s, b->start_s);
    return COMPARE(a->tenant->index, b->tenant->index);
}

void sev_finish(sev_log *log) {
    for (size_t i = 0; i < log->scenario->tenant_count; i++) close_episode(log, &log->watches[i]);
    vector_sort(log->outages, by_container_and_start);
    incident *last = NULL;
    for (size_t i = 0; i < log->outages.count; i++) {
        const episode *e = &log->outages.at[i];
        if (!last || last->container != e->container || last->end_s <= e->start_s) {
            last = vector_push(log->incidents);
            *last = (incident){level_of(e->tenant), e->container, e->start_s, .outages = e};
        }
        last->level = MIN(last->level, level_of(e->tenant));
        last->end_s = MAX(last->end_s, e->end_s);
        last->outage_count++;
    }
}
