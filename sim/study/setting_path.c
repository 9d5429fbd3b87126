#include "study/setting_path.h"

#include "base/nearest.h"

/* Leaves the first name of `*path` behind, and returns what it names, if anything. */
static const cJSON *step(const cJSON *node, const char **path) {
    const cJSON *child = json_step(node, *path, path);
    if (child) return child;
    size_t length = strcspn(*path, ".");
    bool any = length == 1 && **path == '*';
    *path += length + ((*path)[length] == '.');
    return any && node ? node->child : NULL;
}

const cJSON *setting_path_value(const cJSON *resolved, const char *path) {
    while (resolved && *path) resolved = step(resolved, &path);
    return resolved;
}

static const ts_setting *find_row(const ts_setting *rows, nearest *best) {
    for (const ts_setting *row = rows; row && row->name; row++) {
        if (g_str_equal(row->name, best->word)) return row;
        nearest_offer(best, row->name);
    }
    return NULL;
}

static const ts_setting *find_model_row(const ts_catalog *catalog, nearest *best) {
    const ts_setting *row = find_row(MODEL_SETTINGS, best);
    if (!row) row = find_row(STORE_SETTINGS, best);
    for (size_t i = 0; i < catalog->policy_count && !row; i++) {
        row = find_row(catalog->policies[i]->settings, best);
    }
    return row;
}

static bool as_number(const ts_setting *found, const char *rest, ts_setting *row) {
    *row = *found;
    if (found->type != TS_CURVE && found->type != TS_SIZE_CURVE) {
        return !*rest && found->type >= TS_INTEGER && found->type <= TS_SIZE;
    }
    row->type = found->type == TS_CURVE ? TS_NUMBER : TS_SIZE;
    if (!*rest) return true;
    const char *part = rest + strspn(rest, "0123456789");
    if (g_str_equal(part, ".0")) *row = (ts_setting){"time", TS_TIME, .max = TS_DURATION_MAX_S};
    return part > rest && (g_str_equal(part, ".0") || g_str_equal(part, ".1"));
}

bool setting_path_number(const scenario *s, const char *path, ts_setting *row, GError **error) {
    const ts_setting *found = &(ts_setting){.type = TS_GROUP, .rows = SCENARIO_SETTINGS};
    const cJSON *node = s->resolved;
    const char *rest = path;
    while (*rest && (found->rows || found->type == TS_OWN_READER)) {
        if (found->type != TS_GROUP && found->type != TS_OPTIONAL) node = step(node, &rest);
        if (!*rest) break;
        g_autofree char *name = g_strndup(rest, strcspn(rest, "."));
        nearest best = {.word = name};
        found = found->rows ? find_row(found->rows, &best) : find_model_row(s->catalog, &best);
        if (!found) {
            return fail_input(error, "%s: %s: no setting is called \"%s\"; the nearest is \"%s\"",
                              s->origin, path, name, best.name);
        }
        node = step(node, &rest);
    }
    return as_number(found, rest, row) ||
           fail_input(error,
                      "%s: %s: is not one number; name a numeric setting, or a point's value, "
                      "such as tenants.NAME.rate.2.1",
                      s->origin, path);
}
