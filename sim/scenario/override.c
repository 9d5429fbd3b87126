#include "scenario/override.h"

#include "base/nearest.h"
#include "scenario/model_spec.h"

typedef struct {
    const cJSON *document, *value;
    const char *origin;
    GError **error;
} change;

/* A path through an unknown tenant, keyspace or model is most likely a slip, and would quietly
 * add one. A trace's tenants are not known yet. */
static bool may_add_to(const change *c, const cJSON *parent) {
    if (parent == json_get(c->document, "tenants")) return json_get(c->document, "trace") != NULL;
    return parent != json_get(c->document, "models") &&
           (parent != json_get(c->document, "keyspaces") || json_get(c->document, "trace"));
}

static bool no_such_entry(const change *c, const cJSON *parent, const char *name) {
    nearest best = {.word = name};
    for (const cJSON *child = parent->child; child && child->string; child = child->next) {
        nearest_offer(&best, child->string);
    }
    if (!best.name) return fail_input(c->error, "%s: there is no entry \"%s\"", c->origin, name);
    return fail_input(c->error, "%s: there is no entry \"%s\"; the nearest is \"%s\"", c->origin,
                      name, best.name);
}

static cJSON *replace(cJSON *parent, cJSON *old, cJSON *new) {
    cJSON_free(new->string);
    new->string = g_steal_pointer(&old->string);
    cJSON_ReplaceItemViaPointer(parent, old, new);
    return new;
}

static bool set_below(const change *c, cJSON *parent, const char *path);

static bool set_at(const change *c, cJSON *parent, cJSON *child, const char *rest) {
    if (!*rest) return replace(parent, child, cJSON_Duplicate(c->value, true));
    if (!cJSON_IsObject(child) && !cJSON_IsArray(child)) {
        child = replace(parent, child, cJSON_CreateObject());
    }
    return set_below(c, child, rest);
}

/* The name of an expectation is itself a path, and reaches up to the bound, if one is named. */
static size_t name_length(const change *c, const cJSON *parent, const char *path) {
    if (parent != json_get(c->document, "expect")) return strcspn(path, ".");
    const char *last = strrchr(path, '.');
    return last && !cJSON_IsObject(c->value) ? (size_t)(last - path) : strlen(path);
}

static bool set_below(const change *c, cJSON *parent, const char *path) {
    const char *rest = NULL;
    cJSON *child = json_step(parent, path, &rest);
    if (child) return set_at(c, parent, child, rest);
    size_t length = name_length(c, parent, path);
    g_autofree char *name = g_strndup(path, length);
    rest = path + length + (path[length] == '.');
    if (g_str_equal(name, "*") && parent->child) {
        for (cJSON *next, *each = parent->child; each; each = next) {
            next = each->next;
            if (!set_at(c, parent, each, rest)) return false;
        }
        return true;
    }
    if (!cJSON_IsObject(parent) || !*name || g_str_equal(name, "*") ||
        (*rest && !may_add_to(c, parent))) {
        return no_such_entry(c, parent, name);
    }
    return set_at(c, parent, cJSON_AddObjectToObject(parent, name), rest);
}

bool override_set(cJSON *document, const char *path, const char *value, const ts_catalog *catalog,
                  GError **error) {
    enum { PATH_MAX_BYTES = 1000 };
    if (!g_utf8_validate(path, -1, NULL) || !g_utf8_validate(value, -1, NULL) ||
        strlen(path) > PATH_MAX_BYTES) {
        return fail_input(error, "--set: needs UTF-8 text, and a path of at most %d bytes",
                          PATH_MAX_BYTES);
    }
    g_autofree char *origin = g_strdup_printf("--set %s", path);
    bool is_json = *value && strchr("{[\"", *value);
    g_autoptr(cJSON) parsed = is_json ? json_parse(value, origin, error) : cJSON_CreateRaw(value);
    if (!parsed) return false;
    if (g_str_has_prefix(path, "models.") && cJSON_IsObject(document) &&
        !json_get(document, "models")) {
        cJSON_AddItemToObject(document, "models", model_specs_default(catalog));
    }
    return set_below(&(change){document, parsed, origin, error}, document, path);
}

bool override_assign(cJSON *document, const char *assignment, const ts_catalog *catalog,
                     GError **error) {
    const char *equals = strchr(assignment, '=');
    if (!equals) return fail_input(error, "--set %s: must have the form PATH=VALUE", assignment);
    g_autofree char *path = g_strndup(assignment, (size_t)(equals - assignment));
    return override_set(document, path, equals + 1, catalog, error);
}
