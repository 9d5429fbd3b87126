#include "fit/name_fit.h"

#include "traffic/keyspace.h"
#include <math.h>

/* The heaviest keys make nearly all of the unevenness. Loads are compared over windows about as
 * wide as a partition of a small container; in a large one, the named keys matter far more. */
enum { HEAVIEST = 300, BINS = 96, WINDOW_BINS = 10 };

static size_t bin_of(uint64_t position) {
    return (size_t)(position / (POSITION_END / BINS + 1));
}

/* The variance, over all windows, of the sum of `gaps`. */
static double unevenness(const double *gaps) {
    double before[BINS + 1] = {0}, sum = 0;
    for (size_t i = 0; i < BINS; i++) before[i + 1] = before[i] + gaps[i];
    for (size_t end = 1; end < BINS + WINDOW_BINS; end++) {
        size_t low = end > WINDOW_BINS ? end - WINDOW_BINS : 0, high = MIN(end, BINS);
        double gap = before[high] - before[low] - before[BINS] * (double)(high - low) / BINS;
        sum += gap * gap;
    }
    return sum;
}

char *name_fit(const char *stem, int tries, zipf_shape shape, key_range keys) {
    if (tries < 2) return g_strdup(stem);
    double seen[BINS] = {0}, shares[HEAVIEST], least = INFINITY;
    for (const key_count *key = keys.first; key < keys.end; key++) {
        seen[bin_of(key->position)] += key->requests / keys.requests;
    }
    size_t ranks = (size_t)MIN(shape.keys, HEAVIEST);
    for (size_t i = 0; i < ranks; i++) shares[i] = zipf_share(shape, (double)i + 1);
    char *best = NULL;
    for (int number = 1; number <= tries; number++) {
        g_autofree char *name = number > 1 ? g_strdup_printf("%s%d", stem, number) : g_strdup(stem);
        g_autofree char *before_rank = g_strconcat(name, "-", NULL);
        g_autofree uint64_t *positions = keyspace_positions(before_rank, ranks);
        double gaps[BINS];
        memcpy(gaps, seen, sizeof gaps);
        for (size_t i = 0; i < ranks; i++) gaps[bin_of(positions[i])] -= shares[i];
        double own = unevenness(gaps);
        if (own >= least) continue;
        least = own;
        g_free(best);
        best = g_steal_pointer(&name);
    }
    return best;
}
