#include "metrics/figures.h"

#include <math.h>

static const double BIN_GROWTH = 1.3;

void wait_record(wait_histogram *waits, int64_t wait_s, double served) {
    size_t bin = (size_t)wait_s;
    if (wait_s >= WAIT_EXACT_S) {
        double wide = log((double)wait_s / WAIT_EXACT_S) / log(BIN_GROWTH);
        bin = (size_t)fmin(WAIT_EXACT_S + wide, WAIT_BINS - 1);
    }
    waits->served[bin] += served;
}

void wait_add(wait_histogram *sum, const wait_histogram *part, double times) {
    for (size_t bin = 0; bin < WAIT_BINS; bin++) sum->served[bin] += part->served[bin] * times;
}

double wait_quantile_s(const wait_histogram *waits, double served, double share) {
    /* Under half a request, which flow can expect, is none. */
    double slower = 0, allowed = fmax(served * (1 - share), 0.5);
    size_t bin = WAIT_BINS - 1;
    while (bin > 0 && (slower += waits->served[bin]) <= allowed) bin--;
    if (bin < WAIT_EXACT_S) return (double)bin;
    return floor(WAIT_EXACT_S * pow(BIN_GROWTH, (double)(bin - WAIT_EXACT_S + 1)));
}
