#include "fit/cost_fit.h"

#include <glib.h>
#include <math.h>

/* Of the sum of squared costs, which is what makes a second's RU vary. */
static const double NEGLIGIBLE_SHARE = 0.02;

void cost_fit_add(cost_fit *fit, double ru, double requests) {
    int octave = ru < 0.5 ? 0 : MIN(ilogb(ru) + 2, COST_OCTAVES - 1);
    fit->classes[octave].requests += requests;
    fit->classes[octave].ru += ru * requests;
}

static double squared_costs(cost_class c) {
    return c.ru * c.ru / c.requests;
}

static cost_class joined(const cost_class *pair) {
    return (cost_class){pair[0].requests + pair[1].requests, pair[0].ru + pair[1].ru};
}

size_t cost_fit_finish(cost_fit *fit) {
    cost_class *classes = fit->classes;
    size_t count = 0;
    double squares = 0;
    for (size_t i = 0; i < COST_OCTAVES; i++) {
        if (classes[i].requests == 0) continue;
        squares += squared_costs(classes[i]);
        classes[count++] = classes[i];
    }
    for (; count > 1; count--) {
        size_t best = 0;
        double least = INFINITY;
        for (size_t i = 0; i + 1 < count; i++) {
            double loss = squared_costs(classes[i]) + squared_costs(classes[i + 1]) -
                          squared_costs(joined(&classes[i]));
            if (loss < least) best = i;
            least = MIN(least, loss);
        }
        if (count <= COST_CLASSES_MAX && least > NEGLIGIBLE_SHARE * squares) break;
        classes[best] = joined(&classes[best]);
        memmove(&classes[best + 1], &classes[best + 2], (count - best - 2) * sizeof *classes);
    }
    return count;
}
