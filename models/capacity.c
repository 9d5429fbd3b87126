/* How a container gets its capacity: its size at the start, and the scheduled changes. */
#include "offer.h"

#include <stdio.h>

enum { MANUAL, AUTOSCALE, SERVERLESS, SERVERLESS_LEGACY };

static const double STARTING_GB = 40;
static const double MANUAL_RU_PER_PARTITION = 6000, LEGACY_LIMIT_RU_PER_S = 5000;

typedef struct {
    int mode;
    ts_curve throughput;
    double partitions, highest_ru_per_s;
    bool dynamic, floor;
} capacity_config;

static const ts_setting SETTINGS[] = {
    {"capacity", TS_CHOICE, offsetof(capacity_config, mode), "\"manual\"",
     .help = "provisioned, at a fixed or an autoscaled price; or 10,000 RU/s a partition with "
             "splits on load, or 5,000 without",
     .choices =
         (const char *const[]){"manual", "autoscale", "serverless", "serverless-legacy", NULL}},
    {"throughput", TS_CURVE, offsetof(capacity_config, throughput),
     .help = "provisioned throughput or the autoscale maximum, whose points are steps; by default "
             "peak demand / 0.7, rounded up to 100 (autoscale: 1,000), and at least 400",
     .unit = "RU/s", .min = 1, .max = THROUGHPUT_MAX_RU_PER_S},
    {"partitions", TS_INTEGER, offsetof(capacity_config, partitions),
     .help = "starting count; by default throughput / 6,000 (autoscale: 10,000), or under "
             "serverless the peak demand at 70%, and at least one for each 40 GB",
     .min = 1, .max = TS_PARTITIONS_MAX},
    {"dynamic_scaling", TS_BOOL, offsetof(capacity_config, dynamic), "true",
     .help = "autoscale bills each partition's own peak, and not the hottest one's for all"},
    {"throughput_floor", TS_BOOL, offsetof(capacity_config, floor), "true",
     .help = "a step down stops at the service's floor, which data and past throughput set"},
    {"highest_throughput", TS_NUMBER, offsetof(capacity_config, highest_ru_per_s),
     .help = "the most that it had before the run, which counts toward the floor", .unit = "RU/s",
     .max = THROUGHPUT_MAX_RU_PER_S},
    {0}};

static ts_billing billing_of(const capacity_config *c) {
    if (c->mode == AUTOSCALE) return c->dynamic ? TS_BILL_AUTOSCALE_DYNAMIC : TS_BILL_AUTOSCALE;
    return c->mode == MANUAL ? TS_BILL_MANUAL : TS_BILL_SERVERLESS;
}

static double partitions_for(const capacity_config *c, const ts_container *container,
                             double needed) {
    if (container->partitions > 0) return container->partitions;
    if (!isnan(c->partitions)) return c->partitions;
    return fmax(1, round_up(fmax(needed, container->storage_gb / STARTING_GB)));
}

/* More partitions bring no relief from cross-partition queries, so those get at most 90% of one. */
static double partitions_for_demand(const capacity_config *c, const ts_container *container,
                                    double each_ru_per_s) {
    double room = each_ru_per_s * SIZED_FOR_LOAD;
    room = fmax(room - container->peak_fan_out_ru_per_s, room / 10);
    return partitions_for(c, container, container->peak_demand_ru_per_s / room);
}

static double throughput_for_demand(const ts_container *container, double partitions) {
    return (container->peak_demand_ru_per_s + partitions * container->peak_fan_out_ru_per_s) /
           SIZED_FOR_LOAD;
}

static ts_action size_serverless(const capacity_config *c, const ts_container *container) {
    if (c->throughput.count || !isnan(container->throughput_ru_per_s)) {
        return (ts_action){TS_REJECT, .setting = c->throughput.count ? "throughput" : "layout",
                           .reason = "a serverless container has no throughput; remove it, or set "
                                     "it to null"};
    }
    double limit = c->mode == SERVERLESS ? TS_PARTITION_MAX_RU_PER_S : LEGACY_LIMIT_RU_PER_S;
    return (ts_action){TS_SERVERLESS, .ru_per_s = limit,
                       .partitions = partitions_for_demand(c, container, limit)};
}

/* The step in force at time 0. */
static size_t first_step(const ts_curve *steps) {
    size_t i = 0;
    while (i + 1 < steps->count && steps->points[i + 1].time_s == 0) i++;
    return i;
}

static ts_action size_provisioned(const capacity_config *c, const ts_container *container) {
    double each = c->mode == MANUAL ? MANUAL_RU_PER_PARTITION : TS_PARTITION_MAX_RU_PER_S;
    ts_action size = {TS_PROVISION, container->throughput_ru_per_s, .billing = billing_of(c)};
    if (c->throughput.count) size.ru_per_s = c->throughput.points[first_step(&c->throughput)].value;
    if (isnan(size.ru_per_s)) {
        size.partitions = partitions_for_demand(c, container, each);
        size.ru_per_s =
            fmin(offer_at_least(size.billing, throughput_for_demand(container, size.partitions)),
                 size.partitions * TS_PARTITION_MAX_RU_PER_S);
    } else {
        size.partitions = partitions_for(c, container, size.ru_per_s / each);
    }
    return size;
}

static void create(const capacity_config *c, const ts_container *container, ts_actions *actions) {
    if (container->partitions > 0 && c->partitions > 0 && c->partitions != container->partitions) {
        reject(actions, "partitions", "differs from the number of ranges in `layout`; remove it");
    }
    actions->act(actions, c->mode >= SERVERLESS ? size_serverless(c, container)
                                                : size_provisioned(c, container));
}

static double floor_of(const capacity_config *c, const ts_container *container) {
    if (!c->floor) return 0;
    return offer_floor(container->billing, container->storage_gb,
                       fmax(container->highest_ru_per_s, c->highest_ru_per_s));
}

static void note_start(const capacity_config *c, const ts_container *container,
                       ts_actions *actions) {
    double throughput = container->throughput_ru_per_s;
    if (!c->throughput.count && throughput == container->partitions * TS_PARTITION_MAX_RU_PER_S &&
        throughput_for_demand(container, container->partitions) > throughput * (1 + 1e-12)) {
        note(actions, "its default throughput is cut to what its partitions can hold");
    }
    /* An autoscale maximum rises by itself to what its data needs. */
    if (c->mode == MANUAL && throughput < floor_of(c, container)) {
        char text[160];
        snprintf(text, sizeof text, "it starts at %.0f RU/s, below the service's floor of %.0f",
                 throughput, floor_of(c, container));
        note(actions, text);
    }
}

static void take_step(const capacity_config *c, const ts_event *event, ts_actions *actions) {
    const ts_container *container = &event->container;
    double wanted = c->throughput.points[event->tag].value;
    double least = fmin(floor_of(c, container), container->throughput_ru_per_s);
    if (wanted < least && !container->scaling) {
        char text[160];
        snprintf(text, sizeof text, "the step down to %.0f RU/s stopped at the floor of %.0f",
                 wanted, floor_of(c, container));
        note(actions, text);
        wanted = least;
    }
    actions->act(actions, (ts_action){TS_SET_THROUGHPUT, wanted, .by_hand = true});
}

static void schedule_after(const ts_curve *steps, size_t step, ts_actions *actions) {
    if (++step >= steps->count) return;
    /* Of points that share a time, the last counts. */
    double time_s = steps->points[step].time_s;
    while (step + 1 < steps->count && steps->points[step + 1].time_s == time_s) step++;
    actions->act(actions, (ts_action){TS_SET_TIMER, .time_s = time_s, .tag = step});
}

static void review(const capacity_config *c, const ts_container *container, ts_actions *actions) {
    double most = container->throughput_ru_per_s;
    bool on_sale = true;
    for (size_t i = 0; i < c->throughput.count; i++) {
        double step = c->throughput.points[i].value;
        most = fmax(most, step);
        on_sale &= c->mode == MANUAL || step == offer_at_least(container->billing, step);
    }
    if (!on_sale) note(actions, "Azure sells an autoscale maximum only in steps of 1,000 RU/s");
    if (container->peak_demand_ru_per_s > most * (1 + 1e-9)) {
        char text[160];
        snprintf(text, sizeof text,
                 "its peak demand of %.0f RU/s is more than its throughput of %.0f",
                 container->peak_demand_ru_per_s, most);
        note(actions, text);
    }
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const capacity_config *c = config;
    if (event->kind == TS_CREATE) {
        create(c, &event->container, actions);
    } else if (event->kind == TS_START) {
        note_start(c, &event->container, actions);
        schedule_after(&c->throughput, first_step(&c->throughput), actions);
    } else if (event->kind == TS_TIMER) {
        take_step(c, event, actions);
        schedule_after(&c->throughput, event->tag, actions);
    } else if (event->kind == TS_REVIEW && c->mode < SERVERLESS) {
        review(c, &event->container, actions);
    }
}

const ts_policy CAPACITY_POLICY = {"capacity", SETTINGS, sizeof(capacity_config),
                                   .control = control};
