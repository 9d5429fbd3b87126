/* The settings of recorded traffic. */
#pragma once

#include "scenario/settings.h"

/* What a column of a trace can mean. */
typedef enum {
    ROLE_TIME,
    ROLE_DATE,
    ROLE_TENANT,
    ROLE_KEY,
    ROLE_RU,
    ROLE_TOTAL_RU,
    ROLE_SIZE,
    ROLE_COUNT,
    ROLE_RATE,
    ROLE_GAP_CV,
    ROLE_PRIORITY,
    ROLE_STATUS,
    ROLE_FILTER,
    ROLES
} column_role;

enum { TENANT_FROM_COLUMN, TENANT_FROM_FILE, TENANT_FROM_FOLDER };
enum { TIME_UNIT_AUTO, TIME_UNIT_SECONDS }; /* and the others */
enum { WIDE_NO, WIDE_RATES, WIDE_COUNTS };
enum { SCALE_BY_HEAT, SCALE_BY_KEYS };
enum { BAD_ROWS_STOP, BAD_ROWS_SKIP };

typedef struct {
    bool on;
    ts_list files;
    const char *columns[ROLES]; /* NULL: go by the usual names; empty: there is none */
    ts_list keep, low_priority;
    int tenant_from, wide, bad_rows;
    int time_unit, date_order, decimal; /* 0 is `auto` */
    double first_kb_ru, next_kb_ru;
    double interval_s, burstiness;
    double from_s, until_s, speed, scale;
    int scale_by;
    bool loop;
} trace_spec;

/* The columns' rows stand in the order of their roles. */
extern const ts_setting TRACE_SETTINGS[], TRACE_COLUMN_SETTINGS[];

/* Of a numeric time in the `time_unit` of that index, which is not `auto`. */
double trace_spec_seconds(int time_unit, double time);
