/* How a container gets its capacity: its size at the start, and the scheduled changes. */
#include "tenantsim.h"

#include <math.h>
#include <stdio.h>

enum { MANUAL, SERVERLESS, SERVERLESS_LEGACY };

static const double SIZED_FOR_LOAD = 0.7, STARTING_GB = 40;
static const double MANUAL_RU_PER_PARTITION = 6000, LEGACY_LIMIT_RU_PER_S = 5000;
static const double THROUGHPUT_MIN_RU_PER_S = 400, THROUGHPUT_STEP_RU_PER_S = 100;

typedef struct {
    int mode;
    ts_curve throughput;
    double partitions;
} capacity_config;

typedef struct {
    char reason[160];
} capacity_state;

static const ts_setting SETTINGS[] = {
    {"capacity", TS_CHOICE, offsetof(capacity_config, mode), "\"manual\"",
     .help = "provisioned, or 10,000 RU/s a partition with splits on load, or 5,000 without",
     .choices = (const char *const[]){"manual", "serverless", "serverless-legacy", NULL}},
    {"throughput", TS_CURVE, offsetof(capacity_config, throughput),
     .help = "provisioned throughput, whose points are steps; by default peak demand / 0.7, "
             "rounded up to 100, and at least 400",
     .unit = "RU/s", .min = 1, .max = TS_PARTITIONS_MAX * TS_PARTITION_MAX_RU_PER_S},
    {"partitions", TS_INTEGER, offsetof(capacity_config, partitions),
     .help = "starting count; by default throughput / 6,000, or under serverless the peak demand "
             "at 70%, and at least one for each 40 GB",
     .min = 1, .max = TS_PARTITIONS_MAX},
    {0}};

/* Rounding error in an exact multiple must not buy one more. */
static double round_up(double value) {
    return ceil(value * (1 - 1e-12));
}

static double partitions_for(const capacity_config *c, double needed, double storage_gb) {
    if (!isnan(c->partitions)) return c->partitions;
    return fmax(1, round_up(fmax(needed, storage_gb / STARTING_GB)));
}

static ts_action size_serverless(const capacity_config *c, const ts_container *container) {
    if (c->throughput.count) {
        return (ts_action){TS_REJECT, .setting = "throughput",
                           .reason =
                               "a serverless container has none; remove it, or set it to null"};
    }
    double limit = c->mode == SERVERLESS ? TS_PARTITION_MAX_RU_PER_S : LEGACY_LIMIT_RU_PER_S;
    double needed = container->peak_demand_ru_per_s / SIZED_FOR_LOAD / limit;
    return (ts_action){TS_SERVERLESS, .ru_per_s = limit,
                       .partitions = partitions_for(c, needed, container->storage_gb)};
}

/* The step in force at time 0. */
static size_t first_step(const ts_curve *steps) {
    size_t i = 0;
    while (i + 1 < steps->count && steps->points[i + 1].time_s == 0) i++;
    return i;
}

static ts_action size_provisioned(const capacity_config *c, capacity_state *state,
                                  const ts_container *container) {
    double steps = container->peak_demand_ru_per_s / SIZED_FOR_LOAD / THROUGHPUT_STEP_RU_PER_S;
    double throughput = c->throughput.count ? c->throughput.points[first_step(&c->throughput)].value
                                            : fmax(THROUGHPUT_MIN_RU_PER_S,
                                                   round_up(steps) * THROUGHPUT_STEP_RU_PER_S);
    double partitions =
        partitions_for(c, throughput / MANUAL_RU_PER_PARTITION, container->storage_gb);
    double most = partitions * TS_PARTITION_MAX_RU_PER_S;
    if (throughput <= most || !c->throughput.count) {
        return (ts_action){TS_PROVISION, .ru_per_s = fmin(throughput, most),
                           .partitions = partitions};
    }
    snprintf(state->reason, sizeof state->reason,
             "%.0f RU/s is more than %.0f partitions can hold (%.0f); it needs at least %.0f",
             throughput, partitions, most, ceil(throughput / TS_PARTITION_MAX_RU_PER_S));
    return (ts_action){TS_REJECT, .setting = "throughput", .reason = state->reason};
}

static void note_if_capped(const capacity_config *c, const ts_container *container,
                           ts_actions *actions) {
    double most = container->partitions * TS_PARTITION_MAX_RU_PER_S;
    if (c->mode != MANUAL || c->throughput.count ||
        container->peak_demand_ru_per_s / SIZED_FOR_LOAD <= most * (1 + 1e-12)) {
        return;
    }
    actions->act(actions, (ts_action){TS_NOTE, .reason = "its default throughput is cut to what "
                                                         "the stated partitions can hold"});
}

static void schedule_after(const ts_curve *steps, size_t step, ts_actions *actions) {
    if (++step >= steps->count) return;
    /* Of points that share a time, the last counts. */
    double time_s = steps->points[step].time_s;
    while (step + 1 < steps->count && steps->points[step + 1].time_s == time_s) step++;
    actions->act(actions, (ts_action){TS_SET_TIMER, .time_s = time_s, .tag = step});
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    const capacity_config *c = config;
    if (event->kind == TS_CREATE) {
        actions->act(actions, c->mode == MANUAL ? size_provisioned(c, state, &event->container)
                                                : size_serverless(c, &event->container));
    } else if (event->kind == TS_START) {
        note_if_capped(c, &event->container, actions);
        schedule_after(&c->throughput, first_step(&c->throughput), actions);
    } else if (event->kind == TS_TIMER) {
        actions->act(actions, (ts_action){TS_SET_THROUGHPUT,
                                          .ru_per_s = c->throughput.points[event->tag].value});
        schedule_after(&c->throughput, event->tag, actions);
    }
}

const ts_policy CAPACITY_POLICY = {"capacity", SETTINGS, sizeof(capacity_config),
                                   sizeof(capacity_state), .control = control};
