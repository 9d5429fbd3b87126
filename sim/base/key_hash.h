/* Cosmos DB's effective partition key (hash V2). */
#pragma once

#include <cJSON.h>
#include <stddef.h>
#include <stdint.h>

/* Positions lie below this. */
#define POSITION_END (UINT64_C(1) << 62)

/* Stands for a position where each request has a key of its own, or one too small to matter. */
#define NO_KEY UINT64_MAX

enum { KEY_LEVELS_MAX = 3 };

/* The 126-bit hash: `high` holds its top 62 bits. */
typedef struct {
    uint64_t high, low;
} key_hash;

key_hash key_hash_text(const char *text, size_t length);

/* Of a text, a number, true, false or null. Anything else is the undefined key. */
key_hash key_hash_value(const cJSON *value);

/* Where a key lies in the hash range. It also serves as the key's identity. */
static inline uint64_t key_position(const char *text, size_t length) {
    return key_hash_text(text, length).high;
}

/* The same for a value, or for a list of the levels of a hierarchical key. Each level orders the
 * keys that share the ones before it, as in the service, but by its leading bits only. */
uint64_t key_position_of(const cJSON *key);

/* The keys that share their first `levels` fill an aligned range of this many positions. */
uint64_t key_prefix_width(size_t levels);
