/* A strict reader and a lossless printer around cJSON. */
#pragma once

#include "base/error.h"
#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

enum { JSON_FILE_MAX_BYTES = 128 << 20, JSON_RESULT_MAX_BYTES = 1 << 30 };

/* Refuses bad UTF-8, trailing text and duplicate keys. Errors start with `origin`. */
cJSON *json_parse(const char *text, const char *origin, GError **error);
cJSON *json_read_file(const char *path, GError **error);

/* The same with room for the result of the largest scenario. */
cJSON *json_read_result_file(const char *path, GError **error);

/* The first of many values, as cJSON takes it. Sets `end` past it, or where it breaks. */
cJSON *json_parse_next(const char *text, size_t length, const char **end);

/* Indented, with lists of plain values on one line, and numbers that read back the same. */
char *json_print(const cJSON *json);

/* NULL-safe and case-sensitive. json_number gives NAN and json_text NULL for any other type. */
cJSON *json_get(const cJSON *object, const char *name);
double json_number(const cJSON *object, const char *name);
const char *json_text(const cJSON *object, const char *name);

/* Adds or replaces a member, and takes `value`. */
void json_set(cJSON *object, const char *name, cJSON *value);

/* Adds a number, or null if it is not finite. */
void json_add_number(cJSON *object, const char *name, double value);

/* Copies `overrides` into `base`, merging objects member by member. */
void json_merge(cJSON *base, const cJSON *overrides);

/* The child that the start of a dotted path names, or NULL. Names may hold dots, so the longest
 * one wins; an array's children go by index. `*rest` becomes what is left of the path. */
cJSON *json_step(const cJSON *parent, const char *path, const char **rest);
cJSON *json_find(const cJSON *root, const char *path);
