/* A retry budget, as a chance that a refused request gives up: the one that holds the retries of
 * the last few seconds to their share of the requests. */
#include "engine/world/feedback.h"

#include <gsl/gsl_cdf.h>

static const double MEMORY_S = 10;

/* The chance of a retry moves in steps of 4%, so that flow meets the same value again. */
enum { STEPS_PER_DOUBLING = 16 };

/* Near full load a little giving up clears the whole backlog, and steps of a minute would swing
 * between none and too much. So each turn shortens the moves, and going on lengthens them. */
static double approach(retry_budget *b, double give_up_chance) {
    enum { HALVINGS_MAX = 4 };
    double move = give_up_chance - b->give_up_aim;
    b->halvings += move * b->last_move < 0 ? 2 : -1;
    b->halvings = CLAMP(b->halvings, 0, HALVINGS_MAX);
    b->last_move = move;
    return b->give_up_aim + ldexp(move, -b->halvings);
}

void world_note_refusal_deviation(const route *r, double refusals) {
    if (r->state && r->state->budget) r->state->budget->step_deviation += refusals;
}

/* The share of the wanted retries that fit, if they are a gamma variate with this spread. */
static double share_that_fits(double wanted, double allowed, double spread) {
    const double spread_min = 0.03;
    if (spread < spread_min || wanted <= 0) return wanted > allowed ? allowed / wanted : 1;
    double shape = 1 / (spread * spread), scale = wanted / shape;
    return gsl_cdf_gamma_P(allowed, shape + 1, scale) +
           allowed / wanted * gsl_cdf_gamma_Q(allowed, shape, scale);
}

void retry_budget_steer(retry_budget *b, int64_t now_s) {
    if (now_s <= b->steered_s) return;
    double step_s = (double)(now_s - b->steered_s), kept = 1 - b->give_up_chance;
    const tally *step = &b->step;
    double wanted = kept > 0 ? (step->throttled - step->failed) / kept : step->throttled;
    double fade = exp(-step_s / MEMORY_S);
    b->requests = b->requests * fade + step->requests;
    b->wanted_retries = b->wanted_retries * fade + wanted;
    double allowed = b->retries_per_request * b->requests;
    double spread = step->throttled > 0 ? b->step_deviation / step->throttled : 0;
    kept = share_that_fits(b->wanted_retries, fmax(0, allowed), spread);
    if (b->retries_per_request == 0) kept = 0;
    b->give_up_aim = step_s > MEMORY_S ? approach(b, 1 - kept) : 1 - kept;
    b->give_up_chance =
        1 - exp2(round(log2(1 - b->give_up_aim) * STEPS_PER_DOUBLING) / STEPS_PER_DOUBLING);
    b->step = (tally){0};
    b->step_deviation = 0;
    b->steered_s = now_s;
}
