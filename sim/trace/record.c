/* A radix sort that splits on the highest bits in which its records differ. Positions are hashes,
 * so one split nearly sorts a second, at a tenth of the cost of comparing. */
#include "trace/record.h"

enum { BY_SECOND, BY_POSITION, BY_TENANT, BY_COST, LEVELS };
enum { FEW = 16, BUCKET_BITS_MAX = 17 };

static inline uint64_t sort_key(const record *r, int level, const uint64_t *ranks) {
    if (level == BY_SECOND) return (uint64_t)r->second ^ UINT64_C(1) << 63;
    if (level == BY_POSITION) return r->row.position;
    if (level == BY_TENANT) return ranks[r->row.tenant] << 2 | r->row.priority;
    uint64_t bits; /* costs are not negative, so their bits sort as they do */
    memcpy(&bits, &r->row.ru, sizeof bits);
    return bits;
}

static inline bool goes_before(const record *a, const record *b, const uint64_t *ranks) {
    if (a->second != b->second) return a->second < b->second;
    if (a->row.position != b->row.position) return a->row.position < b->row.position;
    uint64_t left = sort_key(a, BY_TENANT, ranks), right = sort_key(b, BY_TENANT, ranks);
    return left != right ? left < right : a->row.ru < b->row.ru;
}

/* `to` may be `from`. */
static void insert_each(const record *from, record *to, size_t count, const uint64_t *ranks) {
    for (size_t i = 0; i < count; i++) {
        record next = from[i];
        size_t at = i;
        for (; at > 0 && goes_before(&next, &to[at - 1], ranks); at--) to[at] = to[at - 1];
        to[at] = next;
    }
}

/* Leaves every record among a few that it may still have to change places with. */
static void split(record *records, record *spare, size_t count, int level, const uint64_t *ranks) {
    uint64_t low = 0, high = 0;
    for (level--; low == high;) {
        if (++level == LEVELS) return;
        low = UINT64_MAX, high = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t key = sort_key(&records[i], level, ranks);
            low = MIN(low, key);
            high = MAX(high, key);
        }
    }
    unsigned bits = MIN(g_bit_storage(count), BUCKET_BITS_MAX), range = g_bit_storage(high - low);
    unsigned shift = range > bits ? range - bits : 0;
    size_t buckets = ((high - low) >> shift) + 1;
    g_autofree uint32_t *ends = g_new0(uint32_t, buckets + 1);
    for (size_t i = 0; i < count; i++) {
        ends[((sort_key(&records[i], level, ranks) - low) >> shift) + 1]++;
    }
    for (size_t b = 1; b < buckets; b++) ends[b] += ends[b - 1];
    for (size_t i = 0; i < count; i++) {
        spare[ends[(sort_key(&records[i], level, ranks) - low) >> shift]++] = records[i];
    }
    memcpy(records, spare, count * sizeof *records);
    for (size_t b = 0, start = 0; b < buckets; start = ends[b++]) {
        if (ends[b] - start > FEW) split(records + start, spare, ends[b] - start, level, ranks);
    }
}

static bool alike(const record *a, const record *b) {
    return a->row.position == b->row.position && a->second == b->second &&
           a->row.tenant == b->row.tenant && a->row.priority == b->row.priority &&
           a->row.ru == b->row.ru;
}

void records_settle(record_list *records, record_list *spare, const uint64_t *tenant_ranks) {
    record *all = records->at;
    size_t count = records->count;
    if (count > FEW) {
        vector_reserve(*spare, count);
        split(all, spare->at, count, BY_SECOND, tenant_ranks);
    }
    insert_each(all, all, count, tenant_ranks);
    records->count = 0;
    for (size_t i = 0; i < count;) {
        record first = all[i];
        uint64_t requests = first.row.count;
        while (++i < count && alike(&first, &all[i])) requests += all[i].row.count;
        records_add(records, first, requests);
    }
}
