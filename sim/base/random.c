#include "base/random.h"

#include <glib.h>
#include <gsl/gsl_randist.h>
#include <math.h>

static unsigned long next_bits(void *stream) {
    return (unsigned long)(random_bits(stream) >> 32);
}

static double next_uniform(void *stream) {
    return random_uniform(stream);
}

static const gsl_rng_type SPLITMIX = {
    .name = "splitmix64", .max = UINT32_MAX, .get = next_bits, .get_double = next_uniform};

#define AS_GSL(stream) (&(gsl_rng){.type = &SPLITMIX, .state = (stream)})

rng random_named(rng parent, const char *name) {
    for (; *name; name++) parent = random_numbered(parent, (unsigned char)*name);
    return random_numbered(parent, 0);
}

double random_normal(rng *stream) {
    return gsl_ran_gaussian_ziggurat(AS_GSL(stream), 1);
}

double random_beta(rng *stream, double a, double b) {
    return gsl_ran_beta(AS_GSL(stream), a, b);
}

double random_gamma_of_mean_1(rng *stream, double deviation) {
    double variance = deviation * deviation;
    return variance > 1e-18 ? gsl_ran_gamma(AS_GSL(stream), 1 / variance, variance) : 1;
}

typedef struct {
    rng *stream;
    const double *edges;
    void (*take)(void *context, size_t cell, double count);
    void *context;
} dealer;

static void deal_between(const dealer *d, double count, size_t low, size_t high) {
    while (count > 0 && high - low > 1) {
        size_t middle = low + (high - low) / 2;
        double chance = (d->edges[middle] - d->edges[low]) / (d->edges[high] - d->edges[low]);
        double lower = random_binomial(d->stream, count, chance);
        if (lower > 0) deal_between(d, lower, low, middle);
        count -= lower;
        low = middle;
    }
    if (count > 0) d->take(d->context, low, count);
}

void random_deal(rng *stream, double count, const double *edges, size_t cells,
                 void (*take)(void *context, size_t cell, double count), void *context) {
    deal_between(&(dealer){stream, edges, take, context}, count, 0, cells);
}
