/* What a dotted path names in a scenario. */
#pragma once

#include "scenario/scenario.h"

/* The value there in a resolved scenario, or NULL. A `*` goes by the first name that it stands for.
 */
const cJSON *setting_path_value(const cJSON *resolved, const char *path);

/* The row of the one number that `path` names, which may be a point's time or value in a curve, or
 * a constant for the whole curve. Its type is TS_INTEGER, TS_NUMBER, TS_TIME or TS_SIZE. */
bool setting_path_number(const scenario *s, const char *path, ts_setting *row, GError **error);
