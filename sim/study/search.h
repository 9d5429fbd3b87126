/* The search for the least or greatest value that holds, where holding need not be monotone. It
 * only chooses values; its caller tries them. Values are not negative. */
#pragma once

#include "base/json.h"
#include "base/vector.h"

typedef struct {
    double value;
    char *reason;  /* why it does not hold, or NULL if it does; the search frees it */
    bool refused;  /* the scenario does not allow this value */
    unsigned kind; /* of failure: a value that holds may lie between two kinds */
    double partitions, monthly_usd;
} probe;

enum { SEARCH_LEAST = -1, SEARCH_GREATEST = 1 };

typedef struct {
    int outward; /* SEARCH_LEAST or SEARCH_GREATEST */
    double low, high, start;
    double quantum;    /* a power of ten that values are multiples of, or 0 */
    bool stated_range; /* the user chose `low` and `high`, so all of that is of interest */

    /* The partition count changes just past multiples of `steps`, and ranges are even at
     * `even_splits` x 2^k. Each is 0 where it does not apply. */
    double steps[2], even_splits;

    size_t budget;        /* once it has tried this many, it only narrows down its answer */
    VECTOR(probe) probes; /* by value */
} search;

/* The next value to try, or NAN at the end. */
double search_next(const search *s);
void search_record(search *s, probe p);
void search_clear(search *s);

/* The outermost probe that holds, or NULL. */
const probe *search_best(const search *s);

/* Adds `value`, `monthly_usd`, `beyond`, `safest`, `refused`, `gaps` and `probes`. */
void search_describe(const search *s, cJSON *out);
