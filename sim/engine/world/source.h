/* A source is a set of keys as one container sees it: what share of its requests falls where.
 * Keys that could matter on their own are named. The next heaviest are placed: they add their
 * weight to the partition that holds them, but have no identity. The rest are spread evenly. */
#pragma once

#include "engine/serve/station.h"
#include "traffic/keyspace.h"

typedef struct {
    uint64_t position;
    double share, rank;
} named_key;

typedef struct {
    const keyspace_spec *keyspace; /* or NULL */
    bool one_key;
    char *text;        /* the one key or prefix, or what comes before a rank */
    char *identity;    /* the same for the same set of keys */
    uint64_t position; /* of the one key or prefix, or NO_KEY */
    double after_rank;
    uint64_t prefix_width; /* 0 unless each of its keys is the prefix of many */

    VECTOR(named_key) named, prefixes; /* by position; it has one kind or the other */
    const placed_keys *placed;
    double placed_count, share_per_weight;
    double even_share;
} key_source;

/* With a `tenant`, keys are stored as TENANT/key. */
key_source source_new(keys_spec keys, const char *tenant);
void source_clear(key_source *s);

/* The most that a container's traffic asks of a source, which decides how finely it is known. */
typedef struct {
    double ru_per_s, ru_squared_per_s;
    double asked_ru_per_s, asked_ru_squared_per_s; /* with bursts and retries */
    double dearest_ru;
    const ts_class *rules;
} source_use;

void source_use_add(source_use *use, const client *c, double rate, double burstiness, double ru);

typedef struct {
    double limit_ru_per_s, partitions;
    const key_source *sources; /* all the container's */
    size_t source_count;
    key_cache *cache;
} source_setting;

void source_place(key_source *s, const source_use *use, const source_setting *around);

/* The same for data, of which a key with more than `notable_share` is named. */
void source_place_data(key_source *s, double notable_share, key_cache *cache);

static inline uint64_t source_prefix_low(const key_source *s, const named_key *prefix) {
    return prefix->position - prefix->position % s->prefix_width;
}

/* The part of a source that lies in one range of positions. */
typedef struct {
    const named_key *named;
    size_t named_count;
    double unnamed_share;
} source_part;

source_part source_within(const key_source *s, uint64_t low, uint64_t high);

/* The text of one of its named keys, or NULL. */
char *source_key_text(const key_source *s, uint64_t position);

/* A key that asks for less than this, retries aside, is not worth a name in a report. */
#define NOTABLE_SHARE_OF_LIMIT 0.05

/* The RU in a second from which these rules treat a key differently, or INFINITY. */
double rules_key_threshold_ru(const ts_class *rules, double limit_ru_per_s);
