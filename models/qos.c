/* Priority-based execution: low-priority work is throttled first, and nothing is reserved. */
#include "tenantsim.h"

static const ts_setting SETTINGS[] = {
    {"qos", TS_BOOL, 0, "false", .help = "serve high priority before low"}, {0}};

static void classify(const void *config, const ts_tenant *tenant, ts_class *rules) {
    if (*(const bool *)config) rules->priority = tenant->priority;
}

const ts_policy QOS_POLICY = {"qos", SETTINGS, sizeof(bool), .classify = classify};
