#include "catalog.h"

extern const ts_policy PLACEMENT_POLICY, CAPACITY_POLICY, AUTOSCALE_POLICY, BURST_POLICY,
    QOS_POLICY, HOT_KEY_POLICY, KEY_CAP_POLICY, BUCKETS_POLICY, SYNC_POLICY, LOAD_SPLIT_POLICY,
    MERGE_POLICY, REDISTRIBUTE_POLICY, LAUNCH_PLANNING_POLICY, ON_CALL_POLICY;

static const ts_policy *const POLICIES[] = {
    &PLACEMENT_POLICY,       &CAPACITY_POLICY, &AUTOSCALE_POLICY,
    &BURST_POLICY,           &QOS_POLICY,      &HOT_KEY_POLICY,
    &KEY_CAP_POLICY,         &BUCKETS_POLICY,  &SYNC_POLICY,
    &LOAD_SPLIT_POLICY,      &MERGE_POLICY,    &REDISTRIBUTE_POLICY,
    &LAUNCH_PLANNING_POLICY, &ON_CALL_POLICY};

static const ts_preset PRESETS[] = {
    {"phase1", "{}", "one shared container with provisioned throughput"},
    {"phase2", "{\"placement\": \"per-tenant\", \"sync\": {}}",
     "a container for each tenant, kept in step with its partitions by a script"},
    {"phase3", "{\"capacity\": \"serverless\", \"qos\": true, \"hot_key\": true}",
     "one shared serverless container with QoS and hot-key throttling"},
};

const ts_catalog BUILT_IN_CATALOG = {POLICIES, sizeof POLICIES / sizeof *POLICIES, PRESETS,
                                     sizeof PRESETS / sizeof *PRESETS, NULL};
