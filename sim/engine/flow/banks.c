/* A steady state has a full bank under the limit and an empty one over it. But a daily peak can
 * live on its bank for an hour, so each group's is followed here by its mean load. */
#include "engine/flow/flow.h"

/* A partition that draws on its bank fares like one at this load with a full bank. */
static const double AS_IF_LOAD = 0.9;

double banks_banked_s(const flow_container *x, const group *g, int64_t now_s) {
    /* A new partition has nothing, and a container with no traffic has no minutes. */
    int64_t born_s = x->container->store.partitions.at[g->members.at[0]].born_s;
    double idle_s = (double)(now_s - MAX(g->banked_until_s, born_s));
    return MIN(g->banked_s + MAX(0, idle_s), x->bundles.bank_s);
}

void banks_advance(flow_container *x, int64_t from_s, int64_t until_s) {
    for (size_t i = 0; x->bundles.has_bank && i < x->groups.live.count; i++) {
        group *g = x->groups.live.at[i];
        double spare = 1 - MIN(g->load.mean_ru, x->bundles.bank_peak_ru_per_s) / g->limit_ru_per_s;
        double banked_s = banks_banked_s(x, g, from_s) + spare * (double)(until_s - from_s);
        g->banked_s = CLAMP(banked_s, 0, x->bundles.bank_s);
        g->banked_until_s = until_s;
    }
}

/* The bank counts if it lasts for half of the minute. */
double banks_limit_ru_per_s(const flow_container *x, const group *g) {
    double limit = g->limit_ru_per_s, load = g->load.mean_ru;
    if (load <= limit || g->banked_s <= 0) return limit;
    double lifted = MIN(load / AS_IF_LOAD, x->bundles.bank_peak_ru_per_s);
    return (MIN(load, lifted) - limit) * MINUTE_S / 2 <= g->banked_s * limit ? MAX(limit, lifted)
                                                                             : limit;
}
