/* Decides one second: which attempts are served. The outcome has the distribution of taking them
 * one at a time, by priority, then fairness, then a random order of arrival, and serving each while
 * all its budgets are above zero; but the work goes by batches. */
#pragma once

#include "base/random.h"
#include "base/vector.h"
#include "engine/serve/budget.h"

/* Attempts that are ranked together by what they have asked for: see ts_fairness. */
typedef struct {
    double free_ru, weight, delay_s;
    /* With a delay: what it has asked for in its last second, and its run of seconds past its
     * share. */
    double asked_ru;
    int64_t asked_s, hot_from_s, hot_until_s;
    size_t scratch;
} fair_group;

/* How some attempts are treated. Their accounts must be open. */
typedef struct {
    uint32_t partition;
    int priority;
    fair_group *group; /* or NULL */
    account *accounts[TS_BUDGETS_MAX];
    size_t account_count;
} treatment;

/* Alike attempts. */
typedef struct {
    const treatment *treatment;
    double ru, count;
    double *served; /* is added to */
    double taken;   /* scratch */
} claim;

/* A key or tenant that is past its free share. */
typedef struct {
    fair_group *group;
    size_t first, end; /* its claims that are not yet ranked */
    double asked_ru, asked, attempts;
    double time;  /* when in the second its deciding attempt arrives */
    claim turned; /* the attempt that took it past */
} hot_group;

/* Working memory, kept between seconds. Claims form a stack, and functions name a part of it. */
typedef struct {
    rng draws;
    VECTOR(claim) claims;
    VECTOR(hot_group) groups;
} admission;

/* Decides all of `claims`, and empties it. */
void admit(admission *a);
void admission_clear(admission *a);

/* ---- For the files of this folder */

/* Sets each claim's `taken` to the attempts that go, in a random order, while `budget_ru` is above
 * zero. Returns the claim of the attempt that spent it, or `count` if none did. */
size_t cut_at_budget(rng *draws, claim *claims, size_t count, double budget_ru);

/* Whether the claims could spend a budget that is still open. Leaves the sums in `asked_ru`. */
bool admit_is_contested(const admission *a, size_t first, size_t end);
bool admit_is_open(const claim *c);
void admit_some(const claim *c, double count);

/* Each decides the claims from `first` to the top of the stack, and pops them. */
void admit_by_arrival(admission *a, size_t first);
void admit_by_fairness(admission *a, size_t first);

static inline void admit_push(admission *a, claim c, double count) {
    c.count = count;
    if (count > 0) *vector_push(a->claims) = c;
}
