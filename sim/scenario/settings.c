/* Objects, lists and maps of settings. Single values are in settings_value.c. */
#include "scenario/settings.h"

#include "base/nearest.h"
#include <math.h>

void settings_set_error(settings_reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(reader->error, EXIT_BAD_INPUT, "%s: %s%s%s", reader->origin, reader->path->str,
              reader->path->len ? ": " : "", cause);
}

size_t settings_enter(settings_reader *reader, const char *name) {
    size_t length = reader->path->len;
    if (length) g_string_append_c(reader->path, '.');
    g_string_append(reader->path, name);
    return length;
}

void *settings_allocate(settings_reader *reader, size_t count, size_t size) {
    g_ptr_array_add(reader->owned, g_malloc0_n(MAX(count, 1), MAX(size, 1)));
    return reader->owned->pdata[reader->owned->len - 1];
}

const char *settings_keep_text(settings_reader *reader, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(settings_allocate(reader, size, 1), text, size);
}

static bool is_word(const cJSON *value, const char *word) {
    return cJSON_IsRaw(value) && g_str_equal(value->valuestring, word);
}

static bool is_object(settings_reader *reader, const cJSON *value) {
    return cJSON_IsObject(value) || settings_fail(reader, "must be an object, in { }");
}

static cJSON *read_group(settings_reader *reader, const ts_setting *row, const cJSON *value,
                         void *field) {
    g_autoptr(cJSON) resolved = cJSON_CreateObject();
    if (!settings_read(reader, value, &(settings_part){row->rows, field}, 1, resolved)) return NULL;
    return g_steal_pointer(&resolved);
}

static cJSON *read_optional(settings_reader *reader, const ts_setting *row, const cJSON *value,
                            void *field) {
    if (cJSON_IsFalse(value) || is_word(value, "false")) return cJSON_CreateFalse();
    *(bool *)field = true;
    if (cJSON_IsTrue(value) || is_word(value, "true")) return read_group(reader, row, NULL, field);
    if (cJSON_IsObject(value)) return read_group(reader, row, value, field);
    settings_set_error(reader, "must be true, false or an object, in { }");
    return NULL;
}

static cJSON *read_collection(settings_reader *reader, const ts_setting *row, const cJSON *value,
                              ts_list *list) {
    bool named = row->type == TS_MAP;
    if (named ? !is_object(reader, value)
              : !(cJSON_IsArray(value) || settings_fail(reader, "must be a list, in [ ]"))) {
        return NULL;
    }
    g_autoptr(cJSON) resolved = named ? cJSON_CreateObject() : cJSON_CreateArray();
    size_t count = (size_t)cJSON_GetArraySize(value);
    if (row->max > 0 && (double)count > row->max) {
        settings_set_error(reader, "has %zu entries; the limit is %.0f", count, row->max);
        return NULL;
    }
    list->items = settings_allocate(reader, count, row->item_size);
    for (const cJSON *child = value->child; child; child = child->next) {
        char index[24];
        g_snprintf(index, sizeof index, "%zu", list->count);
        size_t outer = settings_enter(reader, named ? child->string : index);
        void *item = (char *)list->items + list->count++ * row->item_size;
        if (named) *(const char **)item = settings_keep_text(reader, child->string);
        if (named && !*child->string && !settings_fail(reader, "a name is empty")) return NULL;
        cJSON *entry = read_group(reader, row, child, item);
        if (!entry) return NULL;
        named ? cJSON_AddItemToObject(resolved, child->string, entry)
              : cJSON_AddItemToArray(resolved, entry);
        g_string_truncate(reader->path, outer);
    }
    return g_steal_pointer(&resolved);
}

static cJSON *read_any(settings_reader *reader, const ts_setting *row, const cJSON *value,
                       void *field) {
    switch (row->type) {
    case TS_GROUP:
        return read_group(reader, row, value, field);
    case TS_OPTIONAL:
        return read_optional(reader, row, value, field);
    case TS_LIST:
    case TS_MAP:
        return read_collection(reader, row, value, field);
    case TS_OWN_READER:
        *(const cJSON **)field = value;
        return is_object(reader, value) ? cJSON_CreateObject() : NULL;
    default:
        return settings_read_value(reader, row, value, field);
    }
}

static bool read_row(settings_reader *reader, const ts_setting *row, const cJSON *value,
                     void *field, cJSON *resolved) {
    if (cJSON_IsNull(value) || is_word(value, "null")) value = NULL;
    g_autoptr(cJSON) preset = NULL;
    if (!value && (row->preset || row->type == TS_GROUP)) {
        value = preset = json_parse(row->preset ? row->preset : "{}", row->name, reader->error);
        if (!preset) return false;
    }
    if (!value) {
        if (row->type >= TS_INTEGER && row->type <= TS_SIZE) *(double *)field = NAN;
        if (row->type == TS_CHOICE) *(int *)field = -1;
        return !row->required || settings_fail(reader, "is missing (%s)", row->help);
    }
    cJSON *read = read_any(reader, row, value, field);
    return read && cJSON_AddItemToObject(resolved, row->name, read);
}

static bool is_known(const char *name, const settings_part *parts, size_t part_count,
                     nearest *best) {
    for (size_t i = 0; i < part_count; i++) {
        for (const ts_setting *row = parts[i].rows; row && row->name; row++) {
            if (g_str_equal(row->name, name)) return true;
            if (best) nearest_offer(best, row->name);
        }
    }
    return false;
}

bool settings_read(settings_reader *reader, const cJSON *object, const settings_part *parts,
                   size_t part_count, cJSON *resolved) {
    if (object && !is_object(reader, object)) return false;
    const cJSON *member;
    cJSON_ArrayForEach (member, object) {
        if (is_known(member->string, parts, part_count, NULL)) continue;
        nearest best = {.word = member->string};
        is_known(member->string, parts, part_count, &best);
        settings_enter(reader, member->string);
        return settings_fail(reader, "unknown setting; the nearest is \"%s\"", best.name);
    }
    for (size_t i = 0; i < part_count; i++) {
        for (const ts_setting *row = parts[i].rows; row && row->name; row++) {
            size_t outer = settings_enter(reader, row->name);
            void *field = (char *)parts[i].target + row->offset;
            if (!read_row(reader, row, json_get(object, row->name), field, resolved)) return false;
            g_string_truncate(reader->path, outer);
        }
    }
    return true;
}
