/* Unequal shares of a container's throughput. */
#include "store/store.h"

static double stranded_in(const store *s, uint32_t id) {
    return MAX(0, store_budget_of(s, id) - TS_PARTITION_MAX_RU_PER_S);
}

static void start_shares(store *s) {
    if (!store_is_even(s)) return;
    vector_reserve(s->shares, s->partitions.count);
    while (s->shares.count < s->partitions.count) s->shares.at[s->shares.count++] = 1;
    s->share_sum = (double)s->live_count;
    s->share_min = 1;
}

void store_sum_shares(store *s) {
    double share_max = 0;
    s->share_sum = s->stranded_ru_per_s = 0;
    s->share_min = INFINITY;
    for (uint32_t id = 0; id < s->shares.count; id++) {
        if (!store_is_live(s, id)) continue;
        s->share_sum += s->shares.at[id];
        s->share_min = MIN(s->share_min, s->shares.at[id]);
        share_max = MAX(share_max, s->shares.at[id]);
    }
    if (!store_is_even(s) && share_max == s->share_min) store_equalize(s);
    for (uint32_t id = 0; id < s->shares.count; id++) {
        if (store_is_live(s, id)) s->stranded_ru_per_s += stranded_in(s, id);
    }
}

/* The sums are kept up in place, since a large container has millions of splits. */
void store_halve_share(store *s, uint32_t parent) {
    start_shares(s);
    uint32_t child = s->partitions.at[parent].child;
    vector_reserve(s->shares, s->partitions.count);
    s->shares.count = s->partitions.count;
    s->shares.at[child] = s->shares.at[child + 1] = s->shares.at[parent] / 2;
    s->share_min = MIN(s->share_min, s->shares.at[child]);
    s->stranded_ru_per_s += 2 * stranded_in(s, child) - stranded_in(s, parent);
}

void store_set_throughput(store *s, double ru_per_s) {
    s->throughput_ru_per_s = ru_per_s;
    store_sum_shares(s);
}

/* Returns the share that they had. */
static double replace_share(store *s, uint32_t id, double share) {
    uint32_t child = s->partitions.at[id].child;
    if (child) return replace_share(s, child, share / 2) + replace_share(s, child + 1, share / 2);
    double before = s->shares.at[id];
    s->shares.at[id] = share;
    return before;
}

void store_set_budget(store *s, uint32_t id, double ru_per_s) {
    start_shares(s);
    double ru_per_share = s->throughput_ru_per_s / s->share_sum;
    double before_ru_per_s = replace_share(s, id, ru_per_s / ru_per_share) * ru_per_share;
    s->rearranged++;
    /* Rounding error must not show in a total that people typed in parts. */
    store_set_throughput(s,
                         round((s->throughput_ru_per_s + ru_per_s - before_ru_per_s) * 1e6) / 1e6);
}

void store_equalize(store *s) {
    if (store_is_even(s)) return;
    s->shares.count = 0;
    s->stranded_ru_per_s = 0;
    s->throughput_ru_per_s =
        MIN(s->throughput_ru_per_s, (double)s->live_count * TS_PARTITION_MAX_RU_PER_S);
    s->rearranged++;
}
