#include "engine/serve/budget.h"

#include <glib.h>
#include <math.h>

account account_new(const ts_budget *rule, double limit_ru_per_s, int64_t since_s) {
    account a = {.rule = rule, .settled_s = since_s};
    account_settle(&a, limit_ru_per_s, since_s);
    return a;
}

/* What the bank can add to one second. */
static double boost_ru(const account *a) {
    return MAX(0, MIN(a->bank_ru, a->rule->peak_ru_per_s - a->rate_ru_per_s));
}

static void carry_over(account *a, double unused_ru) {
    double drawn_ru = MIN(MAX(0, -unused_ru), boost_ru(a));
    a->debt_ru = MAX(0, -unused_ru - drawn_ru);
    a->bank_ru = MIN(a->bank_ru - drawn_ru + MAX(0, unused_ru), a->rule->bank_s * a->rate_ru_per_s);
}

static void pass_idle_seconds(account *a, int64_t now_s) {
    if (now_s <= a->settled_s) return;
    carry_over(a, (double)(now_s - a->settled_s) * a->rate_ru_per_s - a->debt_ru);
    a->settled_s = now_s;
}

void account_settle(account *a, double limit_ru_per_s, int64_t now_s) {
    pass_idle_seconds(a, now_s);
    a->rate_ru_per_s = a->rule->ru_per_s + a->rule->share * limit_ru_per_s;
}

void account_open(account *a, int64_t now_s) {
    pass_idle_seconds(a, now_s);
    a->left_ru = a->rate_ru_per_s - a->debt_ru + boost_ru(a);
    a->open = true;
}

void account_close(account *a) {
    carry_over(a, a->left_ru - boost_ru(a));
    a->settled_s++;
    a->open = false;
    double owed_ru = a->debt_ru - boost_ru(a) + RU_EPSILON;
    a->free_s = a->settled_s;
    if (owed_ru < a->rate_ru_per_s) return;
    a->free_s += (int64_t)fmin(owed_ru / a->rate_ru_per_s, TS_DURATION_MAX_S);
}
