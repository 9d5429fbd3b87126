#include "scenario/sev_spec.h"

const ts_setting SEV_SETTINGS[] = {
    {"critical", TS_NUMBER, offsetof(sev_spec, critical), "0.001",
     .help = "failure share above which a critical tenant's minute is bad", .max = 1,
     .assumed = true},
    {"standard", TS_NUMBER, offsetof(sev_spec, standard), "0.01",
     .help = "the same for a standard tenant", .max = 1, .assumed = true},
    {"starved", TS_NUMBER, offsetof(sev_spec, starved), "0.5",
     .help = "the same for an offline tenant, whose outages are no SEV but mark it as starved",
     .max = 1, .assumed = true},
    {"partition", TS_NUMBER, offsetof(sev_spec, partition),
     .help = "a minute is also bad when this share of a tenant's requests to one partition fail",
     .max = 1},
    {"for", TS_TIME, offsetof(sev_spec, for_s), "\"5m\"",
     .help = "bad minutes that make an episode an outage", .max = TS_DURATION_MAX_S,
     .assumed = true},
    {"quiet", TS_TIME, offsetof(sev_spec, quiet_s), "\"30m\"",
     .help = "bad minutes less than this apart are one episode", .max = TS_DURATION_MAX_S,
     .assumed = true},
    {0}};
