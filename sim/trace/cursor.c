#include "trace/loaded.h"

struct trace_cursor {
    const trace *t;
    spool_reader reader;
    int64_t offset_s;  /* from the spool's time to the run's, which each loop adds to */
    uint32_t *tenants; /* the scenario's index for the roster's */
    bool *tenant_keys; /* by the scenario's index; NULL if none has them */
    VECTOR(trace_row) rows;
    VECTOR(uint64_t) tenant_positions;
};

trace_cursor *trace_cursor_new(const trace *t, const bool *tenant_keys) {
    trace_cursor *cursor = g_new0(trace_cursor, 1);
    size_t count = t->in.tenants.entries.count;
    cursor->t = t;
    cursor->offset_s = -t->spool_start_s;
    cursor->tenants = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        cursor->tenants[i] = (uint32_t)t->in.tenants.entries.at[i].spec->index;
        if (!tenant_keys || !tenant_keys[cursor->tenants[i]]) continue;
        g_assert(t->in.tenant_keys);
        if (!cursor->tenant_keys) cursor->tenant_keys = g_new0(bool, t->in.s->tenant_count);
        cursor->tenant_keys[cursor->tenants[i]] = true;
    }
    spool_reader_rewind(&cursor->reader, t->in.rows, 0);
    return cursor;
}

void trace_cursor_free(trace_cursor *cursor) {
    if (!cursor) return;
    spool_reader_clear(&cursor->reader);
    g_free(cursor->tenants);
    g_free(cursor->tenant_keys);
    vector_free(cursor->rows);
    vector_free(cursor->tenant_positions);
    g_free(cursor);
}

int64_t trace_cursor_next_s(const trace_cursor *cursor) {
    if (cursor->reader.second == INT64_MAX) return INT64_MAX;
    int64_t second = cursor->reader.second + cursor->offset_s;
    return second < cursor->t->duration_s ? second : INT64_MAX;
}

const trace_row *trace_cursor_take(trace_cursor *cursor, size_t *count) {
    size_t taken = *count = cursor->reader.row_count;
    vector_reserve(cursor->rows, taken);
    if (cursor->tenant_keys) vector_reserve(cursor->tenant_positions, taken);
    trace_row *rows = cursor->rows.at;
    spool_reader_take(&cursor->reader, cursor->tenants, rows, cursor->tenant_positions.at);
    for (size_t i = 0; cursor->tenant_keys && i < taken; i++) {
        if (cursor->tenant_keys[rows[i].tenant]) rows[i].position = cursor->tenant_positions.at[i];
    }
    if (cursor->reader.second == INT64_MAX && !isnan(cursor->t->time.period_s)) {
        cursor->offset_s += (int64_t)cursor->t->time.period_s;
        spool_reader_rewind(&cursor->reader, cursor->t->in.rows, 0);
    }
    return rows;
}
