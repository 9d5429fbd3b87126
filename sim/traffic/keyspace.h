/* Zipf weights of a keyspace, and where its heaviest keys lie in the hash range. */
#pragma once

#include "base/key_hash.h"
#include "scenario/tenant_spec.h"

enum { PLACED_KEYS_MAX = 1 << 24 };

/* The sum of r^-exponent over the ranks above `after`, up to `last`, in constant time. */
double zipf_sum(double exponent, double after, double last);

/* Where the keys of rank 1 to `count` lie, each the text `stem` and its rank. For g_free. */
uint64_t *keyspace_positions(const char *stem, size_t count);

/* The keys of rank 1 to `count`, hashed. */
typedef struct placed_keys placed_keys;

/* The sum of r^-zipf over the placed keys whose position is in [low, high). */
double placed_weight(const placed_keys *keys, uint64_t low, uint64_t high);

/* Hashing millions of keys is slow, so models share the work. Safe on any thread. */
typedef struct key_cache key_cache;
key_cache *key_cache_new(void);
void key_cache_free(key_cache *cache);

/* Key r is the text `stem` followed by r. Those up to `after_rank` weigh nothing. */
const placed_keys *key_cache_get(key_cache *cache, const char *stem, double zipf, double after_rank,
                                 size_t count);
