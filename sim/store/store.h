/* One container's partitions, throughput and data. It knows nothing of traffic or of models. */
#pragma once

#include "base/heap.h"
#include "base/key_hash.h"
#include "base/random.h"
#include "scenario/layout_spec.h"

/* A partition keeps its id for good. Once split, it only leads to its two children, and once
 * merged, to the partition that took its place. */
typedef struct {
    uint64_t low, high; /* its positions: [low, high) */
    uint32_t child;     /* the lower one, followed by the upper; 0 while it lives */
    unsigned born_s : 31;
    bool splitting : 1;
} partition;

typedef VECTOR(uint32_t) partition_ids;

/* Data that is skewed by key: when a range first holds so much, and where its split cuts it. */
struct store_skew {
    double (*reaches_s)(const void *context, uint64_t low, uint64_t high, double gb, double from_s);
    uint64_t (*cut)(const void *context, uint64_t low, uint64_t high, double now_s);
};

typedef struct {
    /* The caller sets these before store_lay_out. */
    ts_billing billing;
    double throughput_ru_per_s;  /* NAN under serverless; later set by store_set_throughput */
    double fixed_limit_ru_per_s; /* NAN unless serverless */
    bool children_inherit;       /* a split halves the parent's budget and leaves the others' */
    ts_curve data_gb;
    double imbalance;
    rng draws;
    const struct store_skew *skew; /* NULL if the data is spread evenly */
    const void *skew_context;

    VECTOR(partition) partitions;
    size_t root_count, live_count, split_count;
    unsigned rearranged; /* counts the changes of layout or shares that were not splits */
    double data_max_gb;
    heap filling; /* partitions by the container's size at which they fill; with skew, by time */

    /* All empty in the common case. */
    partition_ids roots;          /* in hash order, unless they are the first ids and alike */
    VECTOR(double) stated_shares; /* by id: of the data, where a layout gave sizes */
    VECTOR(double) shares;        /* by id: of the throughput, out of `share_sum` */
    double share_sum, share_min;
    double stranded_ru_per_s; /* the parts of budgets that are past a partition's maximum */
} store;

/* `ranges` may be NULL, for equal ones. */
void store_lay_out(store *s, size_t partitions, const layout_range *ranges, int64_t now_s);
void store_clear(store *s);

static inline bool store_is_live(const store *s, uint32_t id) {
    return s->partitions.at[id].child == 0;
}

/* Its share of the hash range. */
static inline double store_width(const store *s, uint32_t id) {
    return (double)(s->partitions.at[id].high - s->partitions.at[id].low) / (double)POSITION_END;
}

/* The roots cover the hash range in order, and every live partition descends from one. */
static inline uint32_t store_root(const store *s, size_t index) {
    return s->roots.count ? s->roots.at[index] : (uint32_t)index;
}

uint32_t store_search_roots(const store *s, uint64_t position);

static inline uint32_t store_find(const store *s, uint64_t position) {
    const partition *at = s->partitions.at;
    uint32_t id = s->roots.count ? store_search_roots(s, position)
                                 : (uint32_t)((position >> 30) * s->root_count >> 32);
    while (position >= at[id].high) id++;
    while (at[id].child) id = at[id].child + (position >= at[at[id].child].high);
    return id;
}

/* Whether store_limit holds for every partition. */
static inline bool store_is_even(const store *s) {
    return s->shares.count == 0;
}

/* Of a partition with an equal share. */
static inline double store_limit(const store *s) {
    return isnan(s->throughput_ru_per_s) ? s->fixed_limit_ru_per_s
                                         : s->throughput_ru_per_s / (double)s->live_count;
}

/* Its part of the throughput, even if that is more than it can serve. */
static inline double store_budget_of(const store *s, uint32_t id) {
    return store_is_even(s) ? store_limit(s)
                            : s->throughput_ru_per_s * s->shares.at[id] / s->share_sum;
}

static inline double store_limit_of(const store *s, uint32_t id) {
    return store_is_even(s) ? store_limit(s)
                            : MIN(store_budget_of(s, id), TS_PARTITION_MAX_RU_PER_S);
}

static inline double store_weakest_limit(const store *s) {
    return store_is_even(s) ? store_limit(s) : s->throughput_ru_per_s * s->share_min / s->share_sum;
}

/* Partitions with the same share have the same limit. */
static inline double store_share(const store *s, uint32_t id) {
    return store_is_even(s) ? 1 : s->shares.at[id];
}

/* The sum of the limits. */
static inline double store_capacity(const store *s) {
    return isnan(s->throughput_ru_per_s) ? s->fixed_limit_ru_per_s * (double)s->live_count
                                         : s->throughput_ru_per_s - s->stranded_ru_per_s;
}

/* False if it is split or splitting already, or too narrow. */
bool store_begin_split(store *s, uint32_t id);
void store_split(store *s, uint32_t id, int64_t now_s);

/* The next partition to fill up does so in this second, which is INFINITY if none will. */
double store_next_full_s(const store *s, int64_t now_s);
uint32_t store_take_full(store *s);

/* Both list live partitions, lowest first: all of them, or the widest. */
void store_list_live(const store *s, partition_ids *ids);
void store_widest(const store *s, partition_ids *ids);

/* ---- In shares.c; for provisioned throughput only */

void store_set_throughput(store *s, double ru_per_s);

/* Gives a partition this budget, or its descendants their parts of it. The total follows. */
void store_set_budget(store *s, uint32_t id, double ru_per_s);
void store_equalize(store *s);

/* ---- In merge.c */

/* Merges neighbours, narrowest first, down to `partitions` or as far as their data lets it. */
void store_merge(store *s, size_t partitions, int64_t now_s);

/* Whether it has given way to a wider partition. */
static inline bool store_is_merged(const store *s, uint32_t id) {
    const partition *p = &s->partitions.at[id], *next = &s->partitions.at[p->child];
    return p->child && next->high - next->low > p->high - p->low;
}

/* ---- For the files of this folder */

/* Its share of the data if a layout gave sizes, or else NAN. */
static inline double store_stated_share(const store *s, uint32_t id) {
    return s->stated_shares.count ? s->stated_shares.at[id] : NAN;
}

uint32_t store_add(store *s, uint64_t low, uint64_t high, double stated_share, int64_t now_s);
bool store_would_be_full(const store *s, uint64_t low, uint64_t high, double stated_share,
                         int64_t now_s);

/* Works out the sums over `shares`, and drops them if they are all equal. */
void store_sum_shares(store *s);
void store_halve_share(store *s, uint32_t parent);
