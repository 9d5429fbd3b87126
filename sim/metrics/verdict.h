/* Why requests failed, and the vote that picks one reason for a whole outage. */
#pragma once

#include "base/key_hash.h"
#include "base/vector.h"
#include "metrics/figures.h"

typedef enum {
    CAUSE_UNDER_PROVISIONED,
    CAUSE_SPLIT_DILUTION,
    CAUSE_UNEVEN_SPLIT,
    CAUSE_HOT_KEY,
    CAUSE_SHARED_KEY,
    CAUSE_NOISY_NEIGHBOR,
    CAUSE_DEPENDENCY,
    CAUSE_RATE_LIMIT,
    CAUSE_REGION_LOSS,
    CAUSE_SLOW_JOB,
    CAUSE_COUNT
} cause;

#define NO_TENANT SIZE_MAX

/* One partition in one minute. Demand is that of the victim's priority and above. */
typedef struct {
    size_t container;
    container_size size;
    double container_ru_per_s, former_limit_ru_per_s; /* its demand; the limit before dilution */
    double demand_ru_per_s, limit_ru_per_s, width;
} scene;

typedef struct {
    cause cause;
    size_t culprit;
    uint64_t key;
    double weight; /* the requests that it accounts for */

    /* The figures of its worst case, which had `harm` failures. No scene has a limit of 0. */
    double harm, time_s;
    scene scene;
    double own_ru_per_s, culprit_ru_per_s, key_ru_per_s;
    bool culprit_shares_priority;
} verdict;

static inline verdict verdict_of(cause why) {
    return (verdict){why, NO_TENANT, .key = NO_KEY};
}

typedef VECTOR(verdict) ballot;

void ballot_cast(ballot *votes, const verdict *vote);

/* The heaviest verdict of the heaviest cause, or `otherwise` with no votes. Empties the ballot. */
verdict ballot_count(ballot *votes, cause otherwise);
