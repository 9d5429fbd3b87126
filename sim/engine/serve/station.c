#include "engine/serve/station.h"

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
    g_free(s);
}

size_t station_cell(station *s, const client *c, uint64_t key) {
    size_t number = index_add(&s->cell_index, index_pair(c->id, key));
    if (number == s->cells.count) {
        cell made = {c, key, .treatment = ledger_treatment(s, c, key)};
        *vector_push(s->cells) = made;
    }
    return number;
}

static void enqueue(station *s, batch b) {
    *vector_push(s->batches) = b;
    s->due_s = MIN(s->due_s, b.due_s);
}

void station_offer(station *s, size_t cell_index, double ru, double count, int64_t now_s) {
    tally *counts = &s->cells.at[cell_index].counts;
    counts->requests += count;
    counts->ru_offered += count * ru;
    enqueue(s, (batch){cell_index, ru, count, .first_s = now_s, .due_s = now_s});
}

static void claim_due(admission *a, station *s, int64_t now_s) {
    vector_reserve(a->claims, a->claims.count + s->batches.count);
    for (size_t i = 0; i < s->batches.count; i++) {
        batch *b = &s->batches.at[i];
        if (b->due_s > now_s) continue;
        const treatment *t = &s->cells.at[b->cell].treatment;
        for (size_t j = 0; j < t->account_count; j++) {
            if (!t->accounts[j]->open) account_open(t->accounts[j], now_s);
        }
        b->served = 0;
        a->claims.at[a->claims.count++] = (claim){t, b->ru, b->count, &b->served, 0};
    }
}

/* Counts what became of a batch, and makes the rest of it its next attempt. False if none is. */
static bool conclude(station *s, batch *b, int64_t now_s) {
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
    if (b->tries++ < c->client->retries && b->due_s - b->first_s <= c->client->timeout_s) {
        return true;
    }
    c->counts.failed += b->count;
    return false;
}

static void conclude_due(station *s, int64_t now_s) {
    size_t kept = 0;
    double used_ru = 0;
    s->due_s = INT64_MAX;
    for (size_t i = 0; i < s->batches.count; i++) {
        batch *b = &s->batches.at[i];
        if (b->due_s <= now_s) {
            used_ru += b->served * b->ru;
            if (!conclude(s, b, now_s)) continue;
        }
        s->due_s = MIN(s->due_s, b->due_s);
        s->batches.at[kept++] = *b;
    }
    s->batches.count = kept;
    s->used_share = MAX(s->used_share, used_ru / s->own.limit_ru_per_s);
}

void stations_serve(admission *a, station *const *stations, size_t count, int64_t now_s) {
    for (size_t i = 0; i < count; i++) claim_due(a, stations[i], now_s);
    admit(a);
    for (size_t i = 0; i < count; i++) conclude_due(stations[i], now_s);
}

bool station_restart_counts(station *s, int64_t now_s) {
    g_autofree cell *old = g_memdup2(s->cells.at, s->cells.count * sizeof *old);
    s->cells.count = 0;
    s->used_share = 0;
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
