#include "store/store.h"

/* Neighbouring live partitions that will become one. It is named by its first. */
typedef struct {
    size_t previous, next; /* `next` is 0 once it has joined the one before */
    uint64_t low, high;
    double stated_share;
    bool splitting;
} stretch;

typedef struct {
    const store *store;
    int64_t now_s;
    stretch *stretches;
    size_t count;
    heap pairs; /* stretches, by their width together with the next */
} merger;

static double pair_width(const merger *m, size_t first) {
    const stretch *left = &m->stretches[first];
    /* Equal cuts of the range differ in their last bits, which is no reason to go first. */
    return (float)(m->stretches[left->next].high - left->low);
}

static bool can_join_next(const merger *m, size_t first) {
    const stretch *left = &m->stretches[first], *right = &m->stretches[left->next];
    return left->next && left->next < m->count && !left->splitting && !right->splitting &&
           !store_would_be_full(m->store, left->low, right->high,
                                left->stated_share + right->stated_share, m->now_s);
}

static void offer_pair(merger *m, size_t first) {
    if (!can_join_next(m, first)) return;
    heap_push(&m->pairs, (heap_entry){.key = pair_width(m, first), .item = first});
}

static void join_next(merger *m, size_t first) {
    stretch *left = &m->stretches[first], *right = &m->stretches[left->next];
    left->high = right->high;
    left->stated_share += right->stated_share;
    left->next = right->next;
    right->next = 0;
    if (left->next < m->count) m->stretches[left->next].previous = first;
    if (first > 0) offer_pair(m, left->previous);
    offer_pair(m, first);
}

static uint32_t replace(store *s, const stretch *whole, const uint32_t *ids, size_t count,
                        int64_t now_s) {
    if (count == 1) return ids[0];
    double share = 0;
    for (size_t i = 0; i < count; i++) {
        share += store_share(s, ids[i]);
        s->partitions.at[ids[i]].child = (uint32_t)s->partitions.count;
    }
    if (!store_is_even(s)) *vector_push(s->shares) = share;
    return store_add(s, whole->low, whole->high, whole->stated_share, now_s);
}

void store_merge(store *s, size_t partitions, int64_t now_s) {
    partition_ids live = {0};
    store_list_live(s, &live);
    merger m = {s, now_s, g_new(stretch, live.count), .count = live.count};
    for (size_t i = 0; i < live.count; i++) {
        const partition *p = &s->partitions.at[live.at[i]];
        m.stretches[i] = (stretch){
            i - 1, i + 1, p->low, p->high, store_stated_share(s, live.at[i]), p->splitting};
    }
    for (size_t i = 0; i < live.count; i++) offer_pair(&m, i);
    while (s->live_count > partitions && m.pairs.entries.count) {
        heap_entry pair = heap_pop(&m.pairs);
        if (!can_join_next(&m, pair.item) || pair_width(&m, pair.item) != pair.key) continue;
        join_next(&m, pair.item);
        s->live_count--;
    }
    s->roots.count = 0;
    for (size_t i = 0; i < live.count; i = m.stretches[i].next) {
        const stretch *whole = &m.stretches[i];
        *vector_push(s->roots) = replace(s, whole, live.at + i, whole->next - i, now_s);
    }
    s->root_count = s->roots.count;
    s->rearranged++;
    store_sum_shares(s);
    vector_free(live);
    vector_free(m.pairs.entries);
    g_free(m.stretches);
}
