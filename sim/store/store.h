/* One container's partitions, throughput and data. It knows nothing of traffic or of models. */
#pragma once

#include "base/heap.h"
#include "base/key_hash.h"
#include "base/random.h"
#include "tenantsim.h"

/* A partition keeps its id for good. Once split, it only leads to its two children. */
typedef struct {
    uint64_t low, high; /* its positions: [low, high) */
    uint32_t child;     /* the lower one, followed by the upper; 0 while it lives */
    unsigned born_s : 31;
    bool splitting : 1;
} partition;

typedef VECTOR(uint32_t) partition_ids;

typedef struct {
    /* The caller sets these before store_lay_out. */
    double throughput_ru_per_s;  /* NAN under serverless */
    double fixed_limit_ru_per_s; /* NAN unless serverless */
    ts_curve data_gb;
    double imbalance;
    rng draws;

    VECTOR(partition) partitions;
    size_t root_count, live_count;
    unsigned rearranged; /* counts the changes of layout or shares that were not splits */
    double data_max_gb;
    heap filling; /* partitions by the container's size at which they are full */
} store;

void store_lay_out(store *s, size_t partitions, int64_t now_s);
void store_clear(store *s);

static inline bool store_is_live(const store *s, uint32_t id) {
    return s->partitions.at[id].child == 0;
}

/* Its share of the hash range. */
static inline double store_width(const store *s, uint32_t id) {
    return (double)(s->partitions.at[id].high - s->partitions.at[id].low) / (double)POSITION_END;
}

static inline uint32_t store_find(const store *s, uint64_t position) {
    const partition *at = s->partitions.at;
    uint32_t id = (uint32_t)((position >> 30) * s->root_count >> 32);
    while (position >= at[id].high) id++;
    while (at[id].child) id = at[id].child + (position >= at[at[id].child].high);
    return id;
}

/* Of a partition with an equal share. */
static inline double store_limit(const store *s) {
    return isnan(s->throughput_ru_per_s) ? s->fixed_limit_ru_per_s
                                         : s->throughput_ru_per_s / (double)s->live_count;
}

static inline double store_limit_of(const store *s, uint32_t id G_GNUC_UNUSED) {
    return store_limit(s);
}

/* Partitions with the same share have the same limit. */
static inline double store_share(const store *s G_GNUC_UNUSED, uint32_t id G_GNUC_UNUSED) {
    return 1;
}

static inline double store_capacity(const store *s) {
    return isnan(s->throughput_ru_per_s) ? s->fixed_limit_ru_per_s * (double)s->live_count
                                         : s->throughput_ru_per_s;
}

/* False if it is split or splitting already, or too narrow. */
bool store_begin_split(store *s, uint32_t id);
void store_split(store *s, uint32_t id, int64_t now_s);

/* The next partition to fill up does so in this second, which is INFINITY if none will. */
double store_next_full_s(const store *s, int64_t now_s);
uint32_t store_take_full(store *s);

/* Lists the widest live partitions, lowest first. */
void store_widest(const store *s, partition_ids *ids);
