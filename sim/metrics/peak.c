/* An interval's RU are taken as a constant plus a Poisson number of equal jumps, chosen to have the
 * same three cumulants. That is exact for requests of one cost. */
#include "metrics/peak.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Below this many jumps their chances are added up; above it the normal curve, skewed, is close. */
static const double FEW_JUMPS = 20;

typedef struct {
    double base_ru_per_s, jump_ru_per_s, jumps, intervals;
} jump_model;

static jump_model fit(second_moments second, double interval_s, double span_s) {
    if (!(second.variance > 0 && second.third > 0)) return (jump_model){second.mean_ru, 0, 0, 1};
    double jump_ru = fmax(second.third / second.variance, second.variance / second.mean_ru);
    double per_s = second.variance / (jump_ru * jump_ru);
    return (jump_model){second.mean_ru - per_s * jump_ru, jump_ru / interval_s, per_s * interval_s,
                        fmax(1, span_s / interval_s)};
}

/* The count of jumps that an interval passes with the chance `tail`, by Cornish and Fisher. */
static double many_jumps(double mean, double tail) {
    double z = gsl_cdf_ugaussian_Qinv(tail);
    return fmax(0, mean + z * sqrt(mean) + (z * z - 1) / 6);
}

/* 1 - (1 - chance)^tries, nearly. Flow asks for this every minute, where a logarithm would show. */
static double chance_of_any(double chance, double tries) {
    double x = tries * chance * (1 + chance / 2);
    return 1 - 1 / (1 + x * (1 + x * (0.5 + x * (1.0 / 6 + x * (1.0 / 24)))));
}

double peak_expected(second_moments second, double interval_s, double span_s) {
    jump_model m = fit(second, interval_s, span_s);
    double most = 0;
    if (m.jumps >= FEW_JUMPS) {
        /* Blom's rule for the mean of the highest of n normal values. */
        most = many_jumps(m.jumps, 0.625 / (m.intervals + 0.25));
    } else {
        double chance = exp(-m.jumps), above = 1 - chance;
        for (int count = 1; above * m.intervals > 1e-3; count++) {
            most += chance_of_any(above, m.intervals);
            chance *= m.jumps / count;
            above -= chance;
        }
    }
    return fmax(second.mean_ru, m.base_ru_per_s + most * m.jump_ru_per_s);
}

double peak_drawn(second_moments second, double interval_s, double span_s, rng *draws) {
    jump_model m = fit(second, interval_s, span_s);
    double tail = fmax(1e-12, -expm1(log(random_uniform(draws) + 0x1p-54) / m.intervals)), most = 0;
    if (m.jumps >= FEW_JUMPS) {
        most = many_jumps(m.jumps, tail);
    } else {
        double chance = exp(-m.jumps), above = 1 - chance;
        while (above > tail) {
            chance *= m.jumps / ++most;
            above -= chance;
        }
    }
    return fmax(second.mean_ru, m.base_ru_per_s + most * m.jump_ru_per_s);
}
