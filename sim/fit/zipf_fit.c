#include "fit/zipf_fit.h"

#include "fit/figure.h"
#include "traffic/keyspace.h"
#include <math.h>

static const double KEYS_MAX = 1e10, ZIPF_MAX = 4, SKEW_NEEDS_REQUESTS = 200;
enum { ZIPF_HALVINGS = 13, KEYS_HALVINGS = 18 };

double zipf_share(zipf_shape shape, double rank) {
    return rank > shape.keys ? 0 : pow(rank, -shape.zipf) / zipf_sum(shape.zipf, 0, shape.keys);
}

/* Ranks are taken in ever wider bands, each as busy as its middle. */
static double expected_keys(zipf_shape shape, double requests) {
    double top = requests * zipf_share(shape, 1), keys = 0, first = 1;
    while (first <= shape.keys) {
        double last = fmin(shape.zipf > 0 ? floor(first * 1.4) : INFINITY, shape.keys);
        double middle = sqrt(first * last);
        keys -= (last - first + 1) * expm1(-top * pow(middle, -shape.zipf));
        first = last + 1;
    }
    return keys;
}

static zipf_shape shape_with(double zipf, key_statistics seen) {
    double low = fmin(fmax(seen.keys, 1), KEYS_MAX), high = KEYS_MAX;
    for (int i = 0; i < KEYS_HALVINGS; i++) {
        double middle = sqrt(low * high);
        bool too_few = expected_keys((zipf_shape){round(middle), zipf}, seen.requests) < seen.keys;
        *(too_few ? &low : &high) = middle;
    }
    return (zipf_shape){round(to_four_digits(low)), zipf};
}

static double expected_meeting(zipf_shape shape) {
    return zipf_sum(2 * shape.zipf, 0, shape.keys) * pow(zipf_share(shape, 1), 2);
}

/* More skew needs more keys to show as many, and still makes requests meet more often. */
zipf_shape zipf_fit(key_statistics seen) {
    zipf_shape flat = shape_with(0, seen);
    double pairs = seen.requests * (seen.requests - 1) / 2, expected = expected_meeting(flat);
    if (seen.requests < SKEW_NEEDS_REQUESTS ||
        seen.meeting <= 1.01 * expected + 3 * sqrt(expected / pairs)) {
        return flat;
    }
    double low = 0, high = ZIPF_MAX;
    for (int i = 0; i < ZIPF_HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(expected_meeting(shape_with(middle, seen)) < seen.meeting ? &low : &high) = middle;
    }
    return shape_with(round(high * 1000) / 1000, seen);
}
