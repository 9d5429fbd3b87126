#include "scenario/expect_spec.h"

#include <float.h>
#include <math.h>

const ts_setting EXPECT_SETTINGS[] = {
    {"path", TS_TEXT, offsetof(expect_spec, path),
     .help = "the figure in the result, where `*` stands for any text in a name; by default the "
             "expectation's own name"},
    {"min", TS_NUMBER, offsetof(expect_spec, min), .help = "the least value allowed",
     .min = -DBL_MAX, .max = DBL_MAX},
    {"max", TS_NUMBER, offsetof(expect_spec, max), .help = "the greatest value allowed",
     .min = -DBL_MAX, .max = DBL_MAX},
    {"equals", TS_PLAIN, offsetof(expect_spec, equals),
     .help = "the only value allowed: a number, a text, true or false"},
    {"window", TS_TIME, offsetof(expect_spec, window.length_s),
     .help = "bound the figure over every stretch of this many whole minutes", .min = MINUTE_S,
     .max = TS_DURATION_MAX_S},
    {"from", TS_TIME, offsetof(expect_spec, window.from_s), .help = "leave out the time before",
     .max = TS_DURATION_MAX_S},
    {"to", TS_TIME, offsetof(expect_spec, window.to_s), .help = "leave out the time after",
     .min = MINUTE_S, .max = TS_DURATION_MAX_S},
    {0}};

const char *const EXPECT_WINDOW_FIGURES[] = {"failure_rate", "throttle_rate", "failed", "throttled",
                                             NULL};

label expect_window_name(expect_window window) {
    const double parts_s[] = {window.length_s, window.from_s, window.to_s};
    static const char *const WORDS[] = {"", "from ", "to "};
    label out = {""};
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        if (isnan(parts_s[i])) continue;
        if (*out.text) g_strlcat(out.text, " ", sizeof out.text);
        g_strlcat(out.text, WORDS[i], sizeof out.text);
        g_strlcat(out.text, units_time(parts_s[i]).text, sizeof out.text);
    }
    return out;
}

static const char *fault_of(const expect_spec *spec) {
    if (isnan(spec->min) && isnan(spec->max) && !spec->equals) {
        return "needs min, max or equals";
    }
    if (spec->min > spec->max) return "min is above max";
    const expect_window *window = &spec->window;
    if (!*expect_window_name(*window).text) return NULL;
    const char *dot = strrchr(spec->path, '.');
    if (!dot || !g_strv_contains(EXPECT_WINDOW_FIGURES, dot + 1)) {
        return "window, from and to apply to the failure_rate, throttle_rate, failed or throttled "
               "of a model or a tenant";
    }
    if (fmod(window->length_s, MINUTE_S) > 0 || fmod(window->from_s, MINUTE_S) > 0 ||
        fmod(window->to_s, MINUTE_S) > 0) {
        return "window, from and to must be whole minutes";
    }
    return window->from_s >= window->to_s ? "from must be before to" : NULL;
}

bool expect_specs_check(settings_reader *reader, ts_list expect) {
    expect_spec *all = expect.items;
    for (size_t i = 0; i < expect.count; i++) {
        if (!all[i].path) all[i].path = all[i].name;
        const char *fault = fault_of(&all[i]);
        if (!fault) continue;
        settings_enter(reader, "expect");
        settings_enter(reader, all[i].name);
        return settings_fail(reader, "%s", fault);
    }
    return true;
}

bool expect_path_takes(const char *path, const char *name, const char **rest) {
    size_t length = strlen(name);
    if (strncmp(path, name, length) != 0 || (path[length] && path[length] != '.')) {
        length = strcspn(path, ".");
        if (!memchr(path, '*', length)) return false;
        g_autofree char *pattern = g_strndup(path, length);
        if (!g_pattern_match_simple(pattern, name)) return false;
    }
    *rest = path + length + (path[length] == '.');
    return true;
}

static bool is_only_about_others(const char *path, const cJSON *models, const char *const *kept) {
    bool others = false;
    if (!expect_path_takes(path, "models", &path)) return false;
    const char *rest, *shortest = NULL;
    json_step(models, path, &shortest);
    for (const cJSON *model = models->child; model; model = model->next) {
        /* Of the models "a" and "a.b", a path through "a.b" is not about the first. */
        if (!expect_path_takes(path, model->string, &rest) || (shortest && rest != shortest)) {
            continue;
        }
        if (g_strv_contains(kept, model->string)) return false;
        others = true;
    }
    return others;
}

void expect_specs_keep_models(ts_list *expect, cJSON *resolved, const cJSON *models,
                              const char *const *kept) {
    expect_spec *all = expect->items;
    size_t count = 0;
    for (size_t i = 0; i < expect->count; i++) {
        if (is_only_about_others(all[i].path, models, kept)) {
            cJSON_DeleteItemFromObjectCaseSensitive(resolved, all[i].name);
        } else {
            all[count++] = all[i];
        }
    }
    expect->count = count;
}

void expect_specs_add(cJSON *document, const cJSON *more) {
    const cJSON *entry, *old = json_get(document, "expect");
    if (more && (!old || cJSON_IsNull(old))) json_set(document, "expect", cJSON_CreateObject());
    cJSON *expect = json_get(document, "expect");
    if (!cJSON_IsObject(expect)) return; /* for the scenario's reader to refuse */
    cJSON_ArrayForEach (entry, more) {
        cJSON *copy = cJSON_Duplicate(entry, true);
        g_autoptr(GString) name = g_string_new(entry->string);
        while (json_get(expect, name->str)) g_string_append(name, " (again)");
        if (json_get(expect, entry->string) && cJSON_IsObject(copy) && !json_get(copy, "path")) {
            cJSON_AddStringToObject(copy, "path", entry->string);
        }
        cJSON_AddItemToObject(expect, name->str, copy);
    }
}
