#include "engine/serve/station.h"

struct ledger_entry {
    uint64_t name, key;
    account account;  /* has a rule if the entry is an account */
    fair_group group; /* otherwise */
    double free_share;
};

enum { GROUP_KIND = 100 };

static struct ledger_entry *find(ledger *l, uint64_t name, uint64_t key) {
    size_t number = index_add(&l->index, name);
    if (number == l->entries.count) {
        struct ledger_entry *entry = g_new(struct ledger_entry, 1);
        *entry = (struct ledger_entry){.name = name, .key = key};
        *vector_push(l->entries) = entry;
    }
    return l->entries.at[number];
}

static uint64_t name_of(uint64_t kind, int id, uint64_t owner) {
    return index_pair(kind << 32 | (uint32_t)id, owner);
}

static account *find_account(ledger *l, const ts_budget *rule, uint64_t key) {
    struct ledger_entry *entry = find(l, name_of(rule->scope, rule->id, key), key);
    if (!entry->account.rule) entry->account = account_new(rule, l->limit_ru_per_s, l->since_s);
    return &entry->account;
}

static fair_group *find_group(ledger *l, const client *c, uint64_t key, int priority) {
    const ts_fairness *rule = &c->rules->fairness;
    if (rule->by == TS_NO_GROUPS || (rule->by == TS_GROUP_BY_KEY && key == NO_KEY)) return NULL;
    uint64_t owner = rule->by == TS_GROUP_BY_KEY ? key : c->tenant;
    struct ledger_entry *entry = find(l, name_of(GROUP_KIND + rule->by, priority, owner), NO_KEY);
    entry->free_share = rule->free_share;
    entry->group.free_ru = rule->free_share * l->limit_ru_per_s;
    entry->group.weight = rule->weight;
    entry->group.delay_s = rule->delay_s;
    return &entry->group;
}

treatment ledger_treatment(station *s, const client *c, uint64_t key, int priority) {
    treatment t = {s->partition, priority, .group = find_group(&s->own, c, key, priority)};
    for (size_t i = 0; i < c->rules->budget_count; i++) {
        const ts_budget *rule = &c->rules->budgets[i];
        ledger *l = rule->scope == TS_PER_CONTAINER ? s->container : &s->own;
        if (!l || (rule->scope == TS_PER_KEY && key == NO_KEY)) continue;
        t.accounts[t.account_count++] =
            find_account(l, rule, rule->scope == TS_PER_KEY ? key : NO_KEY);
    }
    return t;
}

void ledger_set_limit(ledger *l, double limit_ru_per_s, int64_t now_s) {
    l->limit_ru_per_s = limit_ru_per_s;
    for (size_t i = 0; i < l->entries.count; i++) {
        struct ledger_entry *entry = l->entries.at[i];
        entry->group.free_ru = entry->free_share * limit_ru_per_s;
        if (entry->account.rule) account_settle(&entry->account, limit_ru_per_s, now_s);
    }
}

bool ledger_owes(const ledger *l, int64_t now_s) {
    for (size_t i = 0; i < l->entries.count; i++) {
        const account *a = &l->entries.at[i]->account;
        if (a->debt_ru > (double)(now_s - a->settled_s) * a->rate_ru_per_s) return true;
    }
    return false;
}

void ledger_forget(ledger *l, int64_t now_s) {
    ledger_set_limit(l, l->limit_ru_per_s, now_s);
    index_clear(&l->index);
    size_t kept = 0;
    for (size_t i = 0; i < l->entries.count; i++) {
        struct ledger_entry *entry = l->entries.at[i];
        const account *a = &entry->account;
        if (a->rule ? a->debt_ru > 0 || a->rule->bank_s > 0
                    : entry->group.delay_s > 0 && entry->group.hot_until_s >= now_s) {
            l->entries.at[kept++] = entry;
            index_add(&l->index, entry->name);
        } else {
            g_free(entry);
        }
    }
    l->entries.count = kept;
}

void ledger_divide(ledger *parent, const division *d, int64_t now_s) {
    ledger_forget(parent, now_s);
    for (size_t i = 0; i < parent->entries.count; i++) {
        const struct ledger_entry *entry = parent->entries.at[i];
        for (int side = 0; entry->account.rule && side < 2; side++) {
            double share = entry->key == NO_KEY ? 0.5 : (entry->key >= d->middle) == side;
            find_account(&d->children[side]->own, entry->account.rule, entry->key)->debt_ru +=
                share * entry->account.debt_ru;
        }
    }
}

void ledger_copy(ledger *to, const ledger *from) {
    for (size_t i = 0; i < from->entries.count; i++) {
        *find(to, from->entries.at[i]->name, NO_KEY) = *from->entries.at[i];
    }
}

void ledger_clear(ledger *l) {
    for (size_t i = 0; i < l->entries.count; i++) g_free(l->entries.at[i]);
    vector_free(l->entries);
    index_free(&l->index);
}
