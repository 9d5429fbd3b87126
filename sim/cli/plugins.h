/* Tenancy models in shared objects. Only the command line names them: a scenario never does. */
#pragma once

#include "base/error.h"
#include "tenantsim.h"

/* The built-in catalog with what these files add. `paths` is NULL-terminated, or NULL. */
const ts_catalog *plugins_load(char *const *paths, GError **error);
void plugins_free(const ts_catalog *catalog);
