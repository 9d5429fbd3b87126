/* A piece of a trace's text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Not ended by NUL. `text` is NULL where the row has no such column. */
typedef struct {
    const char *text;
    size_t length;
} cell;

static inline bool cell_is(cell c, const char *word) {
    return c.length == strlen(word) &&
           (!c.length || g_ascii_strncasecmp(c.text, word, c.length) == 0);
}

bool cell_is_one_of(cell c, const char *const *words, size_t count);

/* Short, printable and in double quotes, for a message. */
typedef struct {
    char text[200];
} quotation;

quotation cell_quote(cell c);

/* 429 of "429 Too Many Requests". */
static inline cell cell_first_word(cell c) {
    const char *space = memchr(c.text, ' ', c.length);
    return (cell){c.text, space ? (size_t)(space - c.text) : c.length};
}
