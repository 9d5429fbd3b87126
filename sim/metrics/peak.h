/* The highest use of a partition that is not served second by second. */
#pragma once

#include "base/random.h"

/* The cumulants of the RU that one second brings. Poisson arrivals of one cost have rate x ru,
 * rate x ru^2 and rate x ru^3, and independent traffic adds up. */
typedef struct {
    double mean_ru, variance, third;
} second_moments;

/* In RU/s: the expected highest mean of an interval, among those that make up `span_s`. */
double peak_expected(second_moments second, double interval_s, double span_s);

/* One draw of the same. */
double peak_drawn(second_moments second, double interval_s, double span_s, rng *draws);
