/* Burst capacity: a small partition banks its idle RU, and spends them at up to 3,000 RU/s. */
#include "offer.h"

static const double BANK_S = 300, PEAK_RU_PER_S = 3000;

static const ts_setting SETTINGS[] = {
    {"burst", TS_BOOL, 0, "false",
     .help = "a partition under 3,000 RU/s banks up to 300 s of idle capacity, starting with none"},
    {0}};

static void classify(const void *config, const ts_tenant *tenant, ts_class *rules) {
    (void)tenant;
    if (!*(const bool *)config) return;
    rules->budgets[0].bank_s = BANK_S;
    rules->budgets[0].peak_ru_per_s = PEAK_RU_PER_S;
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const ts_container *container = &event->container;
    if (event->kind != TS_REVIEW || !*(const bool *)config) return;
    if (container->billing == TS_BILL_SERVERLESS) {
        note(actions, "Azure offers no burst capacity on serverless, and it changes nothing here");
    } else if (container->limit_ru_per_s >= PEAK_RU_PER_S && !container->uneven) {
        note(actions, "burst capacity does nothing while partitions have 3,000 RU/s or more");
    }
}

const ts_policy BURST_POLICY = {"burst", SETTINGS, sizeof(bool), .classify = classify,
                                .control = control};
