#include "trace/cell.h"

enum { QUOTED_BYTES_MAX = 60 };

bool cell_is_one_of(cell c, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (cell_is(c, words[i])) return true;
    }
    return false;
}

quotation cell_quote(cell c) {
    g_autofree char *valid =
        g_utf8_make_valid(c.text ? c.text : "", (gssize)MIN(c.length, QUOTED_BYTES_MAX));
    for (char *at = valid, *next; *at; at = next) {
        next = g_utf8_next_char(at);
        if (g_unichar_iscntrl(g_utf8_get_char(at))) memset(at, '?', (size_t)(next - at));
    }
    quotation out;
    g_snprintf(out.text, sizeof out.text, "\"%s%s\"", valid,
               c.length > QUOTED_BYTES_MAX ? "..." : "");
    return out;
}
