/* A typed growing array whose append is inline, for loops where GArray's call per item shows. */
#pragma once

#include <glib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, room;                                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

void *vector_grow(void *items, size_t *room, size_t needed, size_t item_size);

#define vector_reserve(v, needed)                                                                  \
    ((needed) > (v).room                                                                           \
         ? (void)((v).at = vector_grow((v).at, &(v).room, (needed), sizeof *(v).at))               \
         : (void)0)

/* The new last item, uninitialized. Earlier pointers into the vector become invalid. */
#define vector_push(v) (vector_reserve(v, (v).count + 1), &(v).at[(v).count++])

#define vector_free(v) g_free((v).at)

/* qsort, which may not be given the null pointer of an empty vector. */
#define vector_sort(v, compare)                                                                    \
    ((v).count > 1 ? qsort((v).at, (v).count, sizeof *(v).at, compare) : (void)0)

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
