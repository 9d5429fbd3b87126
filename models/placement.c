/* Which container holds a tenant, and whose key it is stored under. */
#include "tenantsim.h"

enum { SHARED, PER_TENANT };
enum { CLIENT, PLATFORM };

typedef struct {
    int placement, partition_key;
} placement_config;

static const ts_setting SETTINGS[] = {
    {"placement", TS_CHOICE, offsetof(placement_config, placement), "\"shared\"",
     .help = "one container called `shared`, or one called after each tenant",
     .choices = (const char *const[]){"shared", "per-tenant", NULL}},
    {"partition_key", TS_CHOICE, offsetof(placement_config, partition_key), "\"client\"",
     .help = "`platform` stores a key as `TENANT/key`, so that tenants never share one",
     .choices = (const char *const[]){"client", "platform", NULL}},
    {0}};

static void classify(const void *config, const ts_tenant *tenant, ts_class *rules) {
    const placement_config *c = config;
    if (c->placement == PER_TENANT) rules->container = tenant->name;
    rules->tenant_keys = c->partition_key == PLATFORM;
}

const ts_policy PLACEMENT_POLICY = {"placement", SETTINGS, sizeof(placement_config),
                                    .classify = classify};
