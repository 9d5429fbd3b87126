/* Partition merges, which an operator starts at stated times. */
#include "offer.h"

static const double MERGED_GB = 40;

typedef struct {
    double at_s, partitions;
} merge;

static const ts_setting MERGE_SETTINGS[] = {
    {"at", TS_TIME, offsetof(merge, at_s), .help = "when it starts; it takes `split_time`",
     .max = TS_DURATION_MAX_S, .required = true},
    {"partitions", TS_INTEGER, offsetof(merge, partitions),
     .help = "the count to reach; by default the fewest that hold the throughput, and 40 GB each",
     .min = 1, .max = TS_PARTITIONS_MAX, .assumed = true},
    {0}};

static const ts_setting SETTINGS[] = {{"merge", TS_LIST, 0, .help = "merges of partitions",
                                       .max = 1000, .rows = MERGE_SETTINGS,
                                       .item_size = sizeof(merge)},
                                      {0}};

static double fewest_partitions(const ts_container *container) {
    return round_up(fmax(container->throughput_ru_per_s / TS_PARTITION_MAX_RU_PER_S,
                         container->storage_gb / MERGED_GB));
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const ts_list *list = config;
    const merge *merges = list->items;
    for (size_t i = 0; event->kind == TS_START && i < list->count; i++) {
        if (event->container.billing == TS_BILL_SERVERLESS) {
            reject(actions, "merge", "a serverless container cannot be merged");
        }
        actions->act(actions, (ts_action){TS_SET_TIMER, .time_s = merges[i].at_s, .tag = i});
    }
    if (event->kind != TS_TIMER) return;
    double partitions = merges[event->tag].partitions;
    if (isnan(partitions)) partitions = fewest_partitions(&event->container);
    actions->act(actions, (ts_action){TS_MERGE, .partitions = partitions, .by_hand = true});
}

const ts_policy MERGE_POLICY = {"merge", SETTINGS, sizeof(ts_list), .control = control};
