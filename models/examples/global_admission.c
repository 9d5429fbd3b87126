/* A plug-in: global admission control, after DynamoDB. The container's throughput is one budget,
 * and a partition is held only to what its hardware can serve. */
#include <tenantsim.h>

enum { CONTAINER_BUDGET = 100 };

static const ts_setting SETTINGS[] = {
    {"global_admission", TS_BOOL, 0, "false",
     .help = "one budget for the container, in place of an equal part for each partition"},
    {0}};

static void classify(const void *settings, const ts_tenant *tenant, ts_class *rules) {
    (void)tenant;
    if (!*(const bool *)settings) return;
    rules->budgets[0] =
        (ts_budget){.scope = TS_PER_PARTITION, .ru_per_s = TS_PARTITION_MAX_RU_PER_S};
    rules->budgets[rules->budget_count++] =
        (ts_budget){CONTAINER_BUDGET, TS_PER_CONTAINER, .share = 1};
}

const ts_plugin tenantsim_plugin = {
    TS_HEADER_VERSION,
    {"global_admission", SETTINGS, sizeof(bool), .classify = classify},
    {"global", "{\"global_admission\": true}", "one shared container with a single budget"}};
