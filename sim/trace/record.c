/* Positions are hashes, so a radix sort on a few of their bits leaves a second all but sorted, at a
 * tenth of the cost of comparing. */
#include "trace/record.h"

enum { FEW = 24, MOVES_EACH = 4, SMALL_DIGIT_BITS = 8, DIGIT_BITS = 11, POSITION_BITS = 62 };

/* Each round sorts by 32 bits: some of the position, and then some of the rest's hash. */
static const struct { unsigned skipped_bits, position_bits; } ROUNDS[] = {{0, 22}, {22, 10}};

static inline uint64_t rest_hash(const record *r, const uint64_t *ranks) {
    uint64_t ru;
    memcpy(&ru, &r->row.ru, sizeof ru);
    return (ranks[r->row.tenant] + r->row.priority + (ru ^ ru >> 32)) * 0x9e3779b97f4a7c15U;
}

static inline int compare(const record *a, const record *b, const uint64_t *ranks) {
    if (a->second != b->second) return COMPARE(a->second, b->second);
    if (a->row.position != b->row.position) return COMPARE(a->row.position, b->row.position);
    uint64_t left = rest_hash(a, ranks), right = rest_hash(b, ranks);
    if (left != right) return COMPARE(left, right);
    if (a->row.ru != b->row.ru) return COMPARE(a->row.ru, b->row.ru);
    return COMPARE(ranks[a->row.tenant], ranks[b->row.tenant]);
}

static int compare_slowly(gconstpointer a, gconstpointer b, gpointer ranks) {
    return compare(a, b, ranks);
}

/* An insertion sort that gives up, with no record lost, once it has made `moves`. */
static bool tidy(record *records, size_t count, size_t moves, const uint64_t *ranks) {
    for (size_t i = 1; i < count; i++) {
        if (G_LIKELY(compare(&records[i - 1], &records[i], ranks) <= 0)) continue;
        record next = records[i];
        size_t at = i;
        do {
            records[at] = records[at - 1];
        } while (--at > 0 && compare(&records[at - 1], &next, ranks) > 0);
        records[at] = next;
        if (i - at > moves) return false;
        moves -= i - at;
    }
    return true;
}

/* The sorter's entries hold a key of `key_bits` above each record's index. */
static void sort_by_entries(record *records, size_t count, unsigned key_bits, record_sorter *s) {
    uint64_t *from = s->entries.at, *to = from + count;
    unsigned bits = count >> DIGIT_BITS ? DIGIT_BITS : SMALL_DIGIT_BITS, mask = (1U << bits) - 1;
    for (unsigned shift = 32; shift < 32 + key_bits; shift += bits) {
        uint32_t starts[(1 << DIGIT_BITS) + 1];
        memset(starts, 0, (mask + 2) * sizeof *starts);
        for (size_t i = 0; i < count; i++) starts[(from[i] >> shift & mask) + 1]++;
        for (unsigned digit = 1; digit <= mask; digit++) starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++) to[starts[from[i] >> shift & mask]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    memcpy(s->spare.at, records, count * sizeof *records);
    for (size_t i = 0; i < count; i++) records[i] = s->spare.at[(uint32_t)from[i]];
}

/* Of records that share their second and the bits of their positions that earlier rounds took. */
static void sort_round(record *records, size_t count, size_t round, record_sorter *s) {
    const uint64_t *ranks = *s->tenant_ranks;
    if (count <= FEW) {
        tidy(records, count, SIZE_MAX, ranks);
        return;
    }
    if (round == G_N_ELEMENTS(ROUNDS)) {
        g_qsort_with_data(records, (gint)count, sizeof *records, compare_slowly, *s->tenant_ranks);
        return;
    }
    unsigned bits = ROUNDS[round].position_bits;
    unsigned shift = POSITION_BITS - ROUNDS[round].skipped_bits - bits;
    for (size_t i = 0; i < count; i++) {
        uint64_t key =
            records[i].row.position >> shift << (64 - bits) | rest_hash(&records[i], ranks) >> bits;
        s->entries.at[i] = key >> 32 << 32 | i;
    }
    sort_by_entries(records, count, 32, s);
    if (tidy(records, count, MOVES_EACH * count, ranks)) return;
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint64_t shared = records[start].row.position >> shift & ((1U << bits) - 1);
        while (end < count && (records[end].row.position >> shift & ((1U << bits) - 1)) == shared) {
            end++;
        }
        sort_round(records + start, end - start, round + 1, s);
    }
}

static void sort_by_second(record *records, size_t count, record_sorter *s) {
    int64_t first_s = records->second, last_s = first_s;
    bool ordered = true;
    for (size_t i = 1; i < count; i++) {
        ordered &= records[i].second >= last_s;
        first_s = MIN(first_s, records[i].second);
        last_s = MAX(last_s, records[i].second);
    }
    unsigned bits = ordered ? 0 : g_bit_storage((gulong)(last_s - first_s));
    for (unsigned done = 0; done < bits; done += 32) {
        for (size_t i = 0; i < count; i++) {
            s->entries.at[i] = (uint64_t)(records[i].second - first_s) >> done << 32 | i;
        }
        sort_by_entries(records, count, MIN(bits - done, 32), s);
    }
}

/* A count too large for one record fills it, and leaves the remainder in the next. */
static size_t merge_alike(record *records, size_t count) {
    record *last = records;
    for (const record *r = records + 1; r < records + count; r++) {
        bool alike = (r->row.position == last->row.position) & (r->second == last->second) &
                     (r->row.tenant == last->row.tenant) & (r->row.priority == last->row.priority) &
                     (r->row.ru == last->row.ru);
        if (!alike) {
            *++last = *r;
            continue;
        }
        uint64_t sum = (uint64_t)last->row.count + r->row.count;
        if (sum > UINT32_MAX) {
            last->row.count = UINT32_MAX;
            sum -= UINT32_MAX;
            *++last = *r;
        }
        last->row.count = (uint32_t)sum;
    }
    return (size_t)(last + 1 - records);
}

void records_settle(record_list *records, record_sorter *sorter) {
    record *all = records->at;
    size_t count = records->count;
    if (!count) return;
    vector_reserve(sorter->spare, count);
    vector_reserve(sorter->entries, 2 * count);
    sort_by_second(all, count, sorter);
    for (size_t start = 0, end = 0; start < count; start = end) {
        if (all[start].second == all[count - 1].second) end = count;
        while (end < count && all[end].second == all[start].second) end++;
        sort_round(all + start, end - start, 0, sorter);
    }
    records->count = merge_alike(all, count);
}

void record_sorter_clear(record_sorter *sorter) {
    vector_free(sorter->spare);
    vector_free(sorter->entries);
    *sorter = (record_sorter){.tenant_ranks = sorter->tenant_ranks};
}
