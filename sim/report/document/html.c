/* A document as one HTML page that runs nothing and fetches nothing. */
#include "report/document/document.h"

#include "report/text.h"

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body{font:16px/1.5 system-ui,sans-serif;color:#1b1f24;background:#fff;max-width:66rem;"
    "margin:2rem auto;padding:0 1.25rem;overflow-wrap:break-word}\n"
    "h1,h2,h3,p,th,td{white-space:pre-wrap}\n"
    "h1{font-size:2rem;line-height:1.2;margin:0 0 .25rem}\n"
    "h2{font-size:1.35rem;margin:2.5rem 0 .75rem;padding-bottom:.25rem;"
    "border-bottom:1px solid #d0d7de}\n"
    "h3{font-size:1.05rem;margin:1.5rem 0 .5rem}\n"
    "nav{margin:1.25rem 0;display:flex;flex-wrap:wrap;gap:.25rem 1.25rem}a{color:#0062a3}\n"
    ".verdict{font-size:1.2rem;background:#eef5fb;border-left:5px solid #0072b2;"
    "padding:.9rem 1.1rem;margin:1.25rem 0}\n"
    ".aside{color:#57606a;font-size:.9rem;margin:.4rem 0}\n"
    ".item{display:list-item;margin:.5rem 0 .1rem 1.4rem}\n"
    ".detail{margin:.2rem 0 .2rem 1.4rem;padding-left:.8rem;border-left:3px solid #d0d7de;"
    "color:#39414a;font-size:.95rem}\n"
    ".table{overflow-x:auto;margin:.75rem 0 1.5rem}\n"
    "table{border-collapse:collapse;width:100%;font-size:.92rem;"
    "font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.25rem .7rem;text-align:left;vertical-align:top;max-width:36rem;"
    "border-bottom:1px solid #e6e9ed}\n"
    "thead th{border-bottom:2px solid #1b1f24;vertical-align:bottom}\n"
    "tbody th{background:#f4f6f8}.f{text-align:right}td.f{white-space:pre}\n"
    "img{display:block;width:100%;margin:1.5rem 0;border:1px solid #e6e9ed}\n"
    "pre{background:#f4f6f8;padding:.8rem;white-space:pre-wrap;font-size:.85rem}\n"
    "summary{cursor:pointer}\n"
    "@page{margin:15mm}\n"
    "@media print{html{font-size:12px}body{font-size:1rem;margin:0;max-width:none}"
    "nav,details{display:none}.table{overflow:visible}th,td{padding:.15rem .4rem}"
    "img,tr,p{break-inside:avoid}h2,h3,tr:has(th),.item:has(+.detail){break-after:avoid}"
    "*{print-color-adjust:exact;-webkit-print-color-adjust:exact}}\n"
    "</style>\n";

static void put_element(GString *out, const char *tag, const char *attributes, const char *text) {
    g_string_append_printf(out, "<%s%s>", tag, attributes);
    text_append_markup(out, text);
    g_string_append_printf(out, "</%s>", tag);
}

static void put_table(GString *out, const block *table) {
    g_autofree char *span = g_strdup_printf(" colspan=\"%zu\"", table_columns(table));
    g_string_append(out, "<div class=\"table\"><table><thead>");
    for (size_t row = 0; row < table->rows->len; row++) {
        bool group = table_starts_group(table, row);
        g_string_append(out, "<tr>");
        for (size_t column = 0; column < (group ? 1 : table_columns(table)); column++) {
            bool figure = table_column_kind(table, column) == COLUMN_FIGURE;
            const char *kind = figure ? " class=\"f\"" : "";
            put_element(out, row && !group ? "td" : "th", group ? span : kind,
                        table_text(table, row, column));
        }
        g_string_append(out, row ? "</tr>\n" : "</tr></thead><tbody>\n");
    }
    g_string_append(out, "</tbody></table></div>");
}

/* In an <img>, an SVG can run no script, and its ids cannot clash with another's. */
static void put_picture(GString *out, const block *picture) {
    g_autofree char *data = g_base64_encode((const guchar *)picture->body, strlen(picture->body));
    g_string_append(out, "<img alt=\"");
    text_append_markup(out, picture->text);
    g_string_append_printf(out, "\" src=\"data:image/svg+xml;base64,%s\">", data);
}

static void put_file(GString *out, const block *file) {
    g_autofree char *body = g_markup_escape_text(file->body, -1);
    g_string_append(out, "<details>");
    put_element(out, "summary", "", file->text);
    g_string_append_printf(out, "<pre>%s</pre></details>", body);
}

static void put_heading(GString *out, const document *d, size_t index, bool first) {
    if (first) g_string_append(out, "<nav>");
    for (size_t i = index; first && i < d->len; i++) {
        const block *b = d->pdata[i];
        if (b->kind != BLOCK_HEADING) continue;
        g_autofree char *link = g_strdup_printf(" href=\"#part%zu\"", i);
        put_element(out, "a", link, b->text);
    }
    if (first) g_string_append(out, "</nav>\n");
    g_autofree char *id = g_strdup_printf(" id=\"part%zu\"", index);
    put_element(out, "h2", id, ((const block *)d->pdata[index])->text);
}

char *document_html(const document *d) {
    static const struct {
        const char *tag, *attributes;
    } ELEMENTS[] = {[BLOCK_TITLE] = {"h1", ""},
                    [BLOCK_SUBHEADING] = {"h3", ""},
                    [BLOCK_VERDICT] = {"p", " class=\"verdict\""},
                    [BLOCK_TEXT] = {"p", ""},
                    [BLOCK_ASIDE] = {"p", " class=\"aside\""},
                    [BLOCK_ITEM] = {"p", " class=\"item\""},
                    [BLOCK_DETAIL] = {"p", " class=\"detail\""},
                    [BLOCK_CODE] = {"pre", ""}};
    GString *out = g_string_new(HEAD);
    put_element(out, "title", "", d->len ? ((const block *)d->pdata[0])->text : "");
    g_string_append(out, "\n</head>\n<body>\n");
    size_t headings = 0;
    for (size_t i = 0; i < d->len; i++) {
        const block *b = d->pdata[i];
        if (b->kind == BLOCK_TABLE) {
            put_table(out, b);
        } else if (b->kind == BLOCK_PICTURE) {
            put_picture(out, b);
        } else if (b->kind == BLOCK_FILE) {
            put_file(out, b);
        } else if (b->kind == BLOCK_HEADING) {
            put_heading(out, d, i, headings++ == 0);
        } else {
            put_element(out, ELEMENTS[b->kind].tag, ELEMENTS[b->kind].attributes, b->text);
        }
        g_string_append_c(out, '\n');
    }
    g_string_append(out, "</body>\n</html>\n");
    return g_string_free(out, false);
}
