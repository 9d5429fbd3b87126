#include "base/heap.h"

#include <stdbool.h>

static bool before(const heap_entry *a, const heap_entry *b) {
    return a->key < b->key || (a->key == b->key && a->order < b->order);
}

void heap_push(heap *h, heap_entry entry) {
    entry.order = h->inserted++;
    size_t i = h->entries.count;
    *vector_push(h->entries) = entry;
    heap_entry *at = h->entries.at;
    for (; i > 0 && before(&entry, &at[(i - 1) / 2]); i = (i - 1) / 2) at[i] = at[(i - 1) / 2];
    at[i] = entry;
}

heap_entry heap_pop(heap *h) {
    g_assert(h->entries.count > 0);
    heap_entry *at = h->entries.at, least = at[0], last = at[--h->entries.count];
    size_t i = 0;
    for (size_t child; (child = 2 * i + 1) < h->entries.count; i = child) {
        child += child + 1 < h->entries.count && before(&at[child + 1], &at[child]);
        if (!before(&at[child], &last)) break;
        at[i] = at[child];
    }
    at[i] = last;
    return least;
}
