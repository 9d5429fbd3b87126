#include "base/vector.h"

void *vector_grow(void *items, size_t *room, size_t needed, size_t item_size) {
    *room = MAX(needed, *room + *room / 2 + 2);
    return g_realloc_n(items, *room, item_size);
}
