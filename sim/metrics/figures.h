/* What the engine hands to the metrics, in the same form at every resolution. */
#pragma once

#include "tenantsim.h"

/* Whole numbers in exact, expected values in flow. Doubles never wrap. */
typedef struct {
    double requests, ru_offered; /* first attempts */
    double served, ru_served;
    double throttled, failed;
} tally;

static inline void tally_add(tally *sum, const tally *part, double times) {
    sum->requests += part->requests * times;
    sum->ru_offered += part->ru_offered * times;
    sum->served += part->served * times;
    sum->ru_served += part->ru_served * times;
    sum->throttled += part->throttled * times;
    sum->failed += part->failed * times;
}

static inline double tally_throttle_rate(const tally *t) {
    return t->throttled > 0 ? t->throttled / (t->served + t->throttled) : 0;
}

static inline double tally_failure_rate(const tally *t) {
    return t->failed > 0 ? t->failed / (t->served + t->failed) : 0;
}

/* Served requests by their wait: a bin for each second up to 31, then bins 30% wide. */
enum { WAIT_BINS = 64, WAIT_EXACT_S = 32 };
typedef struct {
    double served[WAIT_BINS];
} wait_histogram;

void wait_record(wait_histogram *waits, int64_t wait_s, double served);
void wait_add(wait_histogram *sum, const wait_histogram *part, double times);

/* The longest wait of the quickest `share` of `served` requests, counting those that had none. */
double wait_quantile_s(const wait_histogram *waits, double served, double share);

static inline bool bills_by_use(ts_billing billing) {
    return billing == TS_BILL_AUTOSCALE || billing == TS_BILL_AUTOSCALE_DYNAMIC;
}

/* Autoscale follows the mean use of each interval, so that a shorter spike does not take it to the
 * maximum, and never goes below a share of that maximum. */
enum { SCALE_INTERVAL_S = 5 };
#define SCALE_FLOOR_SHARE 0.1

/* How far a partition that used so much of its limit over an interval is scaled above its floor. */
static inline double scale_above_floor_ru_per_s(double used_share, double limit_ru_per_s) {
    if (used_share <= SCALE_FLOOR_SHARE) return 0;
    return ((used_share < 1 ? used_share : 1) - SCALE_FLOOR_SHARE) * limit_ru_per_s;
}

typedef struct {
    double partitions, splits;
    double throughput_ru_per_s; /* the maximum under autoscale; NAN under serverless */
    double limit_ru_per_s, capacity_ru_per_s;
    ts_billing billing;
    double weakest_limit_ru_per_s;
} container_size;

/* One tenant's traffic on one key, or on NO_KEY, in one partition and minute. */
typedef struct {
    size_t tenant;
    uint64_t key;
    int priority;
    tally counts;
} partition_row;

/* A minute of a partition that throttled. In flow it stands for a number of alike partitions (of
 * which only one has each named key), and
 * for the minutes since the last one that was reported. */
typedef struct {
    size_t container;
    uint32_t id;
    uint64_t low, high;
    double limit_ru_per_s;
    double partitions, minutes;
    const partition_row *rows; /* several may have the same tenant and key */
    size_t row_count;
} partition_minute;

enum { HEAT_BANDS = 32 };

typedef struct {
    double capacity_ru_per_s; /* its mean over the minute */
    double worst_load;        /* the highest demand / limit of a partition */
    double busiest_second_ru;
    double used_share; /* the most of its limit that a partition used in a second */
    /* Under autoscale: the same over a SCALE_INTERVAL_S. Under dynamic autoscale also the sum over
     * partitions of scale_above_floor_ru_per_s, for each one's busiest interval of the hour. */
    double scaled_share, above_floor_ru_per_s;
    bool has_heat;
    float heat[HEAT_BANDS]; /* worst_load by band of the hash range */
} container_minute;

/* One run of a closed-loop job. Times are from the start of the simulation. */
typedef struct {
    size_t tenant;
    double start_s;
    double finish_s, deadline_s; /* NAN if it has not finished, or has none */
    double work, done;           /* requests */
} job_run;
