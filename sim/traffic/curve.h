/* Curves: straight lines between points, flat outside them, a step where two share a time. */
#pragma once

#include "tenantsim.h"

/* How many points lie at or before the time. */
size_t curve_points_until(ts_curve curve, double time_s);

/* At a step, curve_at gives the value after it and curve_before the one before. */
double curve_at(ts_curve curve, double time_s);
double curve_before(ts_curve curve, double time_s);

double curve_max(ts_curve curve);
double curve_integral(ts_curve curve, double from_s, double to_s);

/* The first time from `from_s` at which it is `value` or more, or INFINITY. */
double curve_reaches(ts_curve curve, double from_s, double value);

/* The first time from `from_s` right after which it is above zero, or INFINITY. */
double curve_rises(ts_curve curve, double from_s);
