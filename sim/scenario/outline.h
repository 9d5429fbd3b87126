/* The whole tree of settings as one table, for what describes scenarios rather than reads them. */
#pragma once

#include "scenario/scenario.h"

/* SCENARIO_SETTINGS, in which each TS_OWN_READER row has become the map or group that its owner
 * reads. Offsets mean nothing. The new tables are added to `owned`, which frees with g_free. */
const ts_setting *outline_settings(const ts_catalog *catalog, GPtrArray *owned);

/* The reference page, as Markdown. */
char *outline_reference(const ts_catalog *catalog);

/* A JSON Schema, for editors. */
cJSON *outline_schema(const ts_catalog *catalog);
