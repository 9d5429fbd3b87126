#include "base/index.h"

void index_grow(key_index *index) {
    key_index old = *index;
    index->room = MAX(8, 2 * old.room);
    index->slots = g_new0(struct index_slot, index->room);
    for (size_t i = 0; i < old.room; i++) {
        if (old.slots[i].number) *index_slot(index, old.slots[i].key) = old.slots[i];
    }
    g_free(old.slots);
}

void index_clear(key_index *index) {
    /* A table left large by one busy moment would make every later clearing slow. */
    if (index->room > 64 && index->room > 32 * index->count) index_free(index);
    if (index->count) memset(index->slots, 0, index->room * sizeof *index->slots);
    index->count = 0;
}

void index_free(key_index *index) {
    g_free(index->slots);
    *index = (key_index){0};
}
