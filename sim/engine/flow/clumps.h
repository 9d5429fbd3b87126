/* Refusals and failures come in clumps. Rules that look at a short stretch, as the SEV rule and a
 * retry budget do, need to know how far it may lie from the mean. */
#pragma once

#include "base/units.h"
#include <math.h>
#include <stdint.h>

typedef enum { FAILURE_CLUMPS, REFUSAL_CLUMPS, CLUMP_KINDS } clump_kind;

/* The stretch that each is measured over. A sum that fades in 10 s varies like one over 20 s. */
static inline int64_t clump_stretch_s(clump_kind of) {
    return of == FAILURE_CLUMPS ? MINUTE_S : 20;
}

/* Of one sampled partition. */
typedef struct {
    double in_stretch, stretches, sum, squared;
} clump_sample;

static inline void clump_sample_end_stretch(clump_sample *s) {
    s->stretches++;
    s->sum += s->in_stretch;
    s->squared += s->in_stretch * s->in_stretch;
    s->in_stretch = 0;
}

/* How much more than a Poisson count a stretch varies, as a share of its mean. */
static inline double clump_sample_spread(const clump_sample *s) {
    if (s->sum <= 0) return 0;
    double mean = s->sum / s->stretches;
    return sqrt(fmax(0, s->squared / s->stretches - mean * mean - mean)) / mean;
}

/* Over a container: the standard deviation that bursts give all partitions at once, and the
 * variance that is each one's own. */
typedef struct {
    double shared, own_variance;
    double here; /* scratch: the standard deviation on the partition at hand */
} clump_sum;

static inline void clump_sum_end_group(clump_sum *s, double partitions, double burst_share) {
    s->shared += sqrt(burst_share) * partitions * s->here;
    s->own_variance += (1 - burst_share) * partitions * s->here * s->here;
    s->here = 0;
}

static inline double clump_sum_deviation(const clump_sum *s) {
    return sqrt(s->shared * s->shared + s->own_variance);
}
