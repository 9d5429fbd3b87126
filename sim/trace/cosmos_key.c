#include "trace/cosmos_key.h"

cJSON *cosmos_key_levels(cell key) {
    const char *end = NULL;
    g_autoptr(cJSON) levels =
        key.length && *key.text == '[' ? json_parse_next(key.text, key.length, &end) : NULL;
    int count = cJSON_GetArraySize(levels);
    bool is_key = count >= 1 && count <= KEY_LEVELS_MAX && end == key.text + key.length;
    return is_key ? g_steal_pointer(&levels) : NULL;
}

cell cosmos_key_unwrap(cell logged, GString *room) {
    if (cell_is(logged, "[]")) return (cell){logged.text, 0};
    if (logged.length > 4 && logged.text[1] == '"' &&
        memcmp(logged.text + logged.length - 2, "\"]", 2) == 0) {
        cell text = {logged.text + 2, logged.length - 4};
        if (!memchr(text.text, '"', text.length) && !memchr(text.text, '\\', text.length))
            return text;
    }
    g_autoptr(cJSON) levels = cosmos_key_levels(logged);
    const char *only = levels && !levels->child->next ? levels->child->valuestring : NULL;
    if (!only || !*only) return logged;
    g_string_assign(room, only);
    return (cell){room->str, room->len};
}

uint64_t cosmos_key_position(cell key) {
    g_autoptr(cJSON) levels = key.length && *key.text == '[' ? cosmos_key_levels(key) : NULL;
    return levels ? key_position_of(levels) : key_position(key.text, key.length);
}

char *cosmos_key_of_tenant(const char *tenant, cell key) {
    g_autoptr(cJSON) levels = cosmos_key_levels(key);
    g_autofree char *first = !levels                      ? g_strndup(key.text, key.length)
                             : levels->child->valuestring ? g_strdup(levels->child->valuestring)
                                                          : g_strchomp(json_print(levels->child));
    g_autofree char *prefixed = g_strconcat(tenant, "/", first, NULL);
    if (!levels || !levels->child->next) return g_steal_pointer(&prefixed);
    cJSON_ReplaceItemInArray(levels, 0, cJSON_CreateString(prefixed));
    return g_strchomp(json_print(levels));
}
