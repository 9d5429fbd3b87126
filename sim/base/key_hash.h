/* Cosmos DB's effective partition key (hash V2). */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Positions lie below this. */
#define POSITION_END (UINT64_C(1) << 62)

/* Stands for a position where each request has a key of its own, or one too small to matter. */
#define NO_KEY UINT64_MAX

/* The 126-bit hash: `high` holds its top 62 bits. */
typedef struct {
    uint64_t high, low;
} key_hash;

key_hash key_hash_text(const char *text, size_t length);

/* Where a key lies in the hash range. It also serves as the key's identity. */
static inline uint64_t key_position(const char *text, size_t length) {
    return key_hash_text(text, length).high;
}
