#include "engine/serve/admit.h"

#include <limits.h>

bool admit_is_open(const claim *c) {
    for (size_t i = 0; i < c->treatment->account_count; i++) {
        if (c->treatment->accounts[i]->left_ru <= RU_EPSILON) return false;
    }
    return true;
}

void admit_some(const claim *c, double count) {
    *c->served += count;
    for (size_t i = 0; i < c->treatment->account_count; i++) {
        c->treatment->accounts[i]->left_ru -= count * c->ru;
    }
}

static bool at_risk(const account *budget) {
    return budget->left_ru - budget->asked_ru <= RU_EPSILON && budget->left_ru > RU_EPSILON;
}

bool admit_is_contested(const admission *a, size_t first, size_t end) {
    const claim *claims = a->claims.at;
    for (size_t i = first; i < end; i++) {
        const treatment *t = claims[i].treatment;
        for (size_t j = 0; j < t->account_count; j++) t->accounts[j]->asked_ru = 0;
    }
    bool contested = false;
    for (size_t i = first; i < end; i++) {
        const treatment *t = claims[i].treatment;
        if (!admit_is_open(&claims[i])) continue;
        for (size_t j = 0; j < t->account_count; j++) {
            t->accounts[j]->asked_ru += claims[i].count * claims[i].ru;
            contested |= at_risk(t->accounts[j]);
        }
    }
    return contested;
}

/* The budgets at risk among some claims. */
typedef struct {
    account *one;
    bool several, wide;
} risks;

static bool note_risks(const claim *c, risks *found) {
    bool any = false;
    for (size_t j = 0; j < c->treatment->account_count; j++) {
        account *budget = c->treatment->accounts[j];
        if (!at_risk(budget)) continue;
        any = true;
        found->several |= found->one && found->one != budget;
        found->wide |= budget->rule->scope == TS_PER_CONTAINER;
        found->one = budget;
    }
    return any;
}

static uint32_t partition_of(const admission *a, size_t i) {
    return a->claims.at[i].treatment->partition;
}

static bool is_one_partition(const admission *a, size_t first) {
    for (size_t i = first + 1; i < a->claims.count; i++) {
        if (partition_of(a, i) != partition_of(a, first)) return false;
    }
    return true;
}

static int compare_partitions(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    return COMPARE(((const claim *)a)->treatment->partition,
                   ((const claim *)b)->treatment->partition);
}

/* With no wide budget at risk, partitions are independent. */
static void by_partition(admission *a, size_t first, void (*decide)(admission *, size_t)) {
    g_qsort_with_data(a->claims.at + first, (int)(a->claims.count - first), sizeof(claim),
                      compare_partitions, NULL);
    while (a->claims.count > first) {
        size_t start = a->claims.count - 1;
        while (start > first && partition_of(a, start - 1) == partition_of(a, start)) start--;
        decide(a, start);
    }
}

/* Serves the claims that no order could refuse, drops those that are refused already, and keeps the
 * rest. */
static risks settle_the_certain(admission *a, size_t first) {
    risks found = {0};
    claim *claims = a->claims.at;
    admit_is_contested(a, first, a->claims.count);
    for (size_t i = first; i < a->claims.count; i++) {
        bool open = admit_is_open(&claims[i]);
        claims[i].taken = open && !note_risks(&claims[i], &found) ? claims[i].count : 0;
        claims[i].count = open ? claims[i].count - claims[i].taken : 0;
    }
    size_t kept = first;
    for (size_t i = first; i < a->claims.count; i++) {
        if (claims[i].taken > 0) admit_some(&claims[i], claims[i].taken);
        if (claims[i].count > 0) claims[kept++] = claims[i];
    }
    a->claims.count = kept;
    return found;
}

void admit_by_arrival(admission *a, size_t first) {
    while (a->claims.count > first) {
        risks found = settle_the_certain(a, first);
        size_t end = a->claims.count;
        if (!found.one) return;
        if (!found.several || (end == first + 1 && a->claims.at[first].count == 1)) {
            cut_at_budget(&a->draws, a->claims.at + first, end - first, found.one->left_ru);
            for (size_t i = first; i < end; i++)
                admit_some(&a->claims.at[i], a->claims.at[i].taken);
            a->claims.count = first;
        } else if (!found.wide && !is_one_partition(a, first)) {
            by_partition(a, first, admit_by_arrival);
        } else {
            /* Which budget runs out first depends on the order: decide the earlier half first. */
            for (size_t i = first; i < end; i++) {
                double early = random_binomial(&a->draws, a->claims.at[i].count, 0.5);
                a->claims.at[i].count -= early;
                admit_push(a, a->claims.at[i], early);
            }
            admit_by_arrival(a, end);
        }
    }
}

static void admit_by_priority(admission *a, size_t first) {
    size_t end = a->claims.count;
    for (int priority = INT_MIN, next = INT_MIN; next != INT_MAX; priority = next) {
        bool grouped = false;
        next = INT_MAX;
        for (size_t i = first; i < end; i++) {
            const treatment *t = a->claims.at[i].treatment;
            if (t->priority > priority) next = MIN(next, t->priority);
            if (t->priority != priority) continue;
            grouped |= t->group != NULL;
            admit_push(a, a->claims.at[i], a->claims.at[i].count);
        }
        if (grouped && admit_is_contested(a, end, a->claims.count)) {
            admit_by_fairness(a, end);
        } else {
            admit_by_arrival(a, end);
        }
    }
    a->claims.count = first;
}

void admit(admission *a) {
    size_t end = a->claims.count;
    risks found = {0};
    if (!is_one_partition(a, 0)) {
        admit_is_contested(a, 0, end);
        for (size_t i = 0; i < end; i++) note_risks(&a->claims.at[i], &found);
        if (!found.wide) by_partition(a, 0, admit_by_priority);
    }
    admit_by_priority(a, 0);
}

void admission_clear(admission *a) {
    vector_free(a->claims);
    vector_free(a->groups);
}
