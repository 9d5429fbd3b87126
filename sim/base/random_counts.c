/* Poisson and binomial draws, which are most of a simulation's time. Large means use Hörmann's
 * transformed rejection (PTRS and BTRS, 1993), which is exact and needs almost no set-up. That
 * counts here, since no two draws have the same parameters. */
#include "base/random.h"

#include <glib.h>
#include <gsl/gsl_pow_int.h>
#include <math.h>
#include <stdbool.h>

/* The method holds from this mean on. Below it, a search from zero is short. */
static const double REJECTION_FROM_MEAN = 10;

/* Up to this many, a toss for each is fastest. */
static const double TOSSES_MAX = 16;

/* Past these the logarithms of factorials lose digits. A normal then differs by under 10^-4. */
static const double POISSON_MEAN_MAX = 1e8, BINOMIAL_COUNT_MAX = 1e8;

/* This near the mode, a ratio of chances is cheaper as a product than through logarithms. */
static const double PRODUCT_TERMS_MAX = 20;

/* Both distributions have chance(k) / chance(k - 1) = (top - slope x k) / k. */
typedef struct {
    double top, slope;
} ratios;

static double search_from_zero(rng *stream, ratios r, double chance_of_zero) {
    /* Rounding can leave a sliver past the last term, and a draw in it is made again. */
    for (;;) {
        double left = random_uniform(stream), chance = chance_of_zero;
        for (int k = 1; chance > 0; k++) {
            if (left < chance) return k - 1;
            left -= chance;
            chance *= (r.top - r.slope * k) / k;
        }
    }
}

static double log_factorial(double n) {
    int sign;
    return lgamma_r(n + 1, &sign);
}

/* Whether `height` is at most chance(k) / chance(mode), for a k near the mode. */
static bool is_under_ratio(ratios r, double mode, double k, double height) {
    double above = 1, below = 1;
    for (int64_t i = (int64_t)MIN(k, mode) + 1; i <= (int64_t)MAX(k, mode); i++) {
        above *= r.top - r.slope * (double)i;
        below *= (double)i;
    }
    return k > mode ? height * below <= above : height * above <= below;
}

/* A hat over the distribution, and the box in it where a point needs no test. */
typedef struct {
    double a, b, centre, sure_height;
} hat;

/* Draws a point under the hat. True if it lies in the box, and otherwise it sets `height`. */
static inline bool draw_point(rng *stream, const hat *h, double *k, double *height) {
    double u = random_uniform(stream) - 0.5, v = random_uniform(stream), edge = 0.5 - fabs(u);
    *k = floor((2 * h->a / edge + h->b) * u + h->centre);
    if (edge >= 0.07 && v <= h->sure_height) return true;
    *height = v / (h->a / (edge * edge) + h->b);
    return false;
}

static double poisson_by_rejection(rng *stream, double mean) {
    double b = 0.931 + 2.53 * sqrt(mean), k, height;
    hat h = {-0.059 + 0.02483 * b, b, mean + 0.43, 0.9277 - 3.6224 / (b - 2)};
    while (!draw_point(stream, &h, &k, &height)) {
        if (k < 0) continue;
        height *= 1.1239 + 1.1328 / (b - 3.4);
        if (log(height) <= k * log(mean) - mean - log_factorial(k)) break;
    }
    return k;
}

double random_poisson(rng *stream, double mean) {
    if (!(mean > 0)) return 0;
    if (mean < REJECTION_FROM_MEAN) return search_from_zero(stream, (ratios){mean, 0}, exp(-mean));
    if (mean > POISSON_MEAN_MAX) return round(mean + sqrt(mean) * random_normal(stream));
    return poisson_by_rejection(stream, mean);
}

/* For a k far from the mode. A normal curve bounds the ratio on both sides, and mostly decides. */
static bool is_under_binomial(double count, double chance, double mode, double k, double height) {
    double variance = count * chance * (1 - chance), gap = fabs(k - mode), level = log(height);
    double normal = -gap * gap / (2 * variance);
    double slack = gap / variance * (((gap / 3 + 0.625) * gap + 1.0 / 6) / variance + 0.5);
    if (gap < variance / 2 - 1 && fabs(level - normal) > slack) return level < normal;
    return level <= log_factorial(mode) + log_factorial(count - mode) - log_factorial(k) -
                        log_factorial(count - k) + (k - mode) * log(chance / (1 - chance));
}

/* `chance` is at most a half. */
static double binomial_of_rarer(rng *stream, double count, double chance) {
    double mean = count * chance, odds = chance / (1 - chance), k, height;
    ratios r = {(count + 1) * odds, odds};
    if (mean < REJECTION_FROM_MEAN) {
        k = search_from_zero(stream, r, gsl_pow_uint(1 - chance, (unsigned)count));
        return MIN(k, count);
    }
    double deviation = sqrt(mean * (1 - chance)), b = 1.15 + 2.53 * deviation;
    hat h = {-0.0873 + 0.0248 * b + 0.01 * chance, b, mean + 0.5, 0.92 - 4.2 / b};
    while (!draw_point(stream, &h, &k, &height)) {
        if (k < 0 || k > count) continue;
        double mode = floor(mean + chance);
        height *= (2.83 + 5.1 / b) * deviation;
        if (fabs(k - mode) <= PRODUCT_TERMS_MAX
                ? is_under_ratio(r, mode, k, height)
                : is_under_binomial(count, chance, mode, k, height)) {
            break;
        }
    }
    return k;
}

double random_binomial(rng *stream, double count, double chance) {
    g_assert(!isnan(chance));
    if (chance <= 0 || count <= 0) return 0;
    if (chance >= 1) return count;
    if (count <= TOSSES_MAX) {
        int hits = 0;
        for (int i = 0; i < (int)count; i++) hits += random_uniform(stream) < chance;
        return hits;
    }
    if (count <= BINOMIAL_COUNT_MAX) {
        return chance <= 0.5 ? binomial_of_rarer(stream, count, chance)
                             : count - binomial_of_rarer(stream, count, 1 - chance);
    }
    /* The median item's place is a beta variate, which halves the problem exactly. */
    double below = floor(count / 2), median = random_beta(stream, below + 1, count - below);
    if (median >= chance) return random_binomial(stream, below, chance / median);
    return below + 1 + random_binomial(stream, count - below - 1, (chance - median) / (1 - median));
}
