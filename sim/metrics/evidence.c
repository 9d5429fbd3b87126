#include "metrics/metrics.h"

#include <math.h>
#include <stdlib.h>

/* A tenant surges when it asks for this many times its usual demand. */
static const double SURGE = 2;
/* From this share of its own rate limit, the peaks of a minute may pass it. */
static const double NEAR_RATE_LIMIT = 0.5;

typedef struct tenant_part {
    size_t tenant;
    tally counts;
} tenant_part;

void evidence_clear(evidence_log *e) {
    vector_free(e->hearings);
    vector_free(e->witnesses);
    vector_free(e->keys);
    vector_free(e->parts);
    vector_free(e->victims);
    index_free(&e->key_numbers);
    index_free(&e->numbers);
    contest_clear(&e->contest);
}

void metrics_worst_partition(metrics *m, size_t tenant, double failure_rate, double failed,
                             uint64_t low, uint64_t high) {
    partition_failures *worst = &m->tenants[tenant].worst_in_minute;
    if (failed >= SOME_FAILURE && failure_rate > worst->failure_rate) {
        *worst = (partition_failures){failure_rate, low, .high = high};
    }
}

static void note_worst_partition(metrics *m, const partition_minute *p) {
    evidence_log *e = &m->evidence;
    index_clear(&e->numbers);
    e->parts.count = 0;
    for (const partition_row *row = p->rows; row < p->rows + p->row_count; row++) {
        size_t number = index_add(&e->numbers, row->tenant);
        if (number == e->parts.count) *vector_push(e->parts) = (tenant_part){.tenant = row->tenant};
        tally_add(&e->parts.at[number].counts, &row->counts, 1);
    }
    for (size_t i = 0; i < e->parts.count; i++) {
        const tenant_part *part = &e->parts.at[i];
        metrics_worst_partition(m, part->tenant, tally_failure_rate(&part->counts),
                                part->counts.failed, p->low, p->high);
    }
}

static void count_key(evidence_log *e, size_t container, uint64_t key, double throttled) {
    size_t number = index_add(&e->key_numbers, index_pair(container, key));
    if (number == e->keys.count) *vector_push(e->keys) = (throttled_key){container, key, 0};
    e->keys.at[number].throttled += throttled;
}

static void keep_witnesses(metrics *m, const partition_minute *p) {
    evidence_log *e = &m->evidence;
    size_t first = e->witnesses.count;
    index_clear(&e->numbers);
    for (const partition_row *row = p->rows; row < p->rows + p->row_count; row++) {
        uint64_t sender = (uint64_t)row->tenant << 32 | (uint32_t)row->priority;
        size_t number = first + index_add(&e->numbers, index_pair(sender, row->key));
        if (number == e->witnesses.count) {
            *vector_push(e->witnesses) =
                (witness){row->tenant, row->key, .priority = row->priority};
        }
        witness *w = &e->witnesses.at[number];
        w->ru_per_s += row->counts.ru_offered / metrics_minute_s(m);
        w->throttled += row->counts.throttled;
        w->failed += row->counts.failed;
        m->tenants[row->tenant].witnessed_failed += row->counts.failed * p->partitions;
    }
    scene where = {p->container, .limit_ru_per_s = p->limit_ru_per_s,
                   .width = (double)(p->high - p->low) / (double)POSITION_END};
    *vector_push(e->hearings) = (hearing){where, p->partitions, first, e->witnesses.count - first};
}

void metrics_partition(metrics *m, const partition_minute *p) {
    bool failed = false, job_throttled = false;
    for (const partition_row *row = p->rows; row < p->rows + p->row_count; row++) {
        if (row->counts.throttled <= 0) continue;
        failed |= row->counts.failed > 0;
        job_throttled |= m->tenants[row->tenant].has_job;
        if (row->key == NO_KEY) continue;
        count_key(&m->evidence, p->container, row->key, row->counts.throttled * p->minutes);
    }
    if (failed) note_worst_partition(m, p);
    if (failed || job_throttled) keep_witnesses(m, p);
}

bool metrics_needs_evidence(metrics *m, size_t container) {
    const container_metrics *c = &m->containers[m->containers[container].first_region];
    for (size_t i = 0; i < c->tenants.count; i++) {
        const tenant_metrics *t = &m->tenants[c->tenants.at[i]];
        if (t->minute.throttled <= 0) continue;
        if (t->has_job && t->job_votes.count == 0) return true;
        tally counts = metrics_judged(t);
        if (sev_lacks_evidence(&m->sev, c->tenants.at[i], &counts,
                               t->worst_in_minute.failure_rate)) {
            return true;
        }
    }
    return false;
}

/* Its usual demand leaves out the minutes in which it was throttled, this one among them. */
static bool is_surging(const tenant_metrics *t, double calm_until_s) {
    double calm_s = calm_until_s - t->throttled_s;
    return calm_s > 0 &&
           t->demand_ru_per_s * calm_s > SURGE * (t->total.ru_offered - t->throttled_ru);
}

/* What a client holds back never reaches the partition. */
static void apply_rate_limit(const metrics *m, witness *w) {
    const scenario *s = m->scenario;
    const tenant_spec *spec = s->tenants[w->tenant];
    size_t regions = spec->regions.count ? spec->regions.count : MAX(s->regions.count, 1);
    double load =
        m->tenants[w->tenant].demand_ru_per_s / (double)regions / spec->rate_limit_ru_per_s;
    w->held_back = load > NEAR_RATE_LIMIT;
    if (load > 1) w->ru_per_s /= load;
}

static int by_standing(const void *left, const void *right) {
    const witness *a = *(const witness *const *)left, *b = *(const witness *const *)right;
    if (a->priority != b->priority) return COMPARE(a->priority, b->priority);
    return a->offline != b->offline ? COMPARE(a->offline, b->offline) : COMPARE(a, b);
}

static void cast_votes(metrics *m, const hearing *h, const witness *victim, double start_s) {
    tenant_metrics *t = &m->tenants[victim->tenant];
    verdict v = contest_judge(&m->evidence.contest, victim);
    v.time_s = start_s;
    if (v.cause == CAUSE_RATE_LIMIT) v.culprit = victim->tenant;
    if (v.cause == CAUSE_UNDER_PROVISIONED && scenario_region_lost(m->scenario, start_s)) {
        v.cause = CAUSE_REGION_LOSS;
    }
    if (victim->failed > 0) {
        v.harm = victim->failed;
        sev_explain(&m->sev, victim->tenant, v, v.harm * h->partitions / t->witnessed_failed);
    }
    if (t->has_job) {
        v.harm = victim->throttled;
        v.weight = v.harm * h->partitions;
        ballot_cast(&t->job_votes, &v);
    }
}

static void hear(metrics *m, hearing *h, double start_s) {
    evidence_log *e = &m->evidence;
    witness *all = e->witnesses.at + h->first_witness;
    e->victims.count = 0;
    for (witness *w = all; w < all + h->witness_count; w++) {
        const tenant_metrics *t = &m->tenants[w->tenant];
        apply_rate_limit(m, w);
        w->offline = t->offline;
        w->surging = is_surging(t, start_s + MINUTE_S);
        bool in_episode = w->failed > 0 && sev_is_unexplained(&m->sev, w->tenant, start_s);
        if (in_episode || (t->has_job && w->throttled > 0)) *vector_push(e->victims) = w;
    }
    const container_metrics *c = &m->containers[h->scene.container];
    h->scene.size = c->size;
    h->scene.container_ru_per_s = c->demand_ru / metrics_minute_s(m);
    h->scene.former_limit_ru_per_s = c->former_limit_ru_per_s;
    vector_sort(e->victims, by_standing);
    for (size_t i = 0; i < e->victims.count; i++) {
        const witness *victim = e->victims.at[i];
        if (i == 0 || !contest_applies(&e->contest, victim)) {
            contest_weigh(&e->contest, h->scene, all, h->witness_count, victim);
        }
        cast_votes(m, h, victim, start_s);
    }
}

void metrics_hear_evidence(metrics *m, double start_s) {
    evidence_log *e = &m->evidence;
    for (size_t i = 0; i < e->hearings.count; i++) hear(m, &e->hearings.at[i], start_s);
    for (size_t i = 0; i < e->witnesses.count; i++) {
        const witness *w = &e->witnesses.at[i];
        m->tenants[w->tenant].witnessed_failed = 0;
        if (w->failed > 0) sev_explained(&m->sev, w->tenant, start_s);
    }
    e->hearings.count = e->witnesses.count = 0;
}
