#include "scenario/trace_spec.h"

static const char *const TIME_UNITS[] = {"s", "ms", "us", "ns", NULL};

#define COLUMN(name, role, text) [role] = {name, TS_TEXT, (role) * sizeof(char *), .help = (text)}

const ts_setting TRACE_COLUMN_SETTINGS[] = {
    COLUMN("time", ROLE_TIME, "when the request came"),
    COLUMN("tenant", ROLE_TENANT, "who sent it"),
    COLUMN("key", ROLE_KEY, "its partition key"),
    COLUMN("ru", ROLE_RU, "its cost"),
    COLUMN("count", ROLE_COUNT, "how many requests the row stands for"),
    {0}};

const ts_setting TRACE_SETTINGS[] = {
    {"file", TS_TEXT, offsetof(trace_spec, file), .help = "the log, relative to the scenario",
     .required = true},
    {"columns", TS_GROUP, offsetof(trace_spec, columns), .help = "the file's own column names",
     .rows = TRACE_COLUMN_SETTINGS},
    {"time_unit", TS_CHOICE, offsetof(trace_spec, time_unit), "\"s\"", .help = "of numeric times",
     .choices = TIME_UNITS},
    {"scale", TS_NUMBER, offsetof(trace_spec, scale), "1",
     .help = "how many times over each row counts", .max = 1e9},
    {0}};
