/* Throughput that an operator gives to single partitions at stated times. */
#include "offer.h"

typedef struct {
    double at_s, partition, ru_per_s;
    const char *key;
    bool equal;
} change;

static const ts_setting CHANGE_SETTINGS[] = {
    {"at", TS_TIME, offsetof(change, at_s), "0", .help = "when", .max = TS_DURATION_MAX_S},
    {"key", TS_PLAIN, offsetof(change, key), .max = 3,
     .help = "the partition that holds this stored key"},
    {"partition", TS_INTEGER, offsetof(change, partition),
     .help = "or the one with this number, from 0 in hash order", .max = TS_PARTITIONS_MAX},
    {"throughput", TS_NUMBER, offsetof(change, ru_per_s),
     .help = "its new budget; past 10,000 it splits, and each child gets half", .unit = "RU/s",
     .min = 1, .max = 2 * TS_PARTITION_MAX_RU_PER_S},
    {"equal", TS_BOOL, offsetof(change, equal),
     .help = "in place of those three, go back to equal shares"},
    {0}};

static const ts_setting SETTINGS[] = {
    {"redistribute", TS_LIST, 0, .help = "budgets for single partitions; the total follows them",
     .max = 1000, .rows = CHANGE_SETTINGS, .item_size = sizeof(change)},
    {0}};

static bool is_complete(const change *c) {
    int targets = (c->key != NULL) + !isnan(c->partition);
    return c->equal ? targets == 0 && isnan(c->ru_per_s) : targets == 1 && !isnan(c->ru_per_s);
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const ts_list *list = config;
    const change *changes = list->items;
    for (size_t i = 0; event->kind == TS_START && i < list->count; i++) {
        if (event->container.billing == TS_BILL_SERVERLESS) {
            reject(actions, "redistribute", "a serverless container has no throughput");
        } else if (!is_complete(&changes[i])) {
            reject(
                actions, "redistribute",
                "each entry needs `throughput` with `key` or `partition`, or else `equal` alone");
        }
        actions->act(actions, (ts_action){TS_SET_TIMER, .time_s = changes[i].at_s, .tag = i});
    }
    if (event->kind != TS_TIMER) return;
    const change *c = &changes[event->tag];
    actions->act(actions,
                 (ts_action){c->equal ? TS_EQUALIZE : TS_REDISTRIBUTE, c->ru_per_s, .key = c->key,
                             .partition = (uint32_t)fmax(0, c->partition), .by_hand = true});
}

const ts_policy REDISTRIBUTE_POLICY = {"redistribute", SETTINGS, sizeof(ts_list),
                                       .control = control};
