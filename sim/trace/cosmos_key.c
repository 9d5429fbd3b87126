#include "trace/cosmos_key.h"

#include "base/json.h"

static bool holds_any(cell c, const char *characters) {
    for (; *characters; characters++) {
        if (memchr(c.text, *characters, c.length)) return true;
    }
    return false;
}

cell cosmos_key(cell logged, GString *room) {
    if (logged.length < 2 || logged.text[logged.length - 1] != ']') return logged;
    cell inner = {logged.text + 1, logged.length - 2};
    if (!holds_any(inner, "\",")) return inner;
    if (inner.length > 2 && inner.text[0] == '"' && inner.text[inner.length - 1] == '"') {
        cell text = {inner.text + 1, inner.length - 2};
        if (!holds_any(text, "\"\\")) return text;
    }
    g_string_append_len(g_string_truncate(room, 0), logged.text, (gssize)logged.length);
    g_autoptr(cJSON) levels = json_parse(room->str, "key", NULL);
    const char *only = cJSON_GetArraySize(levels) == 1 ? levels->child->valuestring : NULL;
    if (!only || !*only) return logged;
    g_string_assign(room, only);
    return (cell){room->str, room->len};
}
