/* The throughput that Azure sells, and how teams choose among it. */
#pragma once

#include "tenantsim.h"

#include <math.h>

/* Teams size a container so that its peak demand is this share of its capacity. */
#define SIZED_FOR_LOAD 0.7

#define AUTOSCALE_RU_PER_S_PER_GB 10.0
#define THROUGHPUT_MAX_RU_PER_S (TS_PARTITIONS_MAX * TS_PARTITION_MAX_RU_PER_S)

static inline bool is_autoscale(ts_billing billing) {
    return billing == TS_BILL_AUTOSCALE || billing == TS_BILL_AUTOSCALE_DYNAMIC;
}

/* Rounding error in an exact multiple must not buy one more. */
static inline double round_up(double value) {
    return ceil(value * (1 - 1e-12));
}

/* The least throughput on sale that is at least so much. */
static inline double offer_at_least(ts_billing billing, double ru_per_s) {
    double step = is_autoscale(billing) ? 1000 : 100;
    return fmax(400, fmax(1, round_up(ru_per_s / step)) * step);
}

/* The lowest throughput that the service would accept. */
static inline double offer_floor(ts_billing billing, double storage_gb, double highest_ru_per_s) {
    double manual = fmax(storage_gb, highest_ru_per_s / 100);
    if (!is_autoscale(billing)) return fmax(400, round_up(manual));
    return 1000 * fmax(1, round(AUTOSCALE_RU_PER_S_PER_GB * manual / 1000));
}

/* Raises throughput by hand to what is on sale, unless it is that high already. */
static inline void raise_by_hand(const ts_container *container, double ru_per_s,
                                 ts_actions *actions) {
    if (!(ru_per_s > container->throughput_ru_per_s * (1 + 1e-12))) return;
    actions->act(actions, (ts_action){TS_SET_THROUGHPUT, .by_hand = true,
                                      .ru_per_s = offer_at_least(container->billing, ru_per_s)});
}

static inline void note(ts_actions *actions, const char *text) {
    actions->act(actions, (ts_action){TS_NOTE, .reason = text});
}

static inline void reject(ts_actions *actions, const char *setting, const char *reason) {
    actions->act(actions, (ts_action){TS_REJECT, .setting = setting, .reason = reason});
}
