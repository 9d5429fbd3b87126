#include "result/expect.h"

#include "base/nearest.h"
#include "scenario/expect_spec.h"
#include <math.h>

typedef struct {
    const cJSON *bounds;
    label window;
    GString *place; /* the path walked so far */
    GPtrArray *outcomes;

    /* The dead end that got furthest, to explain a path that matches nothing. */
    const cJSON *stuck_at;
    const char *stuck_rest;
    GString *stuck_place;
    bool absent;
} judge;

static void outcome_free(void *item) {
    expect_outcome *outcome = item;
    g_free(outcome->path);
    g_free(outcome->text);
    g_free(outcome);
}

static void add_outcome(judge *j, expect_state state, const char *path, double value, char *text) {
    expect_outcome *outcome = g_new(expect_outcome, 1);
    *outcome = (expect_outcome){state, j->bounds->string, g_strdup(path), value, text};
    g_ptr_array_add(j->outcomes, outcome);
}

/* A number gets six digits, or all of them where six would make it look like its bound. */
static void append_value(GString *text, const cJSON *value, const cJSON *bound) {
    if (value->child) {
        g_string_append(text, "a group of figures");
        return;
    }
    double x = cJSON_GetNumberValue(value), limit = cJSON_GetNumberValue(bound);
    if (bound && isfinite(x) && x != floor(x) && !(fabs(x - limit) < 1e-5 * fabs(x))) {
        g_string_append_printf(text, "%.6g", x);
        return;
    }
    g_autofree char *printed = json_print(value);
    g_string_append(text, g_strchomp(printed));
}

static bool are_equal(const cJSON *value, const cJSON *wanted) {
    if (cJSON_IsNumber(wanted)) return cJSON_GetNumberValue(value) == wanted->valuedouble;
    return cJSON_Compare(value, wanted, true);
}

/* The bound that the value breaks, or NULL. What is no number breaks any min or max. */
static const cJSON *broken_bound(const cJSON *bounds, const cJSON *value) {
    const cJSON *min = json_get(bounds, "min"), *max = json_get(bounds, "max");
    const cJSON *equals = json_get(bounds, "equals");
    double x = cJSON_GetNumberValue(value);
    if (min && !(x >= cJSON_GetNumberValue(min))) return min;
    if (max && !(x <= cJSON_GetNumberValue(max))) return max;
    return equals && !are_equal(value, equals) ? equals : NULL;
}

static void judge_value(judge *j, const cJSON *value, const char *when) {
    const cJSON *broken = broken_bound(j->bounds, value);
    GString *text = g_string_new(j->place->str);
    g_string_append(text, " is ");
    append_value(text, value, broken ? broken : j->bounds);
    g_string_append(text, when);
    if (broken) {
        const char *kind = broken->string;
        g_string_append(text, g_str_equal(kind, "equals") ? ", but must equal "
                              : !cJSON_IsNumber(value)    ? ", not a number to hold against "
                              : g_str_equal(kind, "min")  ? ", below the min of "
                                                          : ", above the max of ");
        append_value(text, broken, NULL);
    }
    add_outcome(j, broken ? EXPECT_FAILED : EXPECT_MET, j->place->str, cJSON_GetNumberValue(value),
                g_string_free(text, false));
}

static void judge_window(judge *j, const cJSON *owner, const char *figure) {
    const cJSON *window = json_get(json_get(json_get(owner, "windows"), j->window.text), figure);
    const cJSON *least = json_get(window, "min"), *most = json_get(window, "max");
    if (!json_get(least, "value") || !json_get(most, "value")) {
        add_outcome(j, EXPECT_UNKNOWN, j->place->str, NAN,
                    g_strdup_printf("%s has no window \"%s\": it must be a figure of a model or a "
                                    "tenant, and the window must start within the run",
                                    j->place->str, j->window.text));
        return;
    }
    bool low = broken_bound(j->bounds, json_get(least, "value")) &&
               !(json_number(most, "value") > json_number(j->bounds, "max"));
    const cJSON *shown = low ? least : most;
    g_autofree char *when =
        g_strdup_printf(" from %s to %s", units_time(json_number(shown, "start_s")).text,
                        units_time(json_number(shown, "end_s")).text);
    judge_value(j, json_get(shown, "value"), when);
}

static void note_dead_end(judge *j, const cJSON *node, const char *rest, bool in_list) {
    if (j->stuck_at && rest <= j->stuck_rest) return;
    j->stuck_at = node;
    j->stuck_rest = rest;
    j->absent = cJSON_IsNull(node) || (cJSON_IsArray(node) && strchr("*0123456789", *rest)) ||
                (in_list && node->string && g_str_equal(node->string, "tenants"));
    g_string_assign(j->stuck_place, j->place->str);
}

static void walk(judge *j, const cJSON *node, const char *path, bool in_list) {
    const char *rest = NULL;
    /* A name that is spelled out wins over a pattern, but a lone `*` is always one. */
    bool any = path[0] == '*' && (!path[1] || path[1] == '.');
    const cJSON *named = any ? NULL : json_step(node, path, &rest);
    bool found = false, list = cJSON_IsArray(node);
    size_t index = 0, outer = j->place->len;
    for (const cJSON *child = node->child; child; child = child->next, index++) {
        char number[24];
        if (list) g_snprintf(number, sizeof number, "%zu", index);
        const char *name = list ? number : child->string;
        if (named ? child != named : !expect_path_takes(path, name, &rest)) continue;
        found = true;
        g_string_append_printf(j->place, "%s%s", outer ? "." : "", name);
        if (*rest) {
            walk(j, child, rest, in_list || list);
        } else if (*j->window.text) {
            judge_window(j, node, name);
        } else {
            judge_value(j, child, "");
        }
        g_string_truncate(j->place, outer);
    }
    if (!found) note_dead_end(j, node, path, in_list);
}

static void add_unmatched(judge *j, const char *path) {
    g_autofree char *name = g_strndup(j->stuck_rest, strcspn(j->stuck_rest, "."));
    nearest best = {.word = name};
    for (const cJSON *child = j->stuck_at->child; child && child->string; child = child->next) {
        nearest_offer(&best, child->string);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s matches nothing: %s has no \"%s\"", path,
                    j->stuck_place->len ? j->stuck_place->str : "the result", name);
    if (best.name) g_string_append_printf(text, "; the nearest is \"%s\"", best.name);
    add_outcome(j, j->absent ? EXPECT_ABSENT : EXPECT_UNKNOWN, path, NAN,
                g_string_free(text, false));
}

GPtrArray *expect_judge_these(const cJSON *result, const cJSON *expect) {
    GPtrArray *outcomes = g_ptr_array_new_with_free_func(outcome_free);
    g_autoptr(GString) place = g_string_new(NULL);
    g_autoptr(GString) stuck_place = g_string_new(NULL);
    for (const cJSON *b = cJSON_IsObject(expect) ? expect->child : NULL; b; b = b->next) {
        expect_window window = {json_number(b, "window"), json_number(b, "from"),
                                json_number(b, "to")};
        judge j = {b, expect_window_name(window), place, outcomes, .stuck_place = stuck_place};
        const char *path = json_text(b, "path") ? json_text(b, "path") : b->string;
        size_t before = outcomes->len;
        walk(&j, result, path, false);
        if (outcomes->len == before && j.stuck_at) add_unmatched(&j, path);
    }
    return outcomes;
}

GPtrArray *expect_judge(const cJSON *result) {
    return expect_judge_these(result, json_find(result, "scenario.expect"));
}

const expect_outcome *expect_worst(const GPtrArray *outcomes) {
    const expect_outcome *worst = NULL;
    for (size_t i = 0; i < outcomes->len; i++) {
        const expect_outcome *outcome = outcomes->pdata[i];
        if (outcome->state > (worst ? worst->state : EXPECT_MET)) worst = outcome;
    }
    return worst;
}
