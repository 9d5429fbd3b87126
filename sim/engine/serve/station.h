/* A station is one partition at work: its budgets, its waiting retries and its counts. Exact runs
 * one for each partition that could overflow; flow runs a few as samples. */
#pragma once

#include "base/index.h"
#include "base/key_hash.h"
#include "engine/serve/admit.h"
#include "metrics/figures.h"

/* Who sends an attempt: the rules that it falls under, and how it retries. */
typedef struct {
    size_t id; /* tells it from the other clients of a station */
    size_t tenant;
    const ts_class *rules;
    int retries;
    int64_t timeout_s;
    wait_histogram *waits; /* or NULL */

    /* With a backoff, retry n also waits backoff_s x 2^(n - 1), at most backoff_max_s, less a
     * random part of up to the share `jitter`. */
    double backoff_s, backoff_max_s, jitter;
    /* A throttled request gives up with this chance, for want of a retry budget. NULL for never. */
    const double *give_up_chance;
} client;

/* One client's traffic on one key, or on NO_KEY. */
typedef struct {
    const client *client;
    uint64_t key;
    treatment treatment, slipped;
    tally counts;
} cell;

typedef struct {
    size_t cell;
    double ru, count, served;
    int tries; /* made so far */
    int64_t first_s, due_s;
} batch;

/* Accounts and fairness groups, by what names them. */
typedef struct {
    double limit_ru_per_s; /* of the partition, or of the container */
    int64_t since_s;
    key_index index;
    VECTOR(struct ledger_entry *) entries;
} ledger;

typedef struct {
    uint32_t partition;
    ledger own, *container;
    VECTOR(cell) cells;
    key_index cell_index;
    VECTOR(batch) batches, scattered;
    int64_t due_s;     /* of its earliest batch, or INT64_MAX */
    double used_share; /* the most of its limit that it used in one second */
    double weight;     /* how many partitions it stands for in wait histograms */

    /* The same as `used_share` over a SCALE_INTERVAL_S, and the interval at hand. */
    double scaled_share, interval_ru;
    int64_t interval;
} station;

station *station_new(uint32_t partition, double limit_ru_per_s, int64_t born_s, ledger *container);
void station_free(station *s);

/* The same debts and waiting retries, with no counts. */
station *station_copy(const station *s);

/* The index of the cell, which is made if need be. */
size_t station_cell(station *s, const client *c, uint64_t key);

/* Notes the RU that it served in a second. */
void station_use(station *s, double ru, int64_t now_s);

/* Adds first attempts to a second. */
void station_offer(station *s, size_t cell_index, double ru, double count, int64_t now_s);

/* Serves what is due in that second. Stations that share a container's budget go in one call. */
void stations_serve(admission *a, station *const *stations, size_t count, int64_t now_s);

/* Zeroes the counts, and drops what nothing waits on. False if it is as good as new. */
bool station_restart_counts(station *s, int64_t now_s);

/* Hands a parent's debt and retries to its two children, of which the second starts at position
 * `middle`. `lower_share` is the chance that a client's attempt on NO_KEY belongs to the first. */
typedef struct {
    station *children[2];
    uint64_t middle;
    double (*lower_share)(void *context, const client *c);
    void *context;
} division;

void station_divide(station *parent, const division *d, int64_t now_s, rng *draws);

/* ---- In ledger.c */

void ledger_set_limit(ledger *l, double limit_ru_per_s, int64_t now_s);
void ledger_copy(ledger *to, const ledger *from);
void ledger_clear(ledger *l);
bool ledger_owes(const ledger *l, int64_t now_s);

/* Finds or makes what a client's attempts on a key are charged to and ranked in. */
treatment ledger_treatment(station *s, const client *c, uint64_t key, int priority);

/* Drops what has nothing to remember. Every treatment that points into it becomes invalid. */
void ledger_forget(ledger *l, int64_t now_s);

/* A key's debt follows the key, and the others are halved. */
void ledger_divide(ledger *parent, const division *d, int64_t now_s);
