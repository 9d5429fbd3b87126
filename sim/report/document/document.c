#include "report/document/document.h"

static void block_free(void *item) {
    block *b = item;
    g_free(b->text);
    g_free(b->body);
    g_ptr_array_unref(b->rows);
    g_free(b);
}

document *document_new(void) {
    return g_ptr_array_new_with_free_func(block_free);
}

block *document_add(document *d, block_kind kind, const char *format, ...) {
    block *b = g_new(block, 1);
    va_list arguments;
    va_start(arguments, format);
    *b = (block){kind, g_strdup_vprintf(format, arguments),
                 .rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    va_end(arguments);
    g_ptr_array_add(d, b);
    return b;
}

void table_row(block *table, const char *text) {
    g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free));
    table_cell(table, text);
}

void table_cell(block *table, const char *text) {
    g_ptr_array_add(table->rows->pdata[table->rows->len - 1], g_strdup(text ? text : "-"));
}

char table_column_kind(const block *table, size_t column) {
    return table->text[MIN(column, strlen(table->text) - 1)];
}

static const GPtrArray *cells(const block *table, size_t row) {
    return table->rows->pdata[row];
}

size_t table_columns(const block *table) {
    return cells(table, 0)->len;
}

const char *table_text(const block *table, size_t row, size_t column) {
    return column < cells(table, row)->len ? cells(table, row)->pdata[column] : "";
}

bool table_starts_group(const block *table, size_t row) {
    return row > 0 && cells(table, row)->len == 1;
}
