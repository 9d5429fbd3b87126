/* Counts each tenant's requests by key, in bounded memory. Past a million keys it keeps the busy
 * ones, whose counts may then be a little low, and a sample of all, whose counts are exact. */
#pragma once

#include "base/index.h"
#include "base/vector.h"
#include "trace/trace.h"

typedef struct {
    uint64_t position;
    uint32_t tenant;
    double requests, ru;
} key_count;

typedef struct {
    VECTOR(key_count) keys; /* by tenant, and then busiest first */
    size_t *starts;         /* by tenant, and one past the last */
    double *requests, *ru;  /* by tenant, of those with a key */
    unsigned sample_bits;   /* one key in 2^sample_bits is in the sample */
    key_index index;
} census;

/* Some of one tenant's keys, busiest first. */
typedef struct {
    const key_count *first, *end;
    double requests;
} key_range;

void census_take(census *c, const trace *recorded, size_t tenant_count);
void census_clear(census *c);

/* How many keys this one stands for: 0 if it is not in the sample. */
static inline double census_weight(const census *c, const key_count *key) {
    uint64_t keys = UINT64_C(1) << c->sample_bits;
    return random_mix(key->position) % keys ? 0 : (double)keys;
}
