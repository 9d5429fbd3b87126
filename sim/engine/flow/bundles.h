/* Merges a container's routes where that changes no outcome. A Poisson arrival sees a partition as
 * it is on average, whatever its own cost or tenant. So requests of one kind, which fall under the
 * same rules and retry alike, fare the same on the same partition; only a large burst sets a feed
 * apart, since its requests meet their own crowd. */
#pragma once

#include "engine/flow/clumps.h"
#include "engine/overflow.h"
#include "engine/world/world.h"

/* Container-wide budgets are a stage of their own, a gate before the partitions. */
typedef enum { PARTITION_STAGE, GATE_STAGE, STAGES } stage;

typedef struct {
    uint64_t id;       /* the same for alike kinds in any container */
    size_t route;      /* one that is of this kind */
    double burstiness; /* if it is one feed with bursts of its own, or else 0 */
    bool absolute;     /* some budget does not scale with the limit */
} kind;

/* Rates of requests, RU and squared RU, and the variance that bursts add to the RU of a second. */
typedef struct {
    double requests, ru, ru_squared, burst_variance;
} moments;

static inline moments moments_of_requests(double per_s, double ru, double burstiness) {
    double burst_ru = per_s * ru * burstiness;
    return (moments){per_s, per_s * ru, per_s * ru * ru, burst_ru * burst_ru};
}

static inline void moments_add(moments *sum, const moments *part, double share) {
    sum->requests += share * part->requests;
    sum->ru += share * part->ru;
    sum->ru_squared += share * part->ru_squared;
    sum->burst_variance += share * share * part->burst_variance;
}

/* However much the partitions refuse, the gate is still charged this share. */
#define KEPT_MIN 0.01

/* For each request. */
typedef struct {
    double throttled, failed;
} outcome;

/* The routes of one source and kind whose costs are of one order. */
typedef struct {
    size_t source, kind;
    int cost_band;
    moments offered; /* a second, in the open minute */

    /* The share that passes the gate, and of that the share that the partitions serve. */
    double passed, kept;
    double bursts_passed; /* the gate smooths bursts to this share */
    outcome in_stage[STAGES], in_minute;
    clump_sum clumps[CLUMP_KINDS];  /* of `in_minute` */
    double luck;                    /* the open minute's failures over their mean */
    double failed_here, share_here; /* scratch: on the partition at hand */
    double worst_failure_rate, worst_share;
    uint32_t worst_partition;
} bundle;

typedef struct {
    moments offered;
    double dearest_ru, burst_scale_ru;
    size_t first_bundle, end_bundle;
    size_t last_feed; /* scratch, like its RU */
    double last_feed_ru;
} source_load;

typedef struct {
    const container *container;
    VECTOR(kind) kinds;
    VECTOR(bundle) bundles; /* by source */
    size_t *bundle_of;      /* by route */
    source_load *sources;
    double *heaviest_share; /* by source: about the most of it that a partition gets */
    VECTOR(size_t) offered_bundles, offered_sources; /* all others offer nothing */

    /* Of the limit: the least that the rules allow a partition, and a key. */
    double tightest_share, tightest_key_share;
    double key_cap_share; /* the same for what a key can be served */
    bool has_bank;        /* that could lift a second at the present limit */
    double bank_s, bank_peak_ru_per_s;

    /* By route, or NULL if no budget is container-wide. */
    client *gate_clients;
    ts_class *gate_rules;
} bundling;

void bundling_start(bundling *b, const world *w, const container *c);
void bundling_clear(bundling *b);

/* To be called when the limit or the partition count has changed. */
void bundling_resize(bundling *b);

const client *bundling_client(const bundling *b, size_t route_index, stage at);

/* Sets what is offered from `rates`: requests a second, for each of the container's `sending`. */
void bundling_offer(bundling *b, const world *w, const double *rates);

static inline bundle *bundling_offered(const bundling *b, size_t nth) {
    return &b->bundles.at[b->offered_bundles.at[nth]];
}

/* What a second may bring to a partition that gets `share` of a source. */
static inline void bundling_add_load(const bundling *b, size_t source, double share,
                                     second_load *sum) {
    const source_load *s = &b->sources[source];
    sum->mean_ru += share * s->offered.ru;
    sum->variance += share * (s->offered.ru_squared + share * s->offered.burst_variance);
    double tail_ru = s->dearest_ru / 3 + share * s->burst_scale_ru;
    if (tail_ru > sum->tail_ru) sum->tail_ru = tail_ru;
}
