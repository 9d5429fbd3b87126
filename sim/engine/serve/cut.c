/* Finds where a budget runs out among attempts in a random order. Each claim's attempts are taken,
 * refused or undecided, and the undecided ones are a stretch of the second that holds the end of
 * the budget. Binomials narrow the stretch, and single picks from its nearer end finish it. */
#include "engine/serve/admit.h"

/* A pick is far cheaper than a binomial for every claim. */
enum { PICKS_WORTH_A_ROUND = 48, PICKS_MAX = 4 * PICKS_WORTH_A_ROUND, ON_STACK = 128 };

typedef struct {
    rng *draws;
    claim *claims;
    size_t count;
    double *open, *early; /* by claim: the undecided attempts; scratch */
    double attempts, ru;  /* of the undecided */
    double budget_ru;     /* left for them */
} stretch;

/* Removes a random undecided attempt. */
static size_t pick(stretch *s) {
    double place = random_uniform(s->draws) * s->attempts;
    size_t i = 0;
    while (i + 1 < s->count && place >= s->open[i]) place -= s->open[i++];
    while (i > 0 && s->open[i] <= 0) i--;
    s->open[i]--;
    s->attempts--;
    s->ru -= s->claims[i].ru;
    return i;
}

static size_t pick_from_start(stretch *s) {
    for (int n = 0; n < PICKS_MAX; n++) {
        size_t i = pick(s);
        s->claims[i].taken++;
        s->budget_ru -= s->claims[i].ru;
        if (s->budget_ru <= RU_EPSILON || s->attempts <= 0) return i;
    }
    return SIZE_MAX;
}

static size_t pick_from_end(stretch *s) {
    for (int n = 0; n < PICKS_MAX; n++) {
        size_t i = pick(s);
        if (s->budget_ru - s->ru <= RU_EPSILON && s->attempts > 0) continue;
        for (size_t j = 0; j < s->count; j++) s->claims[j].taken += s->open[j];
        s->claims[i].taken++;
        return i;
    }
    return SIZE_MAX;
}

static void narrow(stretch *s, double share) {
    double early_ru = 0;
    for (size_t i = 0; i < s->count; i++) {
        s->early[i] = random_binomial(s->draws, s->open[i], share);
        early_ru += s->early[i] * s->claims[i].ru;
    }
    bool fits = s->budget_ru - early_ru > RU_EPSILON;
    if (fits) s->budget_ru -= early_ru;
    s->attempts = s->ru = 0;
    for (size_t i = 0; i < s->count; i++) {
        if (fits) s->claims[i].taken += s->early[i];
        s->open[i] = fits ? s->open[i] - s->early[i] : s->early[i];
        s->attempts += s->open[i];
        s->ru += s->open[i] * s->claims[i].ru;
    }
}

static size_t find_end(stretch *s) {
    size_t last = SIZE_MAX;
    while (last == SIZE_MAX && s->attempts > 0) {
        double share = MIN(1, s->budget_ru / s->ru);
        if (MIN(share, 1 - share) * s->attempts > PICKS_WORTH_A_ROUND) {
            narrow(s, share);
            continue;
        }
        last = share < 0.5 ? pick_from_start(s) : pick_from_end(s);
        /* Many cheap attempts beside a few dear ones mislead the estimate. */
        if (last == SIZE_MAX) narrow(s, 0.5);
    }
    return MIN(last, s->count);
}

size_t cut_at_budget(rng *draws, claim *claims, size_t count, double budget_ru) {
    stretch s = {draws, claims, count, .budget_ru = budget_ru};
    for (size_t i = 0; i < count; i++) {
        s.attempts += claims[i].count;
        s.ru += claims[i].count * claims[i].ru;
    }
    bool fits = budget_ru - s.ru > RU_EPSILON;
    for (size_t i = 0; i < count; i++) claims[i].taken = fits ? claims[i].count : 0;
    if (fits || count == 0) return count;
    double small[2 * ON_STACK];
    s.open = count <= ON_STACK ? small : g_new(double, 2 * count);
    s.early = s.open + count;
    for (size_t i = 0; i < count; i++) s.open[i] = claims[i].count;
    size_t last = find_end(&s);
    if (s.open != small) g_free(s.open);
    return last;
}
