#include "engine/serve/station.h"

#include <math.h>
#include <stdlib.h>

station *station_new(uint32_t partition, double limit_ru_per_s, int64_t born_s, ledger *container) {
    station *s = g_new(station, 1);
    *s = (station){.partition = partition,
                   .own = {.limit_ru_per_s = limit_ru_per_s, .since_s = born_s},
                   .container = container,
                   .due_s = INT64_MAX,
                   .weight = 1};
    return s;
}

void station_free(station *s) {
    ledger_clear(&s->own);
    vector_free(s->cells);
    index_free(&s->cell_index);
    vector_free(s->batches);
    vector_free(s->scattered);
    g_free(s);
}

size_t station_cell(station *s, const client *c, uint64_t key) {
    size_t number = index_add(&s->cell_index, index_pair(c->id, key));
    if (number == s->cells.count) {
        cell made = {c, key, .treatment = ledger_treatment(s, c, key, c->rules->priority)};
        if (c->rules->slip_share > 0)
            made.slipped = ledger_treatment(s, c, key, c->rules->slip_priority);
        *vector_push(s->cells) = made;
    }
    return number;
}

static void enqueue(station *s, batch b) {
    *vector_push(s->batches) = b;
    s->due_s = MIN(s->due_s, b.due_s);
}

station *station_copy(const station *s) {
    station *copy = station_new(s->partition, s->own.limit_ru_per_s, s->own.since_s, s->container);
    if (s->container == &s->own) copy->container = &copy->own;
    ledger_copy(&copy->own, &s->own);
    for (size_t i = 0; i < s->batches.count; i++) {
        batch b = s->batches.at[i];
        b.cell = station_cell(copy, s->cells.at[b.cell].client, s->cells.at[b.cell].key);
        enqueue(copy, b);
    }
    return copy;
}

void station_use(station *s, double ru, int64_t now_s) {
    s->interval_ru = (now_s / SCALE_INTERVAL_S == s->interval ? s->interval_ru : 0) + ru;
    s->interval = now_s / SCALE_INTERVAL_S;
    s->used_share = MAX(s->used_share, ru / s->own.limit_ru_per_s);
    s->scaled_share =
        MAX(s->scaled_share, s->interval_ru / (SCALE_INTERVAL_S * s->own.limit_ru_per_s));
}

void station_offer(station *s, size_t cell_index, double ru, double count, int64_t now_s) {
    tally *counts = &s->cells.at[cell_index].counts;
    counts->requests += count;
    counts->ru_offered += count * ru;
    enqueue(s, (batch){cell_index, ru, count, .first_s = now_s, .due_s = now_s});
}

static void add_claim(admission *a, const treatment *t, batch *b, double count, int64_t now_s) {
    admit_push(a, (claim){t, b->ru, .served = &b->served}, count);
    fair_group *group = t->group;
    if (!group || group->delay_s <= 0) return;
    group->asked_ru = (group->asked_s == now_s ? group->asked_ru : 0) + count * b->ru;
    group->asked_s = now_s;
    if (group->asked_ru <= group->free_ru) return;
    if (group->hot_until_s < now_s) group->hot_from_s = now_s;
    group->hot_until_s = now_s + 1;
}

static void claim_due(admission *a, station *s, int64_t now_s) {
    for (size_t i = 0; i < s->batches.count; i++) {
        batch *b = &s->batches.at[i];
        if (b->due_s > now_s) continue;
        const cell *c = &s->cells.at[b->cell];
        const treatment *t = &c->treatment;
        for (size_t j = 0; j < t->account_count; j++) {
            if (!t->accounts[j]->open) account_open(t->accounts[j], now_s);
        }
        b->served = 0;
        double slip_share = c->client->rules->slip_share;
        double slipped = slip_share > 0 ? random_binomial(&a->draws, b->count, slip_share) : 0;
        if (slipped > 0) add_claim(a, &c->slipped, b, slipped, now_s);
        add_claim(a, t, b, b->count - slipped, now_s);
    }
}

/* A retry that would come too late fails now. */
static bool is_in_time(station *s, const batch *b) {
    cell *c = &s->cells.at[b->cell];
    if (b->due_s - b->first_s <= c->client->timeout_s) return true;
    c->counts.failed += b->count;
    return false;
}

/* Scatters a batch over the seconds in which its waits end, none before the server's own. */
static void back_off(station *s, batch b, int64_t now_s, rng *draws) {
    const client *sender = s->cells.at[b.cell].client;
    double longest_s = fmin(ldexp(sender->backoff_s, b.tries - 1), sender->backoff_max_s);
    double from_s = longest_s * (1 - sender->jitter);
    for (double left = b.count; left > 0; from_s = (double)(b.due_s++ - now_s)) {
        b.due_s = MAX(b.due_s, now_s + (int64_t)ceil(from_s));
        double wait_s = (double)(b.due_s - now_s);
        bool last = wait_s >= longest_s || b.due_s - b.first_s > sender->timeout_s;
        b.count =
            last ? left : random_binomial(draws, left, (wait_s - from_s) / (longest_s - from_s));
        left -= b.count;
        if (b.count > 0 && is_in_time(s, &b)) *vector_push(s->scattered) = b;
    }
}

static int compare_batches(const void *left, const void *right) {
    const batch *a = left, *b = right;
    if (a->cell != b->cell) return COMPARE(a->cell, b->cell);
    if (a->due_s != b->due_s) return COMPARE(a->due_s, b->due_s);
    if (a->first_s != b->first_s) return COMPARE(a->first_s, b->first_s);
    return a->tries != b->tries ? COMPARE(a->tries, b->tries) : COMPARE(a->ru, b->ru);
}

/* Without merging, scattering would break the batches down to single requests. */
static void merge_scattered(station *s) {
    while (s->scattered.count) enqueue(s, s->scattered.at[--s->scattered.count]);
    vector_sort(s->batches, compare_batches);
    size_t kept = 0;
    for (size_t i = 0; i < s->batches.count; i++) {
        if (kept > 0 && compare_batches(&s->batches.at[kept - 1], &s->batches.at[i]) == 0) {
            s->batches.at[kept - 1].count += s->batches.at[i].count;
        } else {
            s->batches.at[kept++] = s->batches.at[i];
        }
    }
    s->batches.count = kept;
}

/* Counts what became of a batch, and makes the rest of it its next attempt. False if none is. */
static bool conclude(station *s, batch *b, int64_t now_s, rng *draws) {
    cell *c = &s->cells.at[b->cell];
    c->counts.served += b->served;
    c->counts.ru_served += b->served * b->ru;
    if (b->tries > 0 && b->served > 0 && c->client->waits) {
        wait_record(c->client->waits, now_s - b->first_s, b->served * s->weight);
    }
    b->count -= b->served;
    for (size_t j = 0; j < c->treatment.account_count; j++) {
        account *budget = c->treatment.accounts[j];
        if (budget->open) account_close(budget);
        b->due_s = MAX(b->due_s, budget->free_s);
    }
    if (b->count <= 0) return false;
    c->counts.throttled += b->count;
    const client *sender = c->client;
    double failed = b->tries++ < sender->retries ? 0 : b->count;
    if (!failed && sender->give_up_chance) {
        failed = random_binomial(draws, b->count, *sender->give_up_chance);
    }
    c->counts.failed += failed;
    b->count -= failed;
    if (b->count > 0 && sender->backoff_s > 0) {
        back_off(s, *b, now_s, draws);
        return false;
    }
    return b->count > 0 && is_in_time(s, b);
}

static void conclude_due(station *s, int64_t now_s, rng *draws) {
    size_t kept = 0;
    double used_ru = 0;
    s->due_s = INT64_MAX;
    for (size_t i = 0; i < s->batches.count; i++) {
        batch *b = &s->batches.at[i];
        if (b->due_s <= now_s) {
            used_ru += b->served * b->ru;
            if (!conclude(s, b, now_s, draws)) continue;
        }
        s->due_s = MIN(s->due_s, b->due_s);
        s->batches.at[kept++] = *b;
    }
    s->batches.count = kept;
    if (s->scattered.count) merge_scattered(s);
    station_use(s, used_ru, now_s);
}

void stations_serve(admission *a, station *const *stations, size_t count, int64_t now_s) {
    for (size_t i = 0; i < count; i++) claim_due(a, stations[i], now_s);
    admit(a);
    for (size_t i = 0; i < count; i++) conclude_due(stations[i], now_s, &a->draws);
}

bool station_restart_counts(station *s, int64_t now_s) {
    g_autofree cell *old = g_memdup2(s->cells.at, s->cells.count * sizeof *old);
    s->cells.count = 0;
    s->used_share = s->scaled_share = 0;
    index_clear(&s->cell_index);
    ledger_forget(&s->own, now_s);
    for (size_t i = 0; i < s->batches.count; i++) {
        batch *b = &s->batches.at[i];
        b->cell = station_cell(s, old[b->cell].client, old[b->cell].key);
    }
    return s->own.entries.count > 0 || s->batches.count > 0;
}

void station_divide(station *parent, const division *d, int64_t now_s, rng *draws) {
    ledger_divide(&parent->own, d, now_s);
    for (size_t i = 0; i < parent->batches.count; i++) {
        batch b = parent->batches.at[i];
        const cell *c = &parent->cells.at[b.cell];
        double share =
            c->key == NO_KEY ? d->lower_share(d->context, c->client) : c->key < d->middle;
        double lower = random_binomial(draws, b.count, share), counts[2] = {lower, b.count - lower};
        for (int side = 0; side < 2; side++) {
            if (counts[side] <= 0) continue;
            b.cell = station_cell(d->children[side], c->client, c->key);
            b.count = counts[side];
            enqueue(d->children[side], b);
        }
    }
    parent->batches.count = 0;
    parent->due_s = INT64_MAX;
}
