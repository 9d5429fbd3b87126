/* The new serverless mode splits a partition that stays busy, unless one key is the reason. */
#include "tenantsim.h"

typedef struct {
    bool on;
    double above, for_s, key_share;
} load_split_config;

static const ts_setting LOAD_SPLIT_SETTINGS[] = {
    {"above", TS_NUMBER, offsetof(load_split_config, above), "0.8",
     .help = "the share of its limit that a partition's demand must pass", .min = 0.01, .max = 1e6,
     .assumed = true},
    {"for", TS_TIME, offsetof(load_split_config, for_s), "\"5m\"",
     .help = "in every minute of this long", .max = TS_DURATION_MAX_S, .assumed = true},
    {"key_share", TS_NUMBER, offsetof(load_split_config, key_share), "0.9",
     .help = "no split starts if one key made more than this share of the last minute's demand",
     .max = 1, .assumed = true},
    {0}};

static const ts_setting SETTINGS[] = {{"load_split", TS_OPTIONAL, 0, "true",
                                       .help = "splits on load, under `serverless` only",
                                       .rows = LOAD_SPLIT_SETTINGS},
                                      {0}};

static bool is_new_serverless(const ts_container *container) {
    return container->billing == TS_BILL_SERVERLESS &&
           container->limit_ru_per_s == TS_PARTITION_MAX_RU_PER_S;
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const load_split_config *c = config;
    if (!c->on || !is_new_serverless(&event->container)) return;
    if (event->kind == TS_START) actions->act(actions, (ts_action){TS_WATCH, .share = c->above});
    for (size_t i = 0; i < event->busy_count; i++) {
        const ts_busy_partition *busy = &event->busy[i];
        if (busy->busy_for_s >= c->for_s &&
            busy->demand_ru_per_s > c->above * event->container.limit_ru_per_s &&
            busy->top_key_ru_per_s <= c->key_share * busy->demand_ru_per_s) {
            actions->act(actions, (ts_action){TS_SPLIT, .partition = busy->id});
        }
    }
}

const ts_policy LOAD_SPLIT_POLICY = {"load_split", SETTINGS, sizeof(load_split_config),
                                     .control = control};
