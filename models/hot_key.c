/* Hot-key throttling: the hottest keys are trimmed to a common level, and small keys left alone. */
#include "tenantsim.h"

typedef struct {
    bool on;
    double share, delay_s;
} hot_key_config;

static const ts_setting SETTINGS[] = {
    {"hot_key", TS_BOOL, offsetof(hot_key_config, on), "false",
     .help = "throttle the hottest keys first"},
    {"hot_key_share", TS_NUMBER, offsetof(hot_key_config, share), "0.1",
     .help = "the share of a partition's limit past which a key counts as hot", .max = 1,
     .assumed = true},
    {"hot_key_delay", TS_TIME, offsetof(hot_key_config, delay_s), "0",
     .help = "how long a key must have been hot before it is throttled first", .max = 86400,
     .assumed = true},
    {0}};

static void classify(const void *config, const ts_tenant *tenant, ts_class *rules) {
    (void)tenant;
    const hot_key_config *c = config;
    if (c->on) rules->fairness = (ts_fairness){TS_GROUP_BY_KEY, c->share, .weight = 1, c->delay_s};
}

const ts_policy HOT_KEY_POLICY = {"hot_key", SETTINGS, sizeof(hot_key_config),
                                  .classify = classify};
