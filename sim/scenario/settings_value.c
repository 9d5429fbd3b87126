/* Single values of settings: numbers, times, sizes, text and curves. */
#include "scenario/settings.h"

#include "base/nearest.h"
#include "base/units.h"
#include <math.h>

static cJSON *mistyped(settings_reader *reader, const cJSON *value, const char *wanted) {
    enum { SHOWN_MAX = 60 };
    char *text = cJSON_PrintUnformatted(value);
    g_autofree char *shown = g_utf8_make_valid(text, (gssize)strnlen(text, SHOWN_MAX));
    settings_set_error(reader, "must be %s, not %s%s", wanted, shown,
                       cJSON_IsRaw(value) ? " (from the command line)" : "");
    cJSON_free(text);
    return NULL;
}

static const char *text_of(const cJSON *value) {
    return cJSON_IsString(value) || cJSON_IsRaw(value) ? value->valuestring : NULL;
}

static bool parse_amount(ts_type type, const cJSON *value, double *amount) {
    const char *text = text_of(value);
    *amount = value->valuedouble;
    if (!text) return cJSON_IsNumber(value);
    if (type == TS_TIME) return units_parse_time(text, amount);
    if (type == TS_SIZE) return units_parse_size(text, amount);
    char *end;
    *amount = g_ascii_strtod(text, &end);
    return cJSON_IsRaw(value) && end != text && !*end && isfinite(*amount);
}

static cJSON *read_amount(settings_reader *reader, const ts_setting *row, const cJSON *value,
                          double *amount) {
    static const char *const WANTED[] = {[TS_INTEGER] = "a whole number",
                                         [TS_NUMBER] = "a number",
                                         [TS_TIME] = "a time such as 90, \"5m\", \"14h\" or \"2d\"",
                                         [TS_SIZE] = "a size such as 80, \"80GB\" or \"2TB\""};
    if (!parse_amount(row->type, value, amount) ||
        (row->type == TS_INTEGER && *amount != floor(*amount))) {
        return mistyped(reader, value, WANTED[row->type]);
    }
    if (*amount >= row->min && *amount <= row->max) return cJSON_CreateNumber(*amount);
    const char *unit = row->type == TS_TIME ? "s" : row->type == TS_SIZE ? "GB" : row->unit;
    settings_set_error(reader, "%.16g is out of range: it must be from %.16g to %.16g%s%s", *amount,
                       row->min, row->max, unit ? " " : "", unit ? unit : "");
    return NULL;
}

static cJSON *read_bool(settings_reader *reader, const cJSON *value, bool *flag) {
    const char *word = cJSON_IsRaw(value) ? value->valuestring : "";
    *flag = cJSON_IsTrue(value) || g_str_equal(word, "true");
    if (*flag || cJSON_IsFalse(value) || g_str_equal(word, "false")) return cJSON_CreateBool(*flag);
    return mistyped(reader, value, "true or false");
}

static cJSON *read_text(settings_reader *reader, const cJSON *value, const char **text) {
    if (!text_of(value)) return mistyped(reader, value, "text in double quotes");
    *text = settings_keep_text(reader, text_of(value));
    return cJSON_CreateString(*text);
}

static cJSON *read_plain(settings_reader *reader, const ts_setting *row, const cJSON *value,
                         const char **json) {
    if (cJSON_IsObject(value) || (cJSON_IsArray(value) && row->max == 0)) {
        return mistyped(reader, value, "a number, a text, true or false");
    }
    cJSON *plain = cJSON_IsRaw(value) ? json_parse(value->valuestring, "", NULL)
                                      : cJSON_Duplicate(value, true);
    if (!plain) plain = cJSON_CreateString(value->valuestring);
    g_autofree char *text = json_print(plain);
    *json = settings_keep_text(reader, text);
    return plain;
}

static cJSON *read_choice(settings_reader *reader, const ts_setting *row, const cJSON *value,
                          int *choice) {
    g_autofree char *word = g_strdup(text_of(value) ? text_of(value) : "");
    nearest best = {.word = g_strstrip(word)};
    for (*choice = 0; row->choices[*choice]; ++*choice) {
        const char *name = row->choices[*choice];
        if (g_ascii_strcasecmp(name, best.word) == 0) return cJSON_CreateString(name);
        nearest_offer(&best, name);
    }
    g_autofree char *names = g_strjoinv(", ", (char **)row->choices);
    g_autofree char *wanted =
        g_strdup_printf("one of %s (the nearest is \"%s\")", names, best.name);
    return mistyped(reader, value, wanted);
}

static cJSON *read_names(settings_reader *reader, const cJSON *value, ts_list *list) {
    bool several = cJSON_IsArray(value);
    list->count = several ? (size_t)cJSON_GetArraySize(value) : 1;
    const char **names = list->items = settings_allocate(reader, list->count, sizeof *names);
    g_autoptr(cJSON) resolved = cJSON_CreateArray();
    const cJSON *name = several ? value->child : value;
    for (size_t i = 0; i < list->count; i++, name = name->next) {
        if (!cJSON_AddItemToArray(resolved, read_text(reader, name, &names[i]))) return NULL;
    }
    return g_steal_pointer(&resolved);
}

static cJSON *read_point(settings_reader *reader, const ts_setting *value_row, const cJSON *pair,
                         ts_point *point) {
    static const ts_setting TIME = {.type = TS_TIME, .max = TS_DURATION_MAX_S};
    if (!cJSON_IsArray(pair) || cJSON_GetArraySize(pair) != 2) {
        return mistyped(reader, pair, "a [time, value] pair");
    }
    g_autoptr(cJSON) resolved = cJSON_CreateArray();
    bool read =
        cJSON_AddItemToArray(resolved, read_amount(reader, &TIME, pair->child, &point->time_s)) &&
        cJSON_AddItemToArray(resolved,
                             read_amount(reader, value_row, pair->child->next, &point->value));
    return read ? g_steal_pointer(&resolved) : NULL;
}

static cJSON *read_curve(settings_reader *reader, const ts_setting *row, const cJSON *value,
                         ts_curve *curve) {
    ts_setting value_row = *row;
    value_row.type = row->type == TS_SIZE_CURVE ? TS_SIZE : TS_NUMBER;
    curve->count = cJSON_IsArray(value) ? (size_t)cJSON_GetArraySize(value) : 1;
    ts_point *points = settings_allocate(reader, curve->count, sizeof *points);
    curve->points = points;
    if (!cJSON_IsArray(value)) return read_amount(reader, &value_row, value, &points->value);
    if (!value->child) return mistyped(reader, value, "a constant or [time, value] points");
    g_autoptr(cJSON) resolved = cJSON_CreateArray();
    size_t i = 0;
    for (const cJSON *pair = value->child; pair; pair = pair->next, i++) {
        size_t outer = reader->path->len;
        g_string_append_printf(reader->path, ".%zu", i);
        if (!cJSON_AddItemToArray(resolved, read_point(reader, &value_row, pair, &points[i]))) {
            return NULL;
        }
        if (i > 0 && points[i].time_s < points[i - 1].time_s) {
            settings_set_error(reader, "times must not go back, but %s follows %s",
                               units_time(points[i].time_s).text,
                               units_time(points[i - 1].time_s).text);
            return NULL;
        }
        g_string_truncate(reader->path, outer);
    }
    return g_steal_pointer(&resolved);
}

cJSON *settings_read_value(settings_reader *reader, const ts_setting *row, const cJSON *value,
                           void *field) {
    switch (row->type) {
    case TS_BOOL:
        return read_bool(reader, value, field);
    case TS_TEXT:
        return read_text(reader, value, field);
    case TS_PLAIN:
        return read_plain(reader, row, value, field);
    case TS_CHOICE:
        return read_choice(reader, row, value, field);
    case TS_NAMES:
        return read_names(reader, value, field);
    case TS_CURVE:
    case TS_SIZE_CURVE:
        return read_curve(reader, row, value, field);
    default:
        return read_amount(reader, row, value, field);
    }
}
