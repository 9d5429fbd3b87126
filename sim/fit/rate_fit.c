#include "fit/rate_fit.h"

#include "base/units.h"
#include "fit/figure.h"
#include <math.h>

static const double ALIKE = 0.02, BURSTINESS_MIN = 0.02, BURSTINESS_MAX = 100;

static double end_s(const rate_fit *fit) {
    return fit->pieces.count ? fit->pieces.at[fit->pieces.count - 1].end_s : 0;
}

/* Adds an empty piece that reaches to `until_s`, or to the next edge of a kept minute. */
static void add_piece(rate_fit *fit, double until_s) {
    double start_s = end_s(fit);
    int zone = 0;
    for (size_t i = 0; i < KEPT_MINUTES; i++) {
        for (int side = 0; side < 2 && fit->kept_s[i] >= 0; side++) {
            double edge_s = (double)fit->kept_s[i] + side * MINUTE_S;
            zone += edge_s <= start_s;
            if (edge_s > start_s) until_s = MIN(until_s, edge_s);
        }
    }
    *vector_push(fit->pieces) = (rate_piece){until_s, .zone = zone};
}

void rate_fit_add(rate_fit *fit, int64_t second, double requests) {
    int64_t grain_start_s = second - second % fit->grain_s;
    while (end_s(fit) < (double)grain_start_s) add_piece(fit, (double)grain_start_s);
    while (end_s(fit) <= (double)second) add_piece(fit, (double)(grain_start_s + fit->grain_s));
    rate_piece *piece = &fit->pieces.at[fit->pieces.count - 1];
    piece->sum += requests;
    piece->squares += requests * requests;
    if (second == fit->last_s + 1) fit->neighbours += requests * fit->last_requests;
    fit->last_s = second;
    fit->last_requests = requests;
}

void rate_fit_add_steps(rate_fit *fit, ts_curve steps, double scale, double burstiness) {
    size_t peak = 0;
    for (size_t i = 0; i < steps.count; i++) {
        if (steps.points[i].value >= steps.points[peak].value) peak = i;
    }
    for (size_t i = 1; i < steps.count; i++) {
        double length_s = steps.points[i].time_s - end_s(fit), rate = steps.points[i].value * scale;
        if (length_s <= 0) continue;
        double squares = (rate + rate * rate * (1 + burstiness * burstiness)) * length_s;
        *vector_push(fit->pieces) =
            (rate_piece){steps.points[i].time_s, rate * length_s, squares, COMPARE(i, peak)};
        fit->neighbours += rate * rate * length_s;
    }
}

/* The log-likelihood of a steady rate under gamma bursts of this shape, less a constant. */
static double likelihood(double sum, double length_s, double shape) {
    double mean = sum / length_s;
    return sum > 0 ? -sum * log1p(shape / mean) - length_s * shape * log1p(mean / shape) : 0;
}

/* What is lost by joining two pieces, of which the first starts at `start_s`. */
static double joining_loss(const rate_piece *a, const rate_piece *b, double start_s, double shape) {
    double a_s = a->end_s - start_s, b_s = b->end_s - a->end_s;
    if (a->zone != b->zone) return INFINITY;
    return likelihood(a->sum, a_s, shape) + likelihood(b->sum, b_s, shape) -
           likelihood(a->sum + b->sum, a_s + b_s, shape);
}

static bool are_alike(const rate_piece *a, const rate_piece *b, double start_s) {
    double first = a->sum / (a->end_s - start_s), second = b->sum / (b->end_s - a->end_s);
    return a->zone == b->zone && fabs(first - second) <= ALIKE * MAX(first, second);
}

/* Joins neighbours that lose no more than `loss_max`, or if that is NAN those that are alike. */
static void join_pieces(rate_fit *fit, double shape, double loss_max) {
    rate_piece *pieces = fit->pieces.at;
    for (size_t before = SIZE_MAX; fit->pieces.count < before;) {
        before = fit->pieces.count;
        size_t kept = 0;
        for (size_t i = 0; i < before; i++) {
            double start_s = kept ? pieces[kept - 1].end_s : 0;
            rate_piece a = pieces[i], *b = &pieces[i + 1];
            if (i + 1 < before &&
                (isnan(loss_max) ? are_alike(&a, b, start_s)
                                 : joining_loss(&a, b, start_s, shape) <= loss_max)) {
                a = (rate_piece){b->end_s, a.sum + b->sum, a.squares + b->squares, a.zone};
                i++;
            }
            pieces[kept++] = a;
        }
        fit->pieces.count = kept;
    }
}

/* Steps are kept if chance cannot explain them. How wild chance is shows in how a second differs
 * from the next, which steps hardly affect. */
static void find_steps(rate_fit *fit, size_t steps_max) {
    double excess = -fit->neighbours;
    for (size_t i = 0; i < fit->pieces.count; i++) {
        excess += fit->pieces.at[i].squares - fit->pieces.at[i].sum;
    }
    double variance = fit->neighbours > 0 ? excess / fit->neighbours : excess > 0 ? INFINITY : 0;
    double shape = 1 / pow(CLAMP(sqrt(MAX(variance, 0)), BURSTINESS_MIN, BURSTINESS_MAX), 2);
    double by_chance = 4 + log((double)fit->pieces.count), loss = by_chance / 256;
    while (loss < by_chance || fit->pieces.count > steps_max) {
        loss *= 1.25;
        join_pieces(fit, shape, loss);
    }
    join_pieces(fit, shape, NAN);
}

static double find_burstiness(const rate_fit *fit) {
    double excess = 0, squared_rates = 0, start_s = 0;
    for (size_t i = 0; i < fit->pieces.count; i++) {
        const rate_piece *p = &fit->pieces.at[i];
        double length_s = p->end_s - start_s, rate = p->sum / length_s;
        double freedom = MAX(length_s - 1, 0);
        if (freedom > 0) excess += p->squares - p->sum * rate - rate * freedom;
        squared_rates += rate * rate * freedom;
        start_s = p->end_s;
    }
    bool beyond_chance = excess > 3 * sqrt(2 * squared_rates) && squared_rates > 0;
    return beyond_chance ? MIN(sqrt(excess / squared_rates), BURSTINESS_MAX) : 0;
}

/* As text, two steps a line, since json_print would put all the points on one. */
static cJSON *print_rate(const rate_fit *fit) {
    g_autoptr(GString) text = g_string_new("[");
    double start_s = 0, rate = 0;
    for (size_t i = 0; i < fit->pieces.count; i++) {
        const rate_piece *piece = &fit->pieces.at[i];
        double before = rate;
        rate = to_four_digits(piece->sum / (piece->end_s - start_s));
        label at = units_time(start_s);
        start_s = piece->end_s;
        if (i == 0) continue;
        g_string_append(text, i == 1 ? "" : i % 2 ? ",\n               " : ", ");
        g_string_append_printf(text, "[\"%s\", %.10g], [\"%s\", %.10g]", at.text, before, at.text,
                               rate);
    }
    return text->len > 1 ? cJSON_CreateRaw(g_string_append_c(text, ']')->str)
                         : cJSON_CreateNumber(rate);
}

void rate_fit_write(rate_fit *fit, double duration_s, size_t steps_max, cJSON *tenant) {
    if (end_s(fit) > duration_s) fit->pieces.at[fit->pieces.count - 1].end_s = duration_s;
    if (fit->pieces.count) {
        int last_zone = fit->pieces.at[fit->pieces.count - 1].zone;
        while (end_s(fit) < duration_s) {
            add_piece(fit, duration_s);
            rate_piece *added = &fit->pieces.at[fit->pieces.count - 1];
            added->zone = MAX(added->zone, last_zone);
        }
        find_steps(fit, steps_max);
    }
    json_set(tenant, "rate", print_rate(fit));
    double burstiness = find_burstiness(fit);
    if (burstiness >= BURSTINESS_MIN) {
        json_set(tenant, "burstiness", cJSON_CreateNumber(to_four_digits(burstiness)));
    }
}
