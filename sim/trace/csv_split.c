/* libcsv reads every row that has a quoted cell. The others need no parser, and are cut up where
 * they lie at five times its speed. */
#include "trace/csv_split.h"

#include <csv.h>
#include <stdint.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (unsigned char)(byte))

/* The lowest set bit marks the first zero byte. */
static inline uint64_t zero_bytes(uint64_t word) {
    return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

/* The next delimiter or line end, eight bytes at a time; the window's padding stops it. */
static inline const char *find_stop(const char *at, char delimiter) {
    for (;; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word = GUINT64_FROM_LE(word);
        uint64_t stops = zero_bytes(word ^ EACH_BYTE(delimiter)) |
                         zero_bytes(word ^ EACH_BYTE('\n')) | zero_bytes(word ^ EACH_BYTE('\r'));
        if (stops) return at + __builtin_ctzll(stops) / 8;
    }
}

/* Where the next line starts, or NULL if the window does not show that yet. */
static inline const char *after_line(const source *text, const char *line_end) {
    if (line_end + 1 >= text->end) return text->ended ? text->end : NULL;
    return line_end + 1 + (line_end[0] == '\r' && line_end[1] == '\n');
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline cell trim(const char *start, const char *end) {
    while (start < end && is_blank(*start)) start++;
    while (start < end && is_blank(end[-1])) end--;
    return (cell){start, (size_t)(end - start)};
}

static void add_cell(void *text, size_t length, void *context) {
    csv_splitter *splitter = context;
    if (splitter->cells.count > CELLS_MAX) return;
    vector_reserve(splitter->unquoted, splitter->unquoted.count + length + 1);
    if (length) memcpy(splitter->unquoted.at + splitter->unquoted.count, text, length);
    splitter->unquoted.count += length;
    *vector_push(splitter->cells) = (cell){NULL, length};
}

static void end_row(int end G_GNUC_UNUSED, void *context) {
    ((csv_splitter *)context)->row_ended = true;
}

static int is_space(unsigned char c) {
    return c == ' ';
}

static csv_outcome skip_bad_line(csv_splitter *splitter, const source *text, const char **at) {
    const char *next = after_line(text, find_stop(*at, '\n'));
    if (!next) return CSV_NEEDS_MORE;
    *at = next;
    splitter->lines = 1;
    return CSV_BAD_ROW;
}

static csv_outcome split_quoted(csv_splitter *splitter, const source *text, const char **at) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    csv_set_delim(&parser, (unsigned char)splitter->delimiter);
    csv_set_space_func(&parser, is_space);
    splitter->cells.count = splitter->unquoted.count = splitter->lines = 0;
    splitter->row_ended = false;
    const char *next = *at;
    while (next && next < text->end && !splitter->row_ended && !csv_error(&parser)) {
        const char *line_end = find_stop(next, '\n');
        csv_parse(&parser, next, (size_t)(line_end + 1 - next), add_cell, end_row, splitter);
        next = after_line(text, line_end);
        splitter->lines++;
    }
    csv_free(&parser);
    if (!next) return CSV_NEEDS_MORE;
    if (!splitter->row_ended || splitter->cells.count > CELLS_MAX) {
        bool cut_short = next >= text->end && !text->ended;
        return cut_short ? CSV_NEEDS_MORE : skip_bad_line(splitter, text, at);
    }
    const char *start = splitter->unquoted.at;
    for (size_t i = 0; i < splitter->cells.count; i++) {
        const char *end = start + splitter->cells.at[i].length;
        splitter->cells.at[i] = trim(start, end);
        start = end;
    }
    *at = next;
    return CSV_ROW;
}

csv_outcome csv_split(csv_splitter *splitter, const source *text, const char **at) {
    char delimiter = splitter->delimiter;
    const char *start = *at, *stop;
    size_t count = 0;
    do {
        stop = find_stop(start, delimiter);
        cell c = trim(start, stop);
        if (c.length && *c.text == '"') return split_quoted(splitter, text, at);
        if (count == CELLS_MAX) return skip_bad_line(splitter, text, at);
        vector_reserve(splitter->cells, count + 1);
        splitter->cells.at[count++] = c;
        start = stop + 1;
    } while (*stop == delimiter);
    const char *next = after_line(text, stop);
    if (!next) return CSV_NEEDS_MORE;
    *at = next;
    splitter->cells.count = count;
    splitter->lines = 1;
    return CSV_ROW;
}

void csv_splitter_clear(csv_splitter *splitter) {
    vector_free(splitter->cells);
    vector_free(splitter->unquoted);
}
