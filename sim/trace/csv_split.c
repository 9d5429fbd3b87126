/* libcsv reads every row that has a quoted cell. The others need no parser, and are cut up where
 * they lie at five times its speed. */
#include "trace/csv_split.h"

#include <csv.h>
#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SCAN_BYTES = 64 };
G_STATIC_ASSERT((int)SCAN_BYTES <= (int)SOURCE_PADDING);

/* A bit for each delimiter, and for each byte up to the quote, which takes in blanks and line ends.
 */
static inline uint64_t find_marks(const char *at, char delimiter) {
    uint64_t marks = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (int i = 0; i < SCAN_BYTES; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(at + i));
        __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8('"')), bytes);
        __m128i marked = _mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(delimiter)));
        marks |= (uint64_t)_mm_movemask_epi8(marked) << i;
    }
#else
    for (int i = 0; i < SCAN_BYTES; i++) {
        marks |= (uint64_t)((unsigned char)at[i] <= '"' || at[i] == delimiter) << i;
    }
#endif
    return marks;
}

static const char *find_line_end(const char *at) {
    while (*at != '\n' && *at != '\r') at++;
    return at;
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
    const char *next = after_line(text, find_line_end(*at));
    if (!next) return CSV_NEEDS_MORE;
    *at = next;
    splitter->lines = 1;
    return CSV_BAD_ROW;
}

G_GNUC_NO_INLINE static csv_outcome split_quoted(csv_splitter *splitter, const source *text,
                                                 const char **at) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    csv_set_delim(&parser, (unsigned char)splitter->delimiter);
    csv_set_space_func(&parser, is_space);
    splitter->cells.count = splitter->unquoted.count = splitter->lines = 0;
    splitter->row_ended = false;
    const char *next = *at;
    while (next && next < text->end && !splitter->row_ended && !csv_error(&parser)) {
        const char *line_end = find_line_end(next);
        /* By itself libcsv grows its buffer 128 bytes at a time, which is quadratic. */
        csv_set_blk_size(&parser, MAX(128, (size_t)(line_end - *at)));
        csv_parse(&parser, next, (size_t)(line_end + 1 - next), add_cell, end_row, splitter);
        next = after_line(text, line_end);
        splitter->lines++;
    }
    csv_free(&parser);
    if (!next) return CSV_NEEDS_MORE;
    if (!splitter->row_ended || splitter->cells.count > CELLS_MAX ||
        memchr(*at, '\0', (size_t)(next - *at))) {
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

/* Cuts at every delimiter up to the line's end, which it returns, or NULL past CELLS_MAX. The
 * window's padding ends the last line. */
static inline const char *cut_line(csv_splitter *splitter, const char *start, bool *plain) {
    char delimiter = splitter->delimiter;
    size_t count = 0;
    for (const char *chunk = start; count < CELLS_MAX; chunk += SCAN_BYTES) {
        vector_reserve(splitter->cells, count + SCAN_BYTES);
        cell *cells = splitter->cells.at;
        for (uint64_t marks = find_marks(chunk, delimiter); marks; marks &= marks - 1) {
            const char *mark = chunk + __builtin_ctzll(marks);
            cells[count] = (cell){start, (size_t)(mark - start)};
            if (*mark == delimiter) {
                count++;
                start = mark + 1;
            } else if (*mark == '\n' || *mark == '\r') {
                splitter->cells.count = count + 1;
                return mark;
            } else {
                *plain = false;
            }
        }
    }
    return NULL;
}

csv_outcome csv_split(csv_splitter *splitter, const source *text, const char **at) {
    bool plain = true;
    const char *line_end = cut_line(splitter, *at, &plain);
    if (!line_end) return skip_bad_line(splitter, text, at);
    if (!plain && memchr(*at, '\0', (size_t)(line_end - *at)))
        return skip_bad_line(splitter, text, at);
    for (size_t i = 0; !plain && i < splitter->cells.count; i++) {
        cell *c = &splitter->cells.at[i];
        *c = trim(c->text, c->text + c->length);
        if (c->length && *c->text == '"') return split_quoted(splitter, text, at);
    }
    const char *next = after_line(text, line_end);
    if (!next) return CSV_NEEDS_MORE;
    *at = next;
    splitter->lines = 1;
    return CSV_ROW;
}

void csv_splitter_clear(csv_splitter *splitter) {
    vector_free(splitter->cells);
    vector_free(splitter->unquoted);
}
