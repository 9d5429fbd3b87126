#include "base/nearest.h"

#include <glib.h>
#include <stdbool.h>

enum { COMPARED_MAX = 64 };

/* Edits that turn one text into the other, where a swap of neighbours is one and case is none. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, COMPARED_MAX), columns = strnlen(b, COMPARED_MAX);
    unsigned d[COMPARED_MAX + 1][COMPARED_MAX + 1];
    for (unsigned i = 0; i <= rows; i++) {
        for (unsigned j = 0; j <= columns; j++) {
            d[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            d[i][j] = MIN(MIN(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                d[i][j] = MIN(d[i][j], d[i - 2][j - 2] + 1);
            }
        }
    }
    return d[rows][columns];
}

void nearest_offer(nearest *best, const char *name) {
    size_t distance = edit_distance(best->word, name);
    if (best->name && distance >= best->distance) return;
    best->name = name;
    best->distance = distance;
}
