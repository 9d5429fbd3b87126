/* A document in 100 columns. Long cells wrap, and a wide table is cut into several. */
#include "report/document/document.h"

#include "report/text.h"
#include <stdio.h>
#include <unistd.h>

enum { GAP = 2, INDENT = 2, CELL_LINES_MAX = 3, CELL_MAX = 32, HEAD_MAX = 24, HEAD_TIGHT = 10 };

typedef struct {
    GString *out;
    bool bold;
} screen;

typedef struct {
    const block *table;
    size_t *widths;
    size_t keys, first, end; /* the key columns are shown, and those from `first` to `end` */
    size_t indent;           /* of the rows in groups */
} table_layout;

static void put_line(const screen *s, const char *line, bool strong) {
    size_t length = strlen(line);
    while (length && line[length - 1] == ' ') length--;
    strong &= s->bold;
    g_string_append_printf(s->out, "%s%.*s%s\n", strong ? "\033[1m" : "", (int)length, line,
                           strong ? "\033[0m" : "");
}

static void put_gap(const screen *s) {
    if (s->out->len && !g_str_has_suffix(s->out->str, "\n\n")) g_string_append_c(s->out, '\n');
}

static void put_wrapped(const screen *s, const char *lead, const char *text, bool strong) {
    g_autofree char *visible = text_visible(text);
    g_auto(GStrv) lines = text_wrap(visible, TERMINAL_COLUMNS - strlen(lead));
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *line =
            g_strdup_printf("%*s%s", (int)strlen(lead), i ? "" : lead, lines[i]);
        put_line(s, line, strong);
    }
}

static size_t indent_of(const table_layout *t, size_t row, size_t column) {
    return row > 0 && column == 0 ? t->indent : 0;
}

/* Sets the widths, and returns their sum with the gaps. */
static size_t measure(table_layout *t, size_t head_max, size_t cell_max) {
    size_t total = 0;
    for (size_t column = 0; column < table_columns(t->table); column++) {
        size_t width = 2 + t->indent;
        for (size_t row = 0; row < t->table->rows->len; row++) {
            if (table_starts_group(t->table, row)) continue;
            g_autofree char *text = text_visible(table_text(t->table, row, column));
            size_t wanted = text_columns(text) + indent_of(t, row, column);
            width = MAX(width, MIN(wanted, row ? cell_max : head_max));
        }
        t->widths[column] = width;
        total += width + (column ? GAP : 0);
    }
    return total;
}

static size_t next_column(const table_layout *t, size_t column) {
    return column + 1 == t->keys ? t->first : column + 1;
}

static void put_row(const screen *s, const table_layout *t, size_t row) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    size_t height = 1;
    for (size_t column = 0; column < t->end; column = next_column(t, column)) {
        size_t width = t->widths[column] - indent_of(t, row, column);
        g_autofree char *text = text_fit(table_text(t->table, row, column), CELL_LINES_MAX * width);
        char **lines = text_wrap(text, width);
        height = MAX(height, g_strv_length(lines));
        g_ptr_array_add(cells, lines);
    }
    for (size_t y = 0; y < height; y++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t column = 0, i = 0; column < t->end; column = next_column(t, column), i++) {
            char **lines = cells->pdata[i];
            size_t count = g_strv_length(lines), top = row ? 0 : height - count;
            const char *text = y >= top && y - top < count ? lines[y - top] : "";
            int spare = (int)(t->widths[column] - text_columns(text));
            int before = table_column_kind(t->table, column) == COLUMN_FIGURE
                             ? spare
                             : (int)indent_of(t, row, column);
            g_string_append_printf(line, "%*s%s%*s", before, "", text, spare - before + GAP, "");
        }
        put_line(s, line->str, row == 0);
    }
}

/* Takes as many columns after `first` as fit, up to `most`. Returns the width. */
static size_t take_columns(table_layout *t, size_t most) {
    size_t width = 0;
    for (size_t column = 0; column < t->keys; column++) width += t->widths[column] + GAP;
    for (t->end = t->first; t->end < MIN(table_columns(t->table), t->first + most); t->end++) {
        if (t->end > t->first && width + t->widths[t->end] > TERMINAL_COLUMNS) break;
        width += t->widths[t->end] + GAP;
    }
    return width - GAP;
}

static void put_table(const screen *s, const block *table) {
    size_t columns = table_columns(table), parts = 0;
    table_layout t = {table, g_new0(size_t, columns), .keys = strspn(table->text, "k")};
    if (table->rows->len > 1 && table_starts_group(table, 1)) t.indent = INDENT;
    if (measure(&t, HEAD_MAX, CELL_MAX) > TERMINAL_COLUMNS &&
        measure(&t, HEAD_TIGHT, CELL_MAX) > TERMINAL_COLUMNS &&
        measure(&t, HEAD_TIGHT, HEAD_MAX) > TERMINAL_COLUMNS) {
        measure(&t, HEAD_MAX, t.keys > 1 ? HEAD_MAX : CELL_MAX);
    }
    for (t.first = t.keys; t.first < columns; t.first = t.end, parts++) take_columns(&t, columns);
    for (t.first = t.keys; t.first < columns; t.first = t.end) {
        /* Even parts, so that no column is left standing alone. */
        g_autofree char *rule =
            g_strnfill(take_columns(&t, (columns - t.keys - 1) / parts + 1), '-');
        put_gap(s);
        put_row(s, &t, 0);
        put_line(s, rule, false);
        for (size_t row = 1; row < table->rows->len; row++) {
            table_starts_group(table, row) ? put_wrapped(s, "", table_text(table, row, 0), true)
                                           : put_row(s, &t, row);
        }
    }
    g_free(t.widths);
}

char *document_terminal(const document *d, bool bold) {
    screen s = {g_string_new(NULL), bold};
    block_kind before = BLOCK_TITLE;
    for (size_t i = 0; i < d->len; i++) {
        const block *b = d->pdata[i];
        bool listed = b->kind == BLOCK_ITEM || b->kind == BLOCK_DETAIL;
        bool follows =
            b->kind == BLOCK_ASIDE || (listed && before != BLOCK_TABLE) || before == BLOCK_HEADING;
        if (b->kind == BLOCK_PICTURE || b->kind == BLOCK_FILE) continue;
        if (!follows) put_gap(&s);
        if (b->kind == BLOCK_TABLE) {
            put_table(&s, b);
        } else {
            const char *lead = b->kind == BLOCK_ITEM ? "  - " : listed ? "      " : "";
            put_wrapped(&s, lead, b->text, b->kind <= BLOCK_SUBHEADING);
        }
        before = b->kind;
    }
    return g_string_free(s.out, false);
}

void document_print(const document *d) {
    bool bold =
        isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR") && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    g_autofree char *text = document_terminal(d, bold);
    fputs(text, stdout);
}
