/* The draws against GSL's exact distribution functions. */
#include "support.h"

#include "base/random.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { DRAWS = 1000000, BINS_MAX = 400, EXPECTED_MIN = 20 };

/* A Poisson mean where `count` is 0. They lie on both sides of every change of method. */
static const struct {
    double count, chance_or_mean;
} CASES[] = {{0, 0.01},     {0, 1},      {0, 9.99},   {0, 10},      {0, 14.7},
             {0, 120},      {0, 3333.3}, {0, 9e7},    {1, 0.3},     {16, 0.5},
             {17, 0.5},     {17, 0.97},  {20, 0.5},   {21, 0.52},   {100, 0.099},
             {100, 0.1},    {100, 0.88}, {300, 0.2},  {1000, 0.05}, {2500, 0.5},
             {40000, 0.93}, {1e8, 5e-8}, {1e8, 2e-7}, {1e8, 0.4},   {3e9, 1e-6}};

static double chance_of(size_t index, double k) {
    double count = CASES[index].count, p = CASES[index].chance_or_mean;
    return count ? gsl_ran_binomial_pdf((unsigned)k, p, (unsigned)count)
                 : gsl_ran_poisson_pdf((unsigned)k, p);
}

START_TEST(counts_have_their_distribution) {
    double count = CASES[_i].count, p = CASES[_i].chance_or_mean;
    double mean = count ? count * p : p, reach = 8 * sqrt(count ? mean * (1 - p) : mean) + 12;
    double low = fmax(0, floor(mean - reach)), width = ceil(2 * reach / (BINS_MAX - 2));
    double seen[BINS_MAX] = {0};
    rng draws = random_numbered((rng){1}, (uint64_t)_i);
    size_t wild = 0;
    for (int i = 0; i < DRAWS; i++) {
        double k = count ? random_binomial(&draws, count, p) : random_poisson(&draws, p);
        bool possible = k == floor(k) && k >= low && k <= mean + reach && (!count || k <= count);
        wild += !possible;
        if (possible) seen[(size_t)((k - low) / width)]++;
    }
    ck_assert_uint_eq(wild, 0);
    double chi_squared = 0, freedom = -1, expected = 0, observed = 0, expected_after = DRAWS;
    for (int bin = 0; bin < BINS_MAX; bin++) {
        for (int i = 0; i < (int)width; i++) {
            expected += DRAWS * chance_of((size_t)_i, low + bin * width + i);
        }
        observed += seen[bin];
        bool large = expected >= EXPECTED_MIN && expected_after - expected >= EXPECTED_MIN;
        if (!large && bin + 1 < BINS_MAX) continue;
        chi_squared += (observed - expected) * (observed - expected) / expected;
        freedom++;
        expected_after -= expected;
        expected = observed = 0;
    }
    ck_assert_double_gt(gsl_cdf_chisq_Q(chi_squared, freedom), 1e-5);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, counts_have_their_distribution, 0, G_N_ELEMENTS(CASES));
}
