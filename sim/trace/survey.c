#include "base/units.h"
#include "trace/loaded.h"

enum { KEYS_COUNTED_MAX = 100000 };

typedef struct {
    trace *t;
    uint32_t minute;
    double *minute_ru, *peaks; /* by tenant */
    VECTOR(uint32_t) active;
} survey;

static void close_minute(survey *s) {
    trace *t = s->t;
    double length_s = (double)MIN(MINUTE_S, t->duration_s - (int64_t)s->minute * MINUTE_S), ru = 0;
    for (size_t i = 0; i < s->active.count; i++) {
        uint32_t tenant = s->active.at[i];
        trace_minute asked = {s->minute, tenant, s->minute_ru[tenant]};
        scratch_append(&t->minutes, &asked, sizeof asked);
        s->peaks[tenant] = MAX(s->peaks[tenant], s->minute_ru[tenant] / length_s);
        ru += s->minute_ru[tenant];
        s->minute_ru[tenant] = -1;
    }
    t->of_rows.ru += ru;
    t->of_rows.shared_peak = MAX(t->of_rows.shared_peak, ru / length_s);
    s->active.count = 0;
}

static void add_rows(survey *s, const trace_row *rows, size_t count) {
    uint64_t requests = 0;
    for (const trace_row *row = rows; row < rows + count; row++) {
        double *ru = &s->minute_ru[row->tenant];
        if (*ru < 0) {
            *vector_push(s->active) = row->tenant;
            *ru = 0;
        }
        *ru += row->ru * row->count;
        requests += row->count;
    }
    s->t->of_rows.requests += (double)requests;
}

static void count_keys(GHashTable *keys, const trace_row *rows, size_t count) {
    for (size_t i = 0; i < count && g_hash_table_size(keys) <= KEYS_COUNTED_MAX; i++) {
        if (rows[i].position == NO_KEY) continue;
        g_hash_table_add(keys, GSIZE_TO_POINTER(rows[i].position));
    }
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

bool trace_survey(trace *t, GError **error) {
    size_t tenants = t->in.s->tenant_count;
    survey s = {t, .minute_ru = g_new(double, tenants), .peaks = g_new0(double, tenants)};
    for (size_t i = 0; i < tenants; i++) s.minute_ru[i] = -1; /* no rows in this minute */
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    g_autoptr(trace_cursor) cursor = trace_cursor_new(t, NULL);
    for (int64_t second; (second = trace_cursor_next_s(cursor)) != INT64_MAX; t->busy_seconds++) {
        if (second / MINUTE_S != s.minute) close_minute(&s);
        s.minute = (uint32_t)(second / MINUTE_S);
        size_t count;
        const trace_row *rows = trace_cursor_take(cursor, &count);
        add_rows(&s, rows, count);
        count_keys(keys, rows, count);
        t->grid_s = common_divisor(second, t->grid_s);
    }
    close_minute(&s);
    t->keys = g_hash_table_size(keys) <= KEYS_COUNTED_MAX ? (double)g_hash_table_size(keys) : NAN;
    for (size_t i = 0; i < tenants; i++) t->of_rows.own_peaks += s.peaks[i];
    g_free(s.minute_ru);
    g_free(s.peaks);
    vector_free(s.active);
    return scratch_check(&t->minutes, error);
}

const trace_minute *trace_next_minute(trace_minute_reader *reader) {
    if (!reader->from) return NULL;
    const scratch *minutes = &reader->from->minutes;
    uint64_t offset = reader->taken * sizeof(trace_minute), left = scratch_size(minutes) - offset;
    if (!left) return NULL;
    size_t index = reader->taken++ % G_N_ELEMENTS(reader->page);
    if (index == 0) scratch_read(minutes, offset, reader->page, MIN(left, sizeof reader->page));
    return &reader->page[index];
}
