/* Outputs are written whole or not at all. */
#pragma once

#include "base/json.h"

/* A path of "-" is standard output. */
bool output_write(const char *path, const void *bytes, size_t length, GError **error);
bool output_write_json(const char *path, const cJSON *json, GError **error);

/* For use before long work: fails if `path` cannot be written, or is the file `input`. Either may
 * be NULL. */
bool output_check(const char *path, const char *input, GError **error);
