#include "report/text.h"

/* These move the cursor, reorder the text around them, or are not allowed in XML. */
static bool is_hidden(gunichar c) {
    return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) ||
           c == 0xFFFE || c == 0xFFFF;
}

static bool is_line_space(gunichar c) {
    return c == '\n' || c == '\r' || c == '\t';
}

static void append_visible(GString *out, gunichar c) {
    if (is_line_space(c)) {
        g_string_append(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
    } else if (is_hidden(c)) {
        g_string_append_printf(out, "\\u%04x", c);
    } else {
        g_string_append_unichar(out, c);
    }
}

static void append_each(GString *out, const char *text, void (*append)(GString *, gunichar)) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) append(out, g_utf8_get_char(at));
}

char *text_visible(const char *text) {
    GString *out = g_string_new(NULL);
    append_each(out, text, append_visible);
    return g_string_free(out, false);
}

size_t text_char_columns(gunichar c) {
    return c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

size_t text_columns(const char *visible) {
    size_t columns = 0;
    for (const char *at = visible; *at; at = g_utf8_next_char(at)) {
        columns += text_char_columns(g_utf8_get_char(at));
    }
    return columns;
}

/* The end of the longest start of `text` that fits. */
static const char *skip_columns(const char *text, size_t columns) {
    for (; *text; text = g_utf8_next_char(text)) {
        size_t width = text_char_columns(g_utf8_get_char(text));
        if (width > columns) break;
        columns -= width;
    }
    return text;
}

char *text_fit(const char *text, size_t columns) {
    g_autofree char *visible = text_visible(text);
    size_t whole = text_columns(visible);
    if (whole <= columns) return g_steal_pointer(&visible);
    size_t tail = columns / 2, head = columns - tail - (columns > 0);
    const char *rest = skip_columns(visible, whole - tail);
    if (text_columns(rest) > tail) rest = g_utf8_next_char(rest);
    return g_strdup_printf("%.*s…%s", (int)(skip_columns(visible, head) - visible), visible, rest);
}

static const char *line_end(const char *text, size_t columns) {
    const char *limit = skip_columns(text, MAX(columns, 2));
    if (!*limit) return limit;
    for (const char *at = limit; at > text; at--) {
        if (*at == ' ') return at;
    }
    for (const char *at = limit; at > text + 1; at--) {
        if (strchr("-_/.", at[-1])) return at;
    }
    return limit;
}

char **text_wrap(const char *visible, size_t columns) {
    GPtrArray *lines = g_ptr_array_new();
    do {
        const char *end = line_end(visible, columns);
        g_ptr_array_add(lines, g_strndup(visible, (size_t)(end - visible)));
        visible = end + (*end == ' ');
    } while (*visible);
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, false);
}

/* GLib's own escaping writes references to control characters, which XML 1.0 forbids. */
static void append_markup(GString *out, gunichar c) {
    if (is_line_space(c) || (c < 0x80 && strchr("<>&\"'", (int)c))) {
        g_string_append_printf(out, "&#%u;", c);
    } else {
        append_visible(out, c);
    }
}

void text_append_markup(GString *out, const char *text) {
    append_each(out, text, append_markup);
}

static void append_markdown(GString *out, gunichar c) {
    if (c == '\n') {
        g_string_append(out, "<br>");
        return;
    }
    if (c < 0x80 && strchr("\\`*_[]<>|~&#$!@", (int)c)) g_string_append_c(out, '\\');
    append_visible(out, c);
}

void text_append_markdown(GString *out, const char *text) {
    append_each(out, text, append_markdown);
}

void text_append_shell_word(GString *out, const char *word) {
    bool plain = *word;
    for (const char *c = word; *c; c++) plain &= g_ascii_isalnum(*c) || strchr("-_=./,:+%@", *c);
    g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(out, "%s%s", out->len ? " " : "", quoted);
}
