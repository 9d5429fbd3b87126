/* --set: changes a scenario's JSON before it is read, so that the same tables check both. */
#pragma once

#include "base/json.h"
#include "tenantsim.h"

/* `value` is JSON, or a bare word or number. A `*` in the path stands for every name there. */
bool override_set(cJSON *document, const char *path, const char *value, const ts_catalog *catalog,
                  GError **error);

/* The same from "PATH=VALUE". */
bool override_assign(cJSON *document, const char *assignment, const ts_catalog *catalog,
                     GError **error);
