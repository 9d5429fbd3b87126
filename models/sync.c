/* The sync script: at fixed times it repairs weak partitions, and raises throughput to partitions x
 * the wanted limit. */
#include "tenantsim.h"

#include <math.h>

typedef struct {
    bool on;
    double every_s, limit_ru_per_s;
    bool repair;
} sync_config;

typedef struct {
    double limit_ru_per_s;
    bool due;
} sync_state;

static const ts_setting SYNC_SETTINGS[] = {
    {"every", TS_TIME, offsetof(sync_config, every_s), "\"1h\"", .help = "how often it runs",
     .min = 1, .max = TS_DURATION_MAX_S, .assumed = true},
    {"partition_limit", TS_NUMBER, offsetof(sync_config, limit_ru_per_s),
     .help = "the limit to restore; by default the starting one", .unit = "RU/s", .min = 1,
     .max = TS_PARTITION_MAX_RU_PER_S},
    {"repair", TS_BOOL, offsetof(sync_config, repair), "true",
     .help = "also give unequal partitions an equal share again"},
    {0}};

static const ts_setting SETTINGS[] = {
    {"sync", TS_OPTIONAL, 0, "false",
     .help = "a script that keeps provisioned throughput in step with the partition count",
     .rows = SYNC_SETTINGS},
    {0}};

/* The script's timer is set only while it has work, so that idle containers cost nothing. */
static void control(const void *config, void *memory, const ts_event *event, ts_actions *actions) {
    const sync_config *c = config;
    sync_state *state = memory;
    const ts_container *container = &event->container;
    if (!c->on || event->kind == TS_CREATE || isnan(container->throughput_ru_per_s)) return;
    if (event->kind == TS_START) {
        state->limit_ru_per_s =
            isnan(c->limit_ru_per_s) ? container->limit_ru_per_s : c->limit_ru_per_s;
    }
    double wanted = ceil(container->partitions * state->limit_ru_per_s * (1 - 1e-12));
    bool behind = wanted > ceil(container->throughput_ru_per_s) && !container->scaling;
    bool weak = c->repair && container->uneven && !container->scaling;
    if (event->kind == TS_TIMER) {
        state->due = false;
        if (weak) actions->act(actions, (ts_action){.kind = TS_EQUALIZE});
        if (behind) actions->act(actions, (ts_action){TS_SET_THROUGHPUT, .ru_per_s = wanted});
    } else if ((behind || weak) && !state->due) {
        state->due = true;
        double next_s = fmax(1, ceil(event->time_s / c->every_s)) * c->every_s;
        actions->act(actions, (ts_action){TS_SET_TIMER, .time_s = next_s});
    }
}

const ts_policy SYNC_POLICY = {"sync", SETTINGS, sizeof(sync_config), sizeof(sync_state),
                               .control = control};
