#include "store/store.h"

#include "traffic/curve.h"

__extension__ typedef unsigned __int128 hash_number;

/* Drawn by range, so that models with the same layout get the same imbalance. */
static double overfill(const store *s, uint64_t low, uint64_t high) {
    rng draws = random_numbered(s->draws, low + high);
    return 1 + s->imbalance * random_uniform(&draws);
}

static bool is_skewed(const store *s) {
    return s->skew && !s->stated_shares.count;
}

static double skewed_full_s(const store *s, uint64_t low, uint64_t high, int64_t now_s) {
    double gb = TS_PARTITION_MAX_GB / overfill(s, low, high);
    return s->skew->reaches_s(s->skew_context, low, high, gb, (double)now_s);
}

static double full_at_gb(const store *s, uint64_t low, uint64_t high, double stated_share) {
    double share = isnan(stated_share)
                       ? (double)(high - low) / (double)POSITION_END * overfill(s, low, high)
                       : stated_share;
    return TS_PARTITION_MAX_GB / share * (1 - 1e-12);
}

bool store_would_be_full(const store *s, uint64_t low, uint64_t high, double stated_share,
                         int64_t now_s) {
    if (is_skewed(s)) return skewed_full_s(s, low, high, now_s) <= (double)now_s;
    return full_at_gb(s, low, high, stated_share) <= curve_at(s->data_gb, (double)now_s);
}

uint32_t store_add(store *s, uint64_t low, uint64_t high, double stated_share, int64_t now_s) {
    uint32_t id = (uint32_t)s->partitions.count;
    *vector_push(s->partitions) = (partition){low, high, .born_s = (unsigned)now_s & 0x7FFFFFFFU};
    if (!isnan(stated_share)) *vector_push(s->stated_shares) = stated_share;
    double key =
        is_skewed(s) ? skewed_full_s(s, low, high, now_s) : full_at_gb(s, low, high, stated_share);
    if (key <= (is_skewed(s) ? TS_DURATION_MAX_S : s->data_max_gb)) {
        heap_push(&s->filling, (heap_entry){.key = key, .item = id});
    }
    return id;
}

static void lay_out_ranges(store *s, const layout_range *ranges, int64_t now_s) {
    double gb = 0;
    for (size_t i = 0; i < s->root_count; i++) gb += ranges[i].gb;
    for (size_t i = 0; i < s->root_count; i++) {
        uint64_t low = i ? ranges[i - 1].high : 0;
        double share = gb > 0 ? ranges[i].gb / gb : NAN;
        *vector_push(s->roots) = store_add(s, low, ranges[i].high, share, now_s);
        if (isfinite(s->throughput_ru_per_s + ranges[i].ru_per_s)) {
            *vector_push(s->shares) = ranges[i].ru_per_s;
        }
    }
    store_sum_shares(s);
}

void store_lay_out(store *s, size_t partitions, const layout_range *ranges, int64_t now_s) {
    s->root_count = s->live_count = partitions;
    s->data_max_gb = curve_max(s->data_gb);
    vector_reserve(s->partitions, partitions);
    if (ranges) {
        lay_out_ranges(s, ranges, now_s);
        return;
    }
    hash_number width = ((hash_number)POSITION_END << 64) / partitions;
    for (size_t i = 0; i < partitions; i++) {
        uint64_t high = i + 1 < partitions ? (uint64_t)((i + 1) * width >> 64) : POSITION_END;
        store_add(s, (uint64_t)(i * width >> 64), high, NAN, now_s);
    }
}

void store_clear(store *s) {
    vector_free(s->partitions);
    vector_free(s->filling.entries);
    vector_free(s->roots);
    vector_free(s->stated_shares);
    vector_free(s->shares);
}

uint32_t store_search_roots(const store *s, uint64_t position) {
    size_t low = 0, high = s->roots.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (s->partitions.at[s->roots.at[middle]].high <= position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return s->roots.at[low];
}

bool store_begin_split(store *s, uint32_t id) {
    partition *p = &s->partitions.at[id];
    if (p->child || p->splitting || p->high - p->low < 2) return false;
    p->splitting = true;
    return true;
}

void store_split(store *s, uint32_t id, int64_t now_s) {
    partition parent = s->partitions.at[id];
    uint64_t middle = parent.low + (parent.high - parent.low) / 2;
    if (is_skewed(s)) {
        middle = s->skew->cut(s->skew_context, parent.low, parent.high, (double)now_s);
    }
    s->partitions.at[id].child = (uint32_t)s->partitions.count;
    double stated_share = store_stated_share(s, id) / 2;
    store_add(s, parent.low, middle, stated_share, now_s);
    store_add(s, middle, parent.high, stated_share, now_s);
    if (!store_is_even(s) || s->children_inherit) store_halve_share(s, id);
    s->live_count++;
    s->split_count++;
}

double store_next_full_s(const store *s, int64_t now_s) {
    if (!s->filling.entries.count) return INFINITY;
    if (is_skewed(s)) return floor(heap_least(&s->filling) + 1e-3);
    /* The slack undoes the one in full_at_gb, which is there for data that stops at 50 GB. */
    return floor(curve_reaches(s->data_gb, (double)now_s, heap_least(&s->filling)) + 1e-3);
}

uint32_t store_take_full(store *s) {
    return (uint32_t)heap_pop(&s->filling).item;
}

/* Equal cuts of the range differ by one position, which is no reason to go first. */
static void list_wide(const store *s, uint32_t id, uint64_t widest, partition_ids *ids) {
    const partition *p = &s->partitions.at[id];
    if (p->high - p->low + 2 < widest) return;
    if (!p->child) {
        *vector_push(*ids) = id;
        return;
    }
    list_wide(s, p->child, widest, ids);
    list_wide(s, p->child + 1, widest, ids);
}

static void list_from_roots(const store *s, uint64_t width, partition_ids *ids) {
    ids->count = 0;
    for (size_t i = 0; i < s->root_count; i++) list_wide(s, store_root(s, i), width, ids);
}

void store_list_live(const store *s, partition_ids *ids) {
    list_from_roots(s, 0, ids);
}

void store_widest(const store *s, partition_ids *ids) {
    uint64_t widest = 0;
    for (size_t id = 0; id < s->partitions.count; id++) {
        const partition *p = &s->partitions.at[id];
        if (!p->child) widest = MAX(widest, p->high - p->low);
    }
    list_from_roots(s, widest, ids);
}
