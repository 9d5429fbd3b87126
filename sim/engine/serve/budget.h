/* The running balance of one ts_budget. */
#pragma once

#include "tenantsim.h"

/* A balance counts as above zero past this, so that sums of fractional costs do not tip it. */
#define RU_EPSILON 1e-6

typedef struct {
    const ts_budget *rule;
    double rate_ru_per_s;
    double debt_ru, bank_ru;
    int64_t settled_s; /* the seconds before this are accounted for */
    int64_t free_s;    /* the first second after the last served whose budget is not wholly owed */

    /* Of the second being served. */
    bool open;
    double left_ru;
    double asked_ru; /* scratch for admission */
} account;

account account_new(const ts_budget *rule, double limit_ru_per_s, int64_t since_s);

/* Accounts for the idle seconds up to `now_s`, and goes on under this limit. */
void account_settle(account *a, double limit_ru_per_s, int64_t now_s);

void account_open(account *a, int64_t now_s);
void account_close(account *a);
