#include "study/setting_path.h"

#include "base/nearest.h"
#include "scenario/outline.h"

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
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(g_free);
    const ts_setting *found =
        &(ts_setting){.type = TS_GROUP, .rows = outline_settings(s->catalog, tables)};
    const cJSON *node = s->resolved;
    const char *rest = path;
    while (*rest && found->rows) {
        if (found->type != TS_GROUP && found->type != TS_OPTIONAL) node = step(node, &rest);
        if (!*rest) break;
        g_autofree char *name = g_strndup(rest, strcspn(rest, "."));
        nearest best = {.word = name};
        found = find_row(found->rows, &best);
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
