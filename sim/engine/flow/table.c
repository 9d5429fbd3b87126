#include "engine/flow/table.h"

/* Step k lies at a pressure of exp(FINEST x sinh(k x GROWTH)): dense near full load, where retries
 * make outcomes turn within a fraction of a percent, and sparse far from it. */
static const double GROWTH = 0.25, FINEST_MIN = 2e-3, FINEST_MAX = 0.2;

/* The pressures that are not interpolated only tell entries apart. */
static const double OTHER_GROWTH = 0.25, OTHER_FINEST_MIN = 0.02;

/* Seconds of sampling for an entry that the whole run rests on: enough for this standard error, and
 * for this many of the times that a backlog takes to settle. */
static const double ERROR_WANTED = 1e-3, SETTLINGS = 150;
static const double SECONDS_MIN = 120, SECONDS_OF_WHOLE_MIN = 3e4, SECONDS_MAX = 5e5;

static double seconds_wanted(const table_entry *e) {
    /* No share of a second varies by more than a half. */
    double noise = MIN(e->noise, 0.5), for_noise = noise * noise / (ERROR_WANTED * ERROR_WANTED);
    double of_whole = MAX(for_noise, SETTLINGS * e->warm_up_s) + SECONDS_OF_WHOLE_MIN;
    return MIN(SECONDS_MAX, SECONDS_MIN + e->warm_up_s + of_whole * MIN(e->used, 1));
}

typedef struct {
    const situation *situation;
    uint64_t shape;
    size_t sharpest;
    double finest;
} query;

/* Both are several times as fast as libm's, whose care near zero is not needed. */
static double quick_sinh(double x) {
    double grown = exp(x);
    return (grown - 1 / grown) / 2;
}

static double quick_asinh(double x) {
    return copysign(log(fabs(x) + sqrt(x * x + 1)), x);
}

static double pressure_at(const query *q, double step) {
    return exp(q->finest * quick_sinh(step * GROWTH));
}

static const table_entry *entry_at(table *t, const query *q, double step, double weight) {
    const situation *s = q->situation;
    double own = s->pressures.at[q->sharpest];
    double scale = s->pressures.count > 1 ? pressure_at(q, step) / own : NAN;
    uint64_t key = index_pair(q->shape + q->sharpest, (uint64_t)(int64_t)step);
    for (size_t i = 0; i < s->pressures.count; i++) {
        if (i == q->sharpest) continue;
        double gap = (s->pressures.at[i] * scale - 1) / MAX(q->finest, OTHER_FINEST_MIN);
        key = index_pair(key, (uint64_t)(int64_t)floor(quick_asinh(gap) / OTHER_GROWTH + 0.5));
    }
    size_t number = index_add(&t->index, key);
    if (number == t->entries.count) {
        table_entry *made = entry_new(s, pressure_at(q, step) / own, pressure_at(q, step), key);
        made->used = t->head_start;
        *vector_push(t->entries) = made;
    }
    table_entry *e = t->entries.at[number];
    e->used += weight;
    double wanted_s = seconds_wanted(e);
    if (wanted_s > 2 * e->sampled_s) entry_sample(e, &t->admission, wanted_s - e->sampled_s);
    return e;
}

static double between(struct sampled_value low, struct sampled_value high, double part) {
    if (low.value > 0 && high.value > 0) return exp(low.log + part * (high.log - low.log));
    return low.value + part * (high.value - low.value);
}

static query query_of(const situation *s) {
    query q = {s, .shape = situation_shape(s)};
    for (size_t i = 1; i < s->pressures.count; i++) {
        double own = s->pressures.at[i], best = s->pressures.at[q.sharpest];
        if (MAX(own, 1 / own) < MAX(best, 1 / best)) q.sharpest = i;
    }
    /* A backlog builds up within about variance / limit^2 of full load. */
    double variance = 0, ru = 0;
    for (const lane *l = s->lanes.at; l < s->lanes.at + s->lanes.count; l++) {
        variance += l->offered.ru_squared;
        ru += l->offered.ru;
    }
    int octave =
        ilogb(CLAMP(variance / ru / s->limit_ru_per_s, FINEST_MIN, FINEST_MAX) / FINEST_MIN);
    q.finest = ldexp(FINEST_MIN, octave);
    q.shape = index_pair(q.shape, (uint64_t)octave);
    return q;
}

void table_look_up(table *t, const situation *s, double weight) {
    vector_reserve(t->outcomes, s->lanes.count);
    vector_reserve(t->spreads, s->lanes.count);
    t->nearest = NULL;
    if (s->pressures.count == 0) {
        for (size_t i = 0; i < s->lanes.count; i++) t->outcomes.at[i] = (outcome){0};
        return;
    }
    query q = query_of(s);
    double place = quick_asinh(log(s->pressures.at[q.sharpest]) / q.finest) / GROWTH;
    double step = floor(place), part = place - step;
    const table_entry *low = entry_at(t, &q, step, weight * (1 - part));
    const table_entry *high = part > 0 ? entry_at(t, &q, step + 1, weight * part) : low;
    t->nearest = part < 0.5 ? low : high;
    for (size_t i = 0; i < s->lanes.count; i++) {
        const sampled_lane *a = &low->lanes[i], *b = &high->lanes[i];
        double odds = between(a->failure_odds, b->failure_odds, part), failed = odds / (1 + odds);
        t->outcomes.at[i] = (outcome){failed + between(a->retries, b->retries, part), failed};
        /* A spread takes far longer to measure than a mean. */
        bool lower_is_surer =
            low->sampled_s > high->sampled_s && (a->counts.failed > 0 || b->counts.failed == 0);
        t->spreads.at[i] = (lower_is_surer ? a : b)->spreads;
    }
}

void table_clear(table *t) {
    for (size_t i = 0; i < t->entries.count; i++) entry_free(t->entries.at[i]);
    vector_free(t->entries);
    vector_free(t->outcomes);
    vector_free(t->spreads);
    index_free(&t->index);
    admission_clear(&t->admission);
}
