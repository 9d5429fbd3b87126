/* Finds the few steps that a tenant's rate takes; what varies around them is its burstiness. */
#pragma once

#include "base/json.h"
#include "base/vector.h"
#include "tenantsim.h"

/* Of the requests in each second from the end of the piece before. */
typedef struct {
    double end_s, sum, squares;
    int zone; /* pieces of different zones stay apart, unless their rates are alike */
} rate_piece;

enum { KEPT_MINUTES = 2 };

/* The caller sets the first two members, and zeroes the rest. Default capacity goes by the busiest
 * minutes, so `kept_s` starts those that keep their own rate; -1 is none. */
typedef struct {
    int64_t grain_s, kept_s[KEPT_MINUTES];
    VECTOR(rate_piece) pieces;
    int64_t last_s;
    double last_requests, neighbours; /* the sum of each second's requests times the next one's */
} rate_fit;

/* Seconds must rise. */
void rate_fit_add(rate_fit *fit, int64_t second, double requests);

/* Takes a rate series' curve of steps instead. */
void rate_fit_add_steps(rate_fit *fit, ts_curve steps, double scale, double burstiness);

/* Adds `rate` and `burstiness` to the tenant. */
void rate_fit_write(rate_fit *fit, double duration_s, size_t steps_max, cJSON *tenant);
