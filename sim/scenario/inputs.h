/* The files that a scenario names. */
#pragma once

#include "base/json.h"

/* The paths of the files and folders in a scenario's document, for g_strfreev. Relative ones start
 * at `folder`, and "-" is standard input. */
char **scenario_inputs(const cJSON *document, const char *folder);
