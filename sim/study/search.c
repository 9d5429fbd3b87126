#include "study/search.h"

#include <math.h>

static const double CLOSE_ENOUGH = 1.005, AS_GOOD_AS_ZERO = 1e-4, RUNG_MIN = 1.4, RUNG_MAX = 32;
static const double MANY_PARTITIONS = 1e4, STEPS_TOO_FINE = 100;

enum { PROBES_A_LOOKOUT = 6 };

/* How far to each side of the answer it looks for surprises. */
static const double LOOKOUTS[] = {1.03, 1.1, 1.5, 2, 1.25, 4, 1.06, 1.75, 3, 1.17, 1.37, 2.5};

const probe *search_best(const search *s) {
    const probe *best = NULL;
    for (size_t i = 0; i < s->probes.count; i++) {
        if (s->probes.at[i].reason) continue;
        if (!best || s->outward == SEARCH_GREATEST) best = &s->probes.at[i];
    }
    return best;
}

static const probe *neighbour(const search *s, const probe *p, int direction) {
    size_t index = (size_t)(p - s->probes.at);
    return (direction < 0 ? index > 0 : index + 1 < s->probes.count) ? p + direction : NULL;
}

static const probe *last_toward(const search *s, int direction) {
    return &s->probes.at[direction < 0 ? 0 : s->probes.count - 1];
}

/* Three significant digits, which are never more than 1% apart. */
static double rounded(const search *s, double value, double (*rounding)(double)) {
    if (!(value > 0)) return value;
    double digits = floor(log10(value)) - 2;
    if (s->quantum > 0) digits = fmax(digits, round(log10(s->quantum)));
    double unit = pow(10, fabs(digits));
    return digits < 0 ? rounding(value * unit) / unit : rounding(value / unit) * unit;
}

/* A value inside the stretch, or NAN if it is narrow enough. */
static double middle(const search *s, const probe *a, const probe *b) {
    double low = fmin(a->value, b->value), high = fmax(a->value, b->value);
    if (high <= low * CLOSE_ENOUGH || (low == 0 && high <= s->start * AS_GOOD_AS_ZERO)) return NAN;
    double centre = low > 0 ? sqrt(low * high) : high / 8;
    double (*const roundings[])(double) = {round, floor, ceil};
    for (size_t i = 0; i < G_N_ELEMENTS(roundings); i++) {
        double value = rounded(s, centre, roundings[i]);
        if (value > low && value < high) return value;
    }
    return NAN;
}

/* The next of ever longer steps away from all that has been tried. */
static double rung(const search *s, int direction) {
    const probe *from = last_toward(s, direction);
    if (from->value == (direction < 0 ? s->low : s->high)) return NAN;
    if (from->refused && !last_toward(s, -direction)->refused) return NAN;
    double distance = pow(from->value / s->start, direction);
    double factor = fmin(fmax(isfinite(distance) ? distance : 0, RUNG_MIN), RUNG_MAX);
    if (direction < 0) {
        double value = rounded(s, from->value / factor, floor);
        bool hopeless = distance > 1 && s->low == 0 && !search_best(s);
        return hopeless || value < s->start * AS_GOOD_AS_ZERO ? s->low : fmax(value, s->low);
    }
    bool too_big = from->partitions > MANY_PARTITIONS && distance > 8 &&
                   from->partitions > 8 * last_toward(s, -1)->partitions;
    if (too_big && !s->stated_range) return NAN;
    return fmin(rounded(s, from->value > 0 ? from->value * factor : 1, ceil), s->high);
}

/* `value`, unless it is out of range or a value within `slack` of it, as a ratio, was tried. */
static double if_new(const search *s, double value, double slack) {
    if (!(value >= s->low && value <= s->high)) return NAN;
    for (size_t i = 0; i < s->probes.count; i++) {
        double tried = s->probes.at[i].value;
        if (tried >= value / slack && tried <= value * slack) return NAN;
    }
    return value;
}

/* Just before the partition count changes, each partition has the most; just after, the least. */
static double around_change(const search *s, double change, int side) {
    double after = rounded(s, change * (1 + 1e-9), ceil);
    if (side == s->outward) return if_new(s, side < 0 ? change : after, 1);
    return fmax(if_new(s, change, 1), if_new(s, after, 1));
}

static double at_change(const search *s, double centre, int side, size_t rank) {
    double value = NAN, away = side < 0 ? -(double)rank - 1 : (double)rank;
    if (s->even_splits > 0 && rank < 3) {
        double doublings = fmax(0, ceil(log2(centre / s->even_splits))) + away;
        if (doublings >= 0) value = around_change(s, s->even_splits * exp2(doublings), side);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(s->steps) && isnan(value); i++) {
        double count = s->steps[i] > 0 ? ceil(centre / s->steps[i]) + away : 0;
        if (count < 1 || count > STEPS_TOO_FINE) continue;
        value = around_change(s, count * s->steps[i], side);
    }
    return value;
}

static double lookout(const search *s, double centre, int side, size_t rank) {
    double value = at_change(s, centre, side, rank), factor = LOOKOUTS[rank];
    if (!isnan(value)) return value;
    value = rounded(s, centre * pow(factor, side), side < 0 ? floor : ceil);
    return if_new(s, value, fmin(pow(factor, 0.25), 1.05));
}

/* Its ends, and then ever finer fractions of it. */
static double across_range(const search *s) {
    double value = fmin(if_new(s, s->low, 1), if_new(s, s->high, 1));
    for (int parts = 2; parts <= 16; parts *= 2) {
        for (int i = 1; i < parts && isnan(value); i += 2) {
            double share = (double)i / parts;
            double even = s->low > 0 ? s->low * pow(s->high / s->low, share) : s->high * share;
            value = if_new(s, rounded(s, even, round), 1.02);
        }
    }
    return value;
}

/* A small budget stays close by, since a run deep in overload can cost as much as all the others.
 */
static double look_around(const search *s, double centre) {
    double value = NAN;
    size_t ranks = MIN(G_N_ELEMENTS(LOOKOUTS), s->budget / PROBES_A_LOOKOUT);
    for (size_t rank = 0; rank < ranks && isnan(value); rank++) {
        value = lookout(s, centre, s->outward, rank);
        if (isnan(value)) value = lookout(s, centre, -s->outward, rank);
    }
    return isnan(value) && s->stated_range ? across_range(s) : value;
}

/* Narrows down a gap's edge or, while nothing holds, a change in the kind of failure. */
static double inside_edge(const search *s, bool any_holds) {
    for (const probe *p = last_toward(s, s->outward), *next; (next = neighbour(s, p, -s->outward));
         p = next) {
        bool edge = any_holds ? !p->reason != !next->reason && !p->refused && !next->refused
                              : p->refused != next->refused || p->kind != next->kind;
        double value = edge ? middle(s, p, next) : NAN;
        if (!isnan(value)) return value;
    }
    return NAN;
}

static size_t count_runs(const search *s) {
    size_t runs = 0;
    for (size_t i = 0; i < s->probes.count; i++) runs += !s->probes.at[i].refused;
    return runs;
}

static double find_any(const search *s) {
    double value = rung(s, -s->outward);
    if (!isnan(value) || count_runs(s) >= s->budget) return value;
    value = inside_edge(s, false);
    /* What is left are long shots, and overloaded runs are the dearest. */
    if (!isnan(value) || count_runs(s) >= s->budget / 2) return value;
    value = look_around(s, s->start);
    return isnan(value) ? rung(s, s->outward) : value;
}

double search_next(const search *s) {
    if (s->probes.count == 0) return s->start;
    const probe *best = search_best(s);
    if (!best) return find_any(s);
    const probe *beyond = neighbour(s, best, s->outward);
    double value = beyond ? middle(s, best, beyond) : rung(s, s->outward);
    if (!isnan(value) || count_runs(s) >= s->budget) return value;
    if (beyond) value = look_around(s, best->value);
    return isnan(value) ? inside_edge(s, true) : value;
}

static int by_value(const void *left, const void *right) {
    const probe *a = left, *b = right;
    return COMPARE(a->value, b->value);
}

void search_record(search *s, probe p) {
    *vector_push(s->probes) = p;
    vector_sort(s->probes, by_value);
}

void search_clear(search *s) {
    for (size_t i = 0; i < s->probes.count; i++) g_free(s->probes.at[i].reason);
    vector_free(s->probes);
}

static cJSON *probe_json(const probe *p) {
    if (!p) return cJSON_CreateNull();
    cJSON *out = cJSON_CreateObject();
    json_add_number(out, "value", p->value);
    cJSON_AddBoolToObject(out, "holds", !p->reason);
    if (p->reason) cJSON_AddStringToObject(out, "reason", p->reason);
    return out;
}

/* The stretches on the safe side of the answer in which every value tried failed. */
static void add_gaps(const search *s, const probe *best, cJSON *gaps) {
    cJSON *gap = NULL;
    for (const probe *p = s->probes.at; best && p < s->probes.at + s->probes.count; p++) {
        if (!p->reason || p->refused || (p < best) == (s->outward == SEARCH_LEAST)) {
            gap = NULL;
            continue;
        }
        if (!gap) {
            cJSON_AddItemToArray(gaps, gap = cJSON_CreateObject());
            json_add_number(gap, "from", p->value);
            json_add_number(gap, "to", p->value);
            cJSON_AddStringToObject(gap, "reason", p->reason);
        }
        json_get(gap, "to")->valuedouble = p->value;
    }
}

/* The allowed value that was furthest to the safe side. */
static const probe *safest(const search *s) {
    const probe *p = last_toward(s, -s->outward);
    while (p->refused && neighbour(s, p, s->outward)) p = neighbour(s, p, s->outward);
    return p;
}

void search_describe(const search *s, cJSON *out) {
    const probe *best = search_best(s);
    json_add_number(out, "value", best ? best->value : NAN);
    json_add_number(out, "monthly_usd", best ? best->monthly_usd : NAN);
    json_set(out, "beyond", probe_json(best ? neighbour(s, best, s->outward) : NULL));
    json_set(out, "safest", probe_json(best ? NULL : safest(s)));
    json_set(out, "refused", probe_json(best ? NULL : neighbour(s, safest(s), -s->outward)));
    add_gaps(s, best, cJSON_AddArrayToObject(out, "gaps"));
    cJSON *probes = cJSON_AddArrayToObject(out, "probes");
    for (size_t i = 0; i < s->probes.count; i++) {
        cJSON_AddItemToArray(probes, probe_json(&s->probes.at[i]));
    }
}
