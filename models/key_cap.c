/* A cap on one key's share of its partition, which binds even when the rest of it is idle. */
#include "offer.h"

enum { KEY_CAP_BUDGET = 1 };

typedef struct {
    bool on;
    double share;
} key_cap_config;

static const ts_setting KEY_CAP_SETTINGS[] = {
    {"share", TS_NUMBER, offsetof(key_cap_config, share), "0.75",
     .help = "the most of its partition's limit that one key may use", .min = 0.001, .max = 1},
    {0}};

static const ts_setting SETTINGS[] = {{"key_cap", TS_OPTIONAL, 0, "false",
                                       .help = "a hard cap on each key", .rows = KEY_CAP_SETTINGS},
                                      {0}};

static void classify(const void *config, const ts_tenant *tenant, ts_class *rules) {
    (void)tenant;
    const key_cap_config *c = config;
    if (!c->on) return;
    rules->budgets[rules->budget_count++] =
        (ts_budget){KEY_CAP_BUDGET, TS_PER_KEY, .share = c->share};
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const key_cap_config *c = config;
    if (event->kind == TS_REVIEW && c->on && c->share < 0.51) {
        note(actions, "Azure's portal offers a key cap only from 51%");
    }
}

const ts_policy KEY_CAP_POLICY = {"key_cap", SETTINGS, sizeof(key_cap_config), .classify = classify,
                                  .control = control};
