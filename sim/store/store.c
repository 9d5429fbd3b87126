#include "store/store.h"

#include "traffic/curve.h"

__extension__ typedef unsigned __int128 hash_number;

static void add_partition(store *s, uint64_t low, uint64_t high, int64_t now_s) {
    uint32_t id = (uint32_t)s->partitions.count;
    *vector_push(s->partitions) = (partition){low, high, .born_s = (unsigned)now_s & 0x7FFFFFFFU};
    /* Drawn by range, so that models with the same layout get the same imbalance. */
    rng draws = random_numbered(s->draws, low + high);
    double share = store_width(s, id) * (1 + s->imbalance * random_uniform(&draws));
    double full_at_gb = TS_PARTITION_MAX_GB / share * (1 - 1e-12);
    if (full_at_gb <= s->data_max_gb) {
        heap_push(&s->filling, (heap_entry){.key = full_at_gb, .item = id});
    }
}

void store_lay_out(store *s, size_t partitions, int64_t now_s) {
    s->root_count = s->live_count = partitions;
    s->data_max_gb = curve_max(s->data_gb);
    vector_reserve(s->partitions, partitions);
    hash_number width = ((hash_number)POSITION_END << 64) / partitions;
    for (size_t i = 0; i < partitions; i++) {
        uint64_t high = i + 1 < partitions ? (uint64_t)((i + 1) * width >> 64) : POSITION_END;
        add_partition(s, (uint64_t)(i * width >> 64), high, now_s);
    }
}

void store_clear(store *s) {
    vector_free(s->partitions);
    vector_free(s->filling.entries);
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
    s->partitions.at[id].child = (uint32_t)s->partitions.count;
    add_partition(s, parent.low, middle, now_s);
    add_partition(s, middle, parent.high, now_s);
    s->live_count++;
}

double store_next_full_s(const store *s, int64_t now_s) {
    if (!s->filling.entries.count) return INFINITY;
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

void store_widest(const store *s, partition_ids *ids) {
    uint64_t widest = 0;
    for (size_t id = 0; id < s->partitions.count; id++) {
        const partition *p = &s->partitions.at[id];
        if (!p->child) widest = MAX(widest, p->high - p->low);
    }
    ids->count = 0;
    for (uint32_t id = 0; id < s->root_count; id++) list_wide(s, id, widest, ids);
}
