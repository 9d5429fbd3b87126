/* A plug-in that places tenants by tier, and splits partition 0 once it has seen three minutes. */
#include <tenantsim.h>

#ifndef VERSION
#define VERSION TS_HEADER_VERSION
#endif
#ifndef SETTING
#define SETTING "splitter"
#endif

static const ts_setting SETTINGS[] = {{SETTING, TS_BOOL, 0, "false", .help = "turns it on"}, {0}};

static void classify(const void *on, const ts_tenant *tenant, ts_class *rules) {
    if (*(const bool *)on && tenant->tier == TS_CRITICAL) rules->container = "gold";
}

static void control(const void *on, void *state, const ts_event *event, ts_actions *actions) {
    int *minutes = state;
    if (!*(const bool *)on) return;
    if (event->kind == TS_START) actions->act(actions, (ts_action){.kind = TS_SUBSCRIBE});
    if (event->kind == TS_MINUTE && ++*minutes == 3) {
        actions->act(actions, (ts_action){TS_SPLIT, .partition = 0});
    }
}

const ts_plugin tenantsim_plugin = {VERSION, .policy = {"splitter", SETTINGS, sizeof(bool),
                                                        sizeof(int), classify, .control = control}};
