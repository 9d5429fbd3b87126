#include "base/json.h"

#include <math.h>
#include <stdlib.h>

cJSON *json_get(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

double json_number(const cJSON *object, const char *name) {
    const cJSON *value = json_get(object, name);
    return value && cJSON_IsNumber(value) ? value->valuedouble : NAN;
}

const char *json_text(const cJSON *object, const char *name) {
    return cJSON_GetStringValue(json_get(object, name));
}

void json_set(cJSON *object, const char *name, cJSON *value) {
    if (json_get(object, name)) {
        cJSON_ReplaceItemInObjectCaseSensitive(object, name, value);
    } else {
        cJSON_AddItemToObject(object, name, value);
    }
}

void json_add_number(cJSON *object, const char *name, double value) {
    cJSON_AddItemToObject(object, name,
                          isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

void json_merge(cJSON *base, const cJSON *overrides) {
    const cJSON *member;
    cJSON_ArrayForEach (member, overrides) {
        cJSON *old = json_get(base, member->string);
        if (cJSON_IsObject(old) && cJSON_IsObject(member)) {
            json_merge(old, member);
        } else {
            json_set(base, member->string, cJSON_Duplicate(member, true));
        }
    }
}

cJSON *json_step(const cJSON *parent, const char *path, const char **rest) {
    cJSON *found = NULL;
    size_t length = 0;
    if (cJSON_IsArray(parent)) {
        length = strspn(path, "0123456789");
        if (length > 0 && length < 10 && (!path[length] || path[length] == '.')) {
            found = cJSON_GetArrayItem(parent, (int)strtol(path, NULL, 10));
        }
    } else if (cJSON_IsObject(parent)) {
        cJSON *member;
        cJSON_ArrayForEach (member, parent) {
            size_t n = strlen(member->string);
            if ((found && n <= length) || strncmp(path, member->string, n) != 0) continue;
            if (path[n] && path[n] != '.') continue;
            found = member;
            length = n;
        }
    }
    if (found) *rest = path + length + (path[length] == '.');
    return found;
}

cJSON *json_find(const cJSON *root, const char *path) {
    cJSON *node = json_step(root, path, &path);
    while (node && *path) node = json_step(node, path, &path);
    return node;
}
