/* Whether chance could overfill a second, by Bernstein's inequality. */
#pragma once

#include "tenantsim.h"
#include <math.h>

/* The RU that a second may bring. `tail_ru` is a third of the dearest request, or the scale of a
 * gamma burst, whichever is larger. */
typedef struct {
    double mean_ru, variance, tail_ru;
} second_load;

static inline void second_load_add(second_load *sum, const second_load *whole, double share) {
    sum->mean_ru += share * whole->mean_ru;
    sum->variance += share * whole->variance;
    if (whole->tail_ru > sum->tail_ru) sum->tail_ru = whole->tail_ru;
}

/* False only if the chance of reaching the budget is under e^-surety. */
static inline bool could_overflow(const second_load *load, double budget_ru, double surety) {
    double gap_ru = budget_ru - load->mean_ru;
    return load->mean_ru > 0 &&
           (gap_ru <= 0 ||
            gap_ru * gap_ru < 2 * surety * (load->variance + load->tail_ru * gap_ru));
}

/* The lowest rate among the rules' budgets of one scope, or INFINITY. */
static inline double tightest_rate_ru_per_s(const ts_class *rules, ts_scope scope,
                                            double limit_ru_per_s) {
    double least = INFINITY;
    for (const ts_budget *b = rules->budgets; b < rules->budgets + rules->budget_count; b++) {
        double rate = b->ru_per_s + b->share * limit_ru_per_s;
        if (b->scope == scope && rate < least) least = rate;
    }
    return least;
}

/* The least RU in a second, of a key or of a partition, at which these rules refuse anything or
 * start to count a delay. */
static inline double tightest_in_scope_ru(const ts_class *rules, ts_scope scope,
                                          double limit_ru_per_s) {
    const ts_fairness *fair = &rules->fairness;
    bool delayed = fair->delay_s > 0 && (fair->by == TS_GROUP_BY_KEY) == (scope == TS_PER_KEY);
    double least = tightest_rate_ru_per_s(rules, scope, limit_ru_per_s);
    return delayed ? fmin(least, fair->free_share * limit_ru_per_s) : least;
}

static inline double tightest_budget_ru(const ts_class *rules, double limit_ru_per_s) {
    return fmin(tightest_in_scope_ru(rules, TS_PER_KEY, limit_ru_per_s),
                tightest_in_scope_ru(rules, TS_PER_PARTITION, limit_ru_per_s));
}
