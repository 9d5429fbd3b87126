/* Writes into a result the figures that expectations with a window are judged by. */
#pragma once

#include "metrics/windows.h"

/* Adds `windows` to the figures of a model or a tenant, if it has any. */
void expect_add_windows(cJSON *figures, const windows *w, size_t owner);
