/* A result lists a container once for each region: as NAME in the first, then as NAME@REGION. A
 * scenario knows only NAME. */
#pragma once

#include "base/json.h"

bool copies_include(const cJSON *result, const char *container);

/* What the container costs in all its regions. */
double copies_monthly_usd(const cJSON *result, const cJSON *model, const char *container);
