/* A document as GitHub's Markdown, for a pull request. */
#include "report/document/document.h"

#include "report/text.h"

static void put_table(GString *out, const block *table) {
    for (size_t row = 0; row < table->rows->len; row++) {
        for (size_t column = 0; column < table_columns(table); column++) {
            const char *mark = column == 0 && table_starts_group(table, row) ? "**" : "";
            g_string_append_printf(out, "| %s", mark);
            text_append_markdown(out, table_text(table, row, column));
            g_string_append_printf(out, "%s ", mark);
        }
        g_string_append(out, "|\n");
        for (size_t column = 0; row == 0 && column < table_columns(table); column++) {
            g_string_append(out,
                            table_column_kind(table, column) == COLUMN_FIGURE ? "|--:" : "|---");
        }
        if (row == 0) g_string_append(out, "|\n");
    }
}

char *document_markdown(const document *d) {
    static const char *const LEADS[BLOCK_FILE + 1] = {
        [BLOCK_TITLE] = "## ",  [BLOCK_HEADING] = "### ", [BLOCK_SUBHEADING] = "#### ",
        [BLOCK_VERDICT] = "> ", [BLOCK_ITEM] = "- ",      [BLOCK_DETAIL] = "  - "};
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < d->len; i++) {
        const block *b = d->pdata[i];
        if (i) g_string_append_c(out, '\n');
        if (b->kind == BLOCK_TABLE) {
            put_table(out, b);
            continue;
        }
        g_string_append(out, LEADS[b->kind] ? LEADS[b->kind] : "");
        text_append_markdown(out, b->text);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
