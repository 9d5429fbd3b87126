/* Numbers 64-bit keys in the order first seen, so that their data can lie in a plain vector.
 * Unlike GHashTable it allocates nothing for an entry, and is inline. Start with {0}. */
#pragma once

#include "base/random.h"
#include <glib.h>

typedef struct {
    struct index_slot {
        uint64_t key;
        size_t number; /* from 1; 0 is an empty slot */
    } * slots;
    size_t count, room;
} key_index;

void index_grow(key_index *index);
void index_clear(key_index *index);
void index_free(key_index *index);

/* One key for a pair. Two of a million pairs collide once in 10^7 runs. */
static inline uint64_t index_pair(uint64_t a, uint64_t b) {
    return random_mix(a + 0x9e3779b97f4a7c15U) + b;
}

static inline struct index_slot *index_slot(const key_index *index, uint64_t key) {
    size_t mask = index->room - 1, i = (size_t)(key * 0x9e3779b97f4a7c15U >> 32) & mask;
    while (index->slots[i].number && index->slots[i].key != key) i = (i + 1) & mask;
    return &index->slots[i];
}

/* The key's number, from 0. A new key gets the count of the keys before it. */
static inline size_t index_add(key_index *index, uint64_t key) {
    if (2 * index->count >= index->room) index_grow(index);
    struct index_slot *slot = index_slot(index, key);
    if (!slot->number) *slot = (struct index_slot){key, ++index->count};
    return slot->number - 1;
}

/* The key's number, or SIZE_MAX. */
static inline size_t index_find(const key_index *index, uint64_t key) {
    return index->room ? index_slot(index, key)->number - 1 : SIZE_MAX;
}
