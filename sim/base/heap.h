/* A priority queue: least key first, and among equal keys the first inserted. */
#pragma once

#include "base/vector.h"
#include <math.h>
#include <stdint.h>

/* The last three fields are the caller's. */
typedef struct {
    double key;
    uint64_t order;
    uint32_t kind, owner;
    size_t item;
} heap_entry;

typedef struct {
    VECTOR(heap_entry) entries;
    uint64_t inserted;
} heap;

void heap_push(heap *h, heap_entry entry);
heap_entry heap_pop(heap *h);

static inline double heap_least(const heap *h) {
    return h->entries.count ? h->entries.at[0].key : INFINITY;
}
