/* Seeded random streams, and draws from them. Counts are doubles that hold whole numbers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} rng;

static inline uint64_t random_mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

/* SplitMix64: one word of state, so that a stream for each entity costs nothing. */
static inline uint64_t random_bits(rng *stream) {
    return random_mix(stream->state += 0x9e3779b97f4a7c15U);
}

/* In [0, 1). */
static inline double random_uniform(rng *stream) {
    return (double)(int64_t)(random_bits(stream) >> 11) * 0x1p-53;
}

/* Streams derive from the seed by purpose and entity, so that one draw never shifts another. */
static inline rng random_numbered(rng parent, uint64_t number) {
    return (rng){random_mix(random_bits(&parent) ^ random_mix(number + 1))};
}
rng random_named(rng parent, const char *name);

double random_normal(rng *stream);
double random_poisson(rng *stream, double mean);
double random_binomial(rng *stream, double count, double chance);
double random_beta(rng *stream, double a, double b);
double random_gamma_of_mean_1(rng *stream, double deviation);

/* Deals `count` items over `cells` cells, where cell i has weight edges[i + 1] - edges[i]. Calls
 * `take` for each cell that gets any, in order. Costs no more draws than there are cells, and
 * far fewer when there are few items. */
void random_deal(rng *stream, double count, const double *edges, size_t cells,
                 void (*take)(void *context, size_t cell, double count), void *context);
