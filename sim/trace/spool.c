/* A second is spooled as a header, a code for each row, and what the codes call for: the step from
 * the position before, in as few bytes as it takes, and the rest of the row unless the slot that
 * the code names holds it already. Most rows take 2 to 9 bytes. */
#include "trace/spool.h"

#include "base/units.h"

/* Ordered records are settled while they are still in the cache, and others in long runs. */
enum { ORDERED_BATCH = 1 << 12, UNORDERED_BATCH = 1 << 20, WINDOW_BYTES = 1 << 15 };
enum { SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS, NEW_IN_SLOT = SLOTS, STEP_SHIFT = SLOT_BITS + 1 };

typedef struct {
    int64_t second;
    uint32_t row_count, byte_count;
} header;

/* What follows a row's position. */
typedef struct {
    uint64_t words[2];
} row_rest;
G_STATIC_ASSERT(sizeof(trace_row) == offsetof(trace_row, ru) + sizeof(row_rest));

struct spool {
    record_sorter sorter;
    bool tenant_keys, unordered;
    record_list waiting;
    size_t settle_at;
    scratch bytes;
    VECTOR(uint64_t) run_starts;
    int64_t last_s; /* the last second written */
    VECTOR(char) packed;
    row_rest slots[SLOTS];
    uint64_t slot_headers[SLOTS], headers; /* a slot is good for one second */
};

spool *spool_new(uint64_t *const *tenant_ranks, bool tenant_keys) {
    spool *s = g_new0(spool, 1);
    s->sorter.tenant_ranks = tenant_ranks;
    s->tenant_keys = tenant_keys;
    s->settle_at = UNORDERED_BATCH;
    s->last_s = INT64_MIN;
    *vector_push(s->run_starts) = 0;
    return s;
}

void spool_free(spool *s) {
    if (!s) return;
    vector_free(s->waiting);
    record_sorter_clear(&s->sorter);
    vector_free(s->packed);
    vector_free(s->run_starts);
    scratch_clear(&s->bytes);
    g_free(s);
}

static void write_second(spool *s, const record *records, size_t count) {
    vector_reserve(s->packed, sizeof(header) + count * sizeof(record));
    uint16_t *codes = (uint16_t *)(s->packed.at + sizeof(header));
    char *start = (char *)codes, *at = (char *)(codes + count);
    uint64_t position = 0, this_header = ++s->headers;
    for (const record *r = records; r < records + count; r++) {
        row_rest rest;
        memcpy(&rest, (const char *)&r->row + offsetof(trace_row, ru), sizeof rest);
        uint64_t hash = (rest.words[0] ^ rest.words[0] >> 32) * 0x9e3779b97f4a7c15U +
                        rest.words[1] * 0xbf58476d1ce4e5b9U;
        unsigned slot = (unsigned)(hash >> (64 - SLOT_BITS));
        bool known = s->slot_headers[slot] == this_header &&
                     memcmp(&s->slots[slot], &rest, sizeof rest) == 0;
        uint64_t step = r->row.position - position, little_endian = GUINT64_TO_LE(step);
        unsigned step_bytes = (g_bit_storage(step) + 7) / 8 - (step == 0);
        position = r->row.position;
        *codes++ = (uint16_t)(slot | (known ? 0 : NEW_IN_SLOT) | step_bytes << STEP_SHIFT);
        at = (char *)memcpy(at, &little_endian, sizeof step) + step_bytes;
        if (s->tenant_keys) at = mempcpy(at, &r->tenant_position, sizeof(uint64_t));
        if (known) continue;
        at = mempcpy(at, &rest, sizeof rest);
        s->slots[slot] = rest;
        s->slot_headers[slot] = this_header;
    }
    if (records->second <= s->last_s) *vector_push(s->run_starts) = scratch_size(&s->bytes);
    s->last_s = records->second;
    header head = {records->second, (uint32_t)count, (uint32_t)(at - start)};
    memcpy(s->packed.at, &head, sizeof head);
    scratch_append(&s->bytes, s->packed.at, sizeof head + head.byte_count);
}

static bool write_waiting(spool *s, GError **error) {
    records_settle(&s->waiting, &s->sorter);
    const record *all = s->waiting.at;
    for (size_t start = 0, end = 0; start < s->waiting.count; start = end) {
        while (end < s->waiting.count && all[end].second == all[start].second) end++;
        write_second(s, all + start, end - start);
    }
    s->waiting.count = 0;
    s->settle_at = UNORDERED_BATCH;
    return scratch_check(&s->bytes, error);
}

static bool check_second(size_t rows, GError **error) {
    return rows <= SECOND_ROWS_MAX ||
           fail_input(error, "one second has more than the limit of %s different rows",
                      units_count(SECOND_ROWS_MAX).text);
}

/* Merges what it can of a second that is not over yet, since that must be written in one piece. */
static bool shrink_second(spool *s, GError **error) {
    records_settle(&s->waiting, &s->sorter);
    s->settle_at = s->waiting.count + UNORDERED_BATCH;
    return check_second(s->waiting.count, error);
}

bool spool_add(spool *s, const record *r, uint64_t count, GError **error) {
    size_t waiting = s->waiting.count;
    int64_t previous_s = waiting ? s->waiting.at[waiting - 1].second : s->last_s;
    if (r->second != previous_s || waiting >= s->settle_at) {
        s->unordered |= r->second < previous_s;
        if (!s->unordered && r->second == previous_s) {
            if (!shrink_second(s, error)) return false;
        } else if (waiting >= (s->unordered ? UNORDERED_BATCH : ORDERED_BATCH)) {
            if (!write_waiting(s, error)) return false;
        }
    }
    for (uint32_t part; count; count -= part) {
        part = (uint32_t)MIN(count, UINT32_MAX);
        record *to = vector_push(s->waiting);
        *to = *r;
        to->row.count = part;
    }
    return true;
}

bool spool_finish(spool *s, GError **error) {
    bool written = write_waiting(s, error);
    g_clear_pointer(&s->waiting.at, g_free);
    record_sorter_clear(&s->sorter);
    g_clear_pointer(&s->packed.at, g_free);
    return written;
}

bool spool_is_one_run(const spool *s) {
    return s->run_starts.count == 1;
}

/* The next `length` bytes of the run. */
static const char *read_bytes(spool_reader *reader, size_t length) {
    size_t kept = reader->window.count - reader->used;
    if (kept < length) {
        size_t more =
            MIN(MAX(length - kept + sizeof(header), WINDOW_BYTES), reader->end - reader->offset);
        vector_reserve(reader->window, kept + more + sizeof(uint64_t)); /* steps are read whole */
        memmove(reader->window.at, reader->window.at + reader->used, kept);
        scratch_read(&reader->from->bytes, reader->offset, reader->window.at + kept, more);
        reader->offset += more;
        reader->window.count = kept + more;
        reader->used = 0;
    }
    reader->used += length;
    return reader->window.at + reader->used - length;
}

static void read_header(spool_reader *reader) {
    header head = {.second = INT64_MAX};
    if (reader->offset < reader->end || reader->used < reader->window.count) {
        memcpy(&head, read_bytes(reader, sizeof head), sizeof head);
    }
    reader->second = head.second;
    reader->row_count = head.row_count;
    reader->byte_count = head.byte_count;
}

void spool_reader_rewind(spool_reader *reader, const spool *s, size_t run) {
    reader->from = s;
    reader->offset = s->run_starts.at[run];
    reader->end =
        run + 1 < s->run_starts.count ? s->run_starts.at[run + 1] : scratch_size(&s->bytes);
    reader->window.count = reader->used = 0;
    read_header(reader);
}

void spool_reader_clear(spool_reader *reader) {
    g_clear_pointer(&reader->window.at, g_free);
    reader->window.room = 0;
}

void spool_reader_take(spool_reader *reader, const uint32_t *tenants, trace_row *rows,
                       uint64_t *tenant_positions) {
    static const uint64_t STEP_MASKS[] = {
        0,          0xFF,         0xFFFF,         0xFFFFFF,
        0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
        UINT64_MAX};
    row_rest slots[SLOTS];
    size_t count = reader->row_count,
           second_position = reader->from->tenant_keys * sizeof(uint64_t);
    const char *codes = read_bytes(reader, reader->byte_count), *at = codes + count * 2;
    uint64_t position = 0, step;
    for (size_t i = 0; i < count; i++) {
        uint16_t code;
        memcpy(&code, codes + i * 2, sizeof code);
        memcpy(&step, at, sizeof step);
        rows[i].position = position += GUINT64_FROM_LE(step) & STEP_MASKS[code >> STEP_SHIFT];
        at += code >> STEP_SHIFT;
        if (tenant_positions) memcpy(&tenant_positions[i], at, sizeof(uint64_t));
        at += second_position;
        char *rest = (char *)&rows[i] + offsetof(trace_row, ru);
        if (code & NEW_IN_SLOT) {
            memcpy(rest, at, sizeof(row_rest));
            at += sizeof(row_rest);
            if (tenants) rows[i].tenant = tenants[rows[i].tenant] & TRACE_TENANT_MASK;
            memcpy(&slots[code % SLOTS], rest, sizeof(row_rest));
        } else {
            memcpy(rest, &slots[code % SLOTS], sizeof(row_rest));
        }
    }
    read_header(reader);
}

typedef struct {
    record_sorter sorter;
    VECTOR(spool_reader) readers;
    record_list records;
    VECTOR(trace_row) rows;
    VECTOR(uint64_t) tenant_positions;
} merger;

static void append_second(merger *m, spool_reader *reader) {
    size_t count = reader->row_count;
    int64_t second = reader->second;
    vector_reserve(m->rows, count);
    if (reader->from->tenant_keys) vector_reserve(m->tenant_positions, count);
    const uint64_t *own = m->tenant_positions.at;
    spool_reader_take(reader, NULL, m->rows.at, m->tenant_positions.at);
    for (size_t i = 0; i < count; i++) {
        *vector_push(m->records) = (record){second, own ? own[i] : NO_KEY, m->rows.at[i]};
    }
    if (reader->second == INT64_MAX) spool_reader_clear(reader);
}

/* A run holds a million rows or so, so there are too few to need a heap. */
static bool gather_second(merger *m, GError **error) {
    int64_t second = INT64_MAX;
    for (size_t i = 0; i < m->readers.count; i++) second = MIN(second, m->readers.at[i].second);
    size_t parts = 0, settled = m->records.count = 0;
    for (size_t i = 0; i < m->readers.count && second != INT64_MAX; i++) {
        if (m->readers.at[i].second != second) continue;
        append_second(m, &m->readers.at[i]);
        parts++;
        if (m->records.count < settled + UNORDERED_BATCH) continue;
        records_settle(&m->records, &m->sorter);
        settled = m->records.count;
        if (!check_second(settled, error)) return false;
    }
    if (parts > 1) records_settle(&m->records, &m->sorter);
    return true;
}

bool spool_merge(const spool *s, bool (*take)(void *context, record_list *second, GError **error),
                 void *context, GError **error) {
    merger m = {.sorter.tenant_ranks = s->sorter.tenant_ranks};
    for (size_t run = 0; run < s->run_starts.count; run++) {
        spool_reader *reader = vector_push(m.readers);
        *reader = (spool_reader){0};
        spool_reader_rewind(reader, s, run);
    }
    bool going = gather_second(&m, error);
    while (going && m.records.count) {
        going = take(context, &m.records, error) && gather_second(&m, error);
    }
    for (size_t i = 0; i < m.readers.count; i++) spool_reader_clear(&m.readers.at[i]);
    vector_free(m.readers);
    vector_free(m.records);
    record_sorter_clear(&m.sorter);
    vector_free(m.rows);
    vector_free(m.tenant_positions);
    return going;
}
