/* The settings of recorded traffic. */
#pragma once

#include "scenario/settings.h"

typedef enum { ROLE_TIME, ROLE_TENANT, ROLE_KEY, ROLE_RU, ROLE_COUNT, ROLES } column_role;

typedef struct {
    bool on;
    const char *file;
    const char *columns[ROLES];
    int time_unit;
    double scale;
} trace_spec;

extern const ts_setting TRACE_SETTINGS[], TRACE_COLUMN_SETTINGS[];
