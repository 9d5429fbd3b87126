#include "scenario/trace_spec.h"

#include "base/units.h"
#include <math.h>

static const char *const TIME_UNITS[] = {"auto", "s", "ms", "us", "ns", "m", "h", "d", NULL};
static const char *const DATE_ORDERS[] = {"auto", "mdy", "dmy", NULL};
static const char *const DECIMALS[] = {"auto", "point", "comma", NULL};
static const char *const TENANT_SOURCES[] = {"column", "file", "folder", NULL};
static const char *const WIDE_CELLS[] = {"no", "rates", "counts", NULL};
static const char *const SCALE_WAYS[] = {"heat", "keys", NULL};
static const char *const BAD_ROW_ANSWERS[] = {"stop", "skip", NULL};

double trace_spec_seconds(int time_unit, double time) {
    static const double SECONDS[] = {1, 1, 1, 1, 1, MINUTE_S, HOUR_S, DAY_S};
    static const double PARTS[] = {1, 1, 1e3, 1e6, 1e9, 1, 1, 1};
    double seconds = time * SECONDS[time_unit] / PARTS[time_unit];
    /* A whole second is no round fraction of a day, and may be written as a hair less. */
    return SECONDS[time_unit] > 1 ? round(seconds * 1e3) / 1e3 : seconds;
}

#define COLUMN(name, role, text) [role] = {name, TS_TEXT, (role) * sizeof(char *), .help = (text)}

const ts_setting TRACE_COLUMN_SETTINGS[] = {
    COLUMN("time", ROLE_TIME, "when the request came: a date and time, or a number"),
    COLUMN("date", ROLE_DATE, "the date, where the time column holds only the time of day"),
    COLUMN("tenant", ROLE_TENANT, "who sent it; with none, there is one tenant, called `trace`"),
    COLUMN("key", ROLE_KEY, "its partition key; with none, each request has a key of its own"),
    COLUMN("ru", ROLE_RU, "the cost of each request; with none, the tenant's `ru`"),
    COLUMN("total_ru", ROLE_TOTAL_RU, "the cost of all the row's requests together"),
    COLUMN("size", ROLE_SIZE, "bytes, from which the cost is worked out"),
    COLUMN("count", ROLE_COUNT, "how many requests the row stands for; with none, 1"),
    COLUMN("rate", ROLE_RATE, "requests a second in the interval that starts at the row's time"),
    COLUMN("gap_cv", ROLE_GAP_CV,
           "in a rate series, the coefficient of variation of the gaps between arrivals"),
    COLUMN("priority", ROLE_PRIORITY, "`high` or `low`; an empty cell leaves it to the tenant"),
    COLUMN("status", ROLE_STATUS, "the HTTP status; rows with 429 are counted, not replayed"),
    COLUMN("filter", ROLE_FILTER, "the column that `keep` tests"),
    {0}};

const ts_setting TRACE_SETTINGS[] = {
    {"file", TS_NAMES, offsetof(trace_spec, files),
     .help = "files or folders, relative to the scenario; `-` is standard input", .required = true},
    {"columns", TS_GROUP, offsetof(trace_spec, columns),
     .help = "the file's own column names, or dotted paths in JSON; \"\" says that there is none",
     .rows = TRACE_COLUMN_SETTINGS},
    {"keep", TS_NAMES, offsetof(trace_spec, keep),
     .help = "use only the rows with one of these values in `columns.filter`"},
    {"tenant_from", TS_CHOICE, offsetof(trace_spec, tenant_from), "\"column\"",
     .help = "what names a row's tenant: its column, its file or its file's folder",
     .choices = TENANT_SOURCES},
    {"wide", TS_CHOICE, offsetof(trace_spec, wide), "\"no\"",
     .help = "what the cells hold, in a table with a column for each tenant",
     .choices = WIDE_CELLS},
    {"time_unit", TS_CHOICE, offsetof(trace_spec, time_unit), "\"auto\"",
     .help = "of numeric times; `auto` is seconds, unless they are Unix times in ms, us or ns",
     .choices = TIME_UNITS},
    {"date_order", TS_CHOICE, offsetof(trace_spec, date_order), "\"auto\"",
     .help = "whether 1/2/2026 has the month or the day first", .choices = DATE_ORDERS},
    {"decimal", TS_CHOICE, offsetof(trace_spec, decimal), "\"auto\"", .help = "the decimal mark",
     .choices = DECIMALS},
    {"bad_rows", TS_CHOICE, offsetof(trace_spec, bad_rows), "\"stop\"",
     .help = "`skip` leaves out rows that cannot be read, and says how many",
     .choices = BAD_ROW_ANSWERS},
    {"low_priority", TS_NAMES, offsetof(trace_spec, low_priority),
     .help = "the values of `columns.priority` that mean low; all others then mean high"},
    {"first_kb_ru", TS_NUMBER, offsetof(trace_spec, first_kb_ru), "1",
     .help = "with `columns.size`, the cost of a request of up to 1 KB", .unit = "RU", .max = 1e6},
    {"next_kb_ru", TS_NUMBER, offsetof(trace_spec, next_kb_ru), "0.091",
     .help = "the cost of each further KB", .unit = "RU", .max = 1e6, .assumed = true},
    {"interval", TS_TIME, offsetof(trace_spec, interval_s),
     .help = "the time that each row covers; by default a second, or a rate series' own step",
     .min = 1, .max = 31 * DAY_S},
    {"burstiness", TS_NUMBER, offsetof(trace_spec, burstiness), "0",
     .help = "inside an interval, for tenants that state none of their own", .max = 100},
    {"from", TS_TIME, offsetof(trace_spec, from_s), "0",
     .help = "where the replay starts, counted from the earliest row", .max = 1e10},
    {"until", TS_TIME, offsetof(trace_spec, until_s),
     .help = "where it ends, counted alike; by default after the latest row", .min = 1,
     .max = 1e10},
    {"speed", TS_NUMBER, offsetof(trace_spec, speed), "1",
     .help = "plays the same requests this many times as fast", .min = 1e-3, .max = 1e6},
    {"loop", TS_BOOL, offsetof(trace_spec, loop), "false",
     .help = "plays it again and again, for the scenario's `duration`"},
    {"scale", TS_NUMBER, offsetof(trace_spec, scale), "1",
     .help = "how many times over each row counts", .max = 1e9},
    {"scale_by", TS_CHOICE, offsetof(trace_spec, scale_by), "\"heat\"",
     .help = "whether this `scale` and a tenant's heat the same keys, or add keys like them",
     .choices = SCALE_WAYS},
    {0}};
