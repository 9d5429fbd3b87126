/* The rule that finds why a tenant's requests were refused on one partition in one minute. */
#pragma once

#include "base/index.h"
#include "metrics/verdict.h"

/* One tenant's traffic on one key, or on NO_KEY. */
typedef struct {
    size_t tenant;
    uint64_t key;
    int priority;
    bool offline;
    bool surging;   /* in all, it asks for far more than it usually does */
    bool held_back; /* it is near or past its own rate limit */
    double ru_per_s, throttled, failed;
} witness;

/* What competes with the witnesses of one priority and tier. Start with {0}, and use it again. */
typedef struct {
    scene scene;
    int priority;
    bool offline;
    double room_ru_per_s; /* demand up to this would have fitted */
    double keyless_ru_per_s, noisy_ru_per_s;
    key_index tenant_index, key_index;
    VECTOR(struct tenant_load) tenants;
    VECTOR(struct key_load) keys;
    const struct tenant_load *noisiest;
} contest;

/* Weighs what `victim` competed with. The scene needs no demand. */
void contest_weigh(contest *c, scene where, const witness *all, size_t count,
                   const witness *victim);
void contest_clear(contest *c);

static inline bool contest_applies(const contest *c, const witness *victim) {
    return c->priority == victim->priority && c->offline == victim->offline;
}

verdict contest_judge(const contest *c, const witness *victim);
