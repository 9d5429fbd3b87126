/* A document is a list of blocks of plain text. What it says is built once, and each of its forms
 * lays it out and escapes it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_SUBHEADING,
    BLOCK_VERDICT,
    BLOCK_TEXT,
    BLOCK_ASIDE,   /* small print */
    BLOCK_ITEM,    /* of a list */
    BLOCK_DETAIL,  /* belongs to the item above */
    BLOCK_CODE,    /* lines kept as they are */
    BLOCK_TABLE,   /* its text has a letter for each column, the last repeating: see below */
    BLOCK_PICTURE, /* its text describes it, and `body` is SVG; HTML only */
    BLOCK_FILE,    /* its text is a name, and `body` the contents, folded away; HTML only */
} block_kind;

/* A column that names the row, one of other text, and one of figures. */
enum { COLUMN_KEY = 'k', COLUMN_TEXT = 't', COLUMN_FIGURE = 'f' };

typedef struct {
    block_kind kind;
    char *text, *body;
    GPtrArray *rows; /* of lists of cells. The first is the head; one of one cell starts a group. */
} block;

typedef GPtrArray document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document, g_ptr_array_unref)

document *document_new(void);
block *document_add(document *d, block_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* table_row starts a row with its first cell, and table_cell adds to the last row. */
void table_row(block *table, const char *text);
void table_cell(block *table, const char *text);
char table_column_kind(const block *table, size_t column);
size_t table_columns(const block *table);
const char *table_text(const block *table, size_t row, size_t column);
bool table_starts_group(const block *table, size_t row);

enum { TERMINAL_COLUMNS = 100 };

/* Each returns text for g_free. */
char *document_terminal(const document *d, bool bold);
char *document_markdown(const document *d);
char *document_html(const document *d);

/* To standard output, with bold headings on a terminal. */
void document_print(const document *d);
