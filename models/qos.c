/* Priority-based execution: low-priority work is throttled first, and nothing is reserved. */
#include "offer.h"

#include <string.h>

typedef struct {
    bool on;
    double slip_share;
} qos_config;

static const ts_setting SETTINGS[] = {
    {"qos", TS_BOOL, offsetof(qos_config, on), "false", .help = "serve high priority before low"},
    {"qos_slip", TS_NUMBER, offsetof(qos_config, slip_share), "0",
     .help = "the share of lower-priority attempts that are served as if of the highest", .max = 1,
     .assumed = true},
    {0}};

static void classify(const void *config, const ts_tenant *tenant, ts_class *rules) {
    const qos_config *c = config;
    if (!c->on) return;
    rules->priority = tenant->priority;
    if (tenant->priority > 0) rules->slip_share = c->slip_share;
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const qos_config *c = config;
    if (event->kind != TS_REVIEW || !c->on || event->container.billing != TS_BILL_SERVERLESS)
        return;
    /* That preset describes a product that is known to pair the two. */
    if (strcmp(event->preset, "phase3") != 0 ||
        event->container.limit_ru_per_s < TS_PARTITION_MAX_RU_PER_S) {
        note(actions, "Azure does not document priority (`qos`) on serverless");
    }
}

const ts_policy QOS_POLICY = {"qos", SETTINGS, sizeof(qos_config), .classify = classify,
                              .control = control};
