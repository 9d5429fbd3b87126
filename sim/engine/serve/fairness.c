/* One priority's attempts under ts_fairness. A group's earliest attempts, up to its free share,
 * rank with everyone else's by arrival. The later ones follow, by how far past it they are. */
#include "engine/serve/admit.h"

#include <math.h>
#include <stdlib.h>

/* Copies the claims of each group that is past its free share to the top of the stack, a group
 * together, and leaves their originals empty. */
static void gather_hot_groups(admission *a, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        fair_group *group = a->claims.at[i].treatment->group;
        if (group) group->scratch = SIZE_MAX;
    }
    a->groups.count = 0;
    for (size_t i = first; i < end; i++) {
        const claim *c = &a->claims.at[i];
        fair_group *group = c->treatment->group;
        if (!group) continue;
        if (group->scratch == SIZE_MAX) {
            group->scratch = a->groups.count;
            *vector_push(a->groups) = (hot_group){.group = group};
        }
        hot_group *g = &a->groups.at[group->scratch];
        g->asked_ru += c->count * c->ru;
        g->attempts += c->count;
        g->end++;
    }
    size_t kept = 0, top = end;
    for (size_t i = 0; i < a->groups.count; i++) {
        hot_group g = a->groups.at[i];
        bool hot = g.asked_ru > g.group->free_ru + 2 * RU_EPSILON &&
                   (double)(g.group->asked_s - g.group->hot_from_s) >= g.group->delay_s;
        g.group->scratch = hot ? kept : SIZE_MAX;
        if (!hot) continue;
        a->groups.at[kept++] = (hot_group){g.group, top, top, .attempts = g.attempts};
        top += g.end;
    }
    a->groups.count = kept;
    vector_reserve(a->claims, top);
    a->claims.count = top;
    for (size_t i = first; i < end; i++) {
        const fair_group *group = a->claims.at[i].treatment->group;
        if (!group || group->scratch == SIZE_MAX) continue;
        a->claims.at[a->groups.at[group->scratch].end++] = a->claims.at[i];
        a->claims.at[i].count = 0;
    }
}

/* Takes the group's next attempts, while it has asked for less than `more_ru` more, and leaves
 * their number in each claim's `taken`. Returns the claim of the last. */
static claim *advance(admission *a, hot_group *g, double more_ru) {
    claim *claims = a->claims.at + g->first;
    size_t count = g->end - g->first, last = cut_at_budget(&a->draws, claims, count, more_ru);
    for (size_t i = 0; i < count; i++) {
        claims[i].count -= claims[i].taken;
        g->asked += claims[i].taken;
        g->asked_ru += claims[i].taken * claims[i].ru;
    }
    g->time = NAN;
    return &claims[MIN(last, count - 1)];
}

/* The time of a group's nth attempt is an order statistic of uniform arrivals. */
static double arrival_time(admission *a, const hot_group *g, double nth) {
    return random_beta(&a->draws, nth, g->attempts - nth + 1);
}

static int by_time(const void *left, const void *right) {
    const hot_group *a = left, *b = right;
    return a->time == b->time ? COMPARE(a->first, b->first) : COMPARE(a->time, b->time);
}

/* Of a claim's attempts, or its taken ones, which arrive evenly from `from` to `until`, pushes
 * those that come before `to`. */
static void push_until(admission *a, size_t i, bool taken, double from, double to, double until) {
    claim *c = &a->claims.at[i];
    double *count = taken ? &c->taken : &c->count;
    if (*count <= 0 || !admit_is_open(c)) return;
    double early =
        to >= until ? *count : random_binomial(&a->draws, *count, (to - from) / (until - from));
    *count -= early;
    admit_push(a, *c, early);
}

/* A hot group's free attempts all come before the one that took it past its share, so the second is
 * served in stretches that end at those. */
static void admit_free_attempts(admission *a, size_t first, size_t end) {
    size_t top = a->claims.count;
    for (size_t i = first; i < top; i++) {
        admit_push(a, a->claims.at[i], i < end ? a->claims.at[i].count : a->claims.at[i].taken);
    }
    for (size_t k = 0; k < a->groups.count; k++) admit_push(a, a->groups.at[k].turned, 1);
    if (!admit_is_contested(a, top, a->claims.count)) {
        admit_by_arrival(a, top);
        return;
    }
    a->claims.count = top;
    hot_group *groups = a->groups.at;
    for (size_t k = 0; k < a->groups.count; k++) {
        groups[k].time = arrival_time(a, &groups[k], groups[k].asked);
    }
    vector_sort(a->groups, by_time);
    double from = 0;
    for (size_t k = 0; k <= a->groups.count; k++) {
        double to = k < a->groups.count ? groups[k].time : 1;
        for (size_t i = first; i < end; i++) push_until(a, i, false, from, to, 1);
        for (const hot_group *g = groups + k; g < groups + a->groups.count; g++) {
            for (size_t i = g->first; i < g->end; i++) push_until(a, i, true, from, to, g->time);
        }
        admit_by_arrival(a, top);
        if (k == a->groups.count) break;
        if (admit_is_open(&groups[k].turned)) admit_some(&groups[k].turned, 1);
        from = to;
        groups[k].time = NAN;
    }
}

static double excess(const hot_group *g) {
    return (g->asked_ru - g->group->free_ru) / g->group->weight;
}

/* Drops the groups with nothing left that could be served. Returns how far the level of the rest
 * can rise before any budget might run out. */
static double safe_rise(admission *a) {
    double least_left_ru = INFINITY, overshoot_ru = 0, weights = 0;
    size_t kept = 0;
    for (size_t k = 0; k < a->groups.count; k++) {
        hot_group g = a->groups.at[k];
        double dearest_ru = -1;
        for (const claim *c = a->claims.at + g.first; c < a->claims.at + g.end; c++) {
            if (c->count <= 0 || !admit_is_open(c)) continue;
            dearest_ru = MAX(dearest_ru, c->ru);
            for (size_t j = 0; j < c->treatment->account_count; j++) {
                least_left_ru = MIN(least_left_ru, c->treatment->accounts[j]->left_ru);
            }
        }
        if (dearest_ru < 0) continue;
        overshoot_ru += dearest_ru;
        weights += g.group->weight;
        a->groups.at[kept++] = g;
    }
    a->groups.count = kept;
    return kept ? (least_left_ru - overshoot_ru - 2 * RU_EPSILON) / weights : 0;
}

static hot_group *next_in_line(admission *a, bool break_ties) {
    hot_group *best = a->groups.at;
    for (hot_group *g = best + 1; g < a->groups.at + a->groups.count; g++) {
        double lead = excess(best) - excess(g);
        if (break_ties && fabs(lead) <= RU_EPSILON) {
            if (isnan(best->time)) best->time = arrival_time(a, best, best->asked + 1);
            if (isnan(g->time)) g->time = arrival_time(a, g, g->asked + 1);
            lead = best->time - g->time;
        }
        if (lead > 0) best = g;
    }
    return best;
}

static void admit_next(admission *a, hot_group *g, double more_ru) {
    advance(a, g, more_ru);
    for (const claim *c = a->claims.at + g->first; c < a->claims.at + g->end; c++) {
        if (c->taken > 0 && admit_is_open(c)) admit_some(c, c->taken);
    }
}

static void admit_excess(admission *a) {
    for (double rise; rise = safe_rise(a), a->groups.count > 1;) {
        hot_group *least = next_in_line(a, false);
        if (rise * least->group->weight <= 2 * RU_EPSILON) {
            admit_next(a, next_in_line(a, true), 2 * RU_EPSILON);
            continue;
        }
        double level = excess(least) + rise;
        for (hot_group *g = a->groups.at; g < a->groups.at + a->groups.count; g++) {
            double more_ru = (level - excess(g)) * g->group->weight;
            if (more_ru > RU_EPSILON) admit_next(a, g, more_ru);
        }
    }
    if (a->groups.count == 0) return;
    a->claims.count = a->groups.at[0].end;
    admit_by_arrival(a, a->groups.at[0].first);
}

void admit_by_fairness(admission *a, size_t first) {
    size_t end = a->claims.count;
    gather_hot_groups(a, first, end);
    for (size_t k = 0; k < a->groups.count; k++) {
        hot_group *g = &a->groups.at[k];
        claim *last = advance(a, g, g->group->free_ru + 2 * RU_EPSILON);
        last->taken--;
        g->turned = *last;
    }
    admit_free_attempts(a, first, end);
    admit_excess(a);
    a->claims.count = first;
}
