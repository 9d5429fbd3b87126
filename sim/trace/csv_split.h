/* Splits delimited text into rows of cells, without the spaces around them. */
#pragma once

#include "base/vector.h"
#include "trace/cell.h"
#include "trace/source.h"

enum { CELLS_MAX = 200000 };

/* Starts as {0}, with its delimiter. */
typedef struct {
    char delimiter;
    VECTOR(cell) cells;
    size_t lines; /* that the row took */
    VECTOR(char) unquoted;
    bool row_ended;
} csv_splitter;

typedef enum { CSV_ROW, CSV_BAD_ROW, CSV_NEEDS_MORE } csv_outcome;

/* Splits the row at `*at`, which lies in the window of `text`, and moves past it. A bad row is one
 * with a stray quote, a NUL or too many cells, and is taken to be one line long. */
csv_outcome csv_split(csv_splitter *splitter, const source *text, const char **at);
void csv_splitter_clear(csv_splitter *splitter);
