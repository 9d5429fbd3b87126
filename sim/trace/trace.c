#include "trace/trace.h"

#include "base/key_hash.h"
#include "base/random.h"
#include "base/units.h"
#include "base/vector.h"
#include <csv.h>
#include <math.h>

typedef struct {
    int64_t second;
    uint64_t tenant_position;
    trace_row row;
} record;

struct trace {
    VECTOR(record) records;
    VECTOR(trace_minute) minutes;
    GHashTable *names;
};

typedef struct {
    trace *t;
    scenario *s;
    GPtrArray *cells;
    int place[ROLES];
    size_t line;
    GError *error;
    rng stream;
} reader;

static void add_cell(void *text, size_t length, void *context) {
    g_ptr_array_add(((reader *)context)->cells, g_strndup(length ? text : "", length));
}

static bool read_header(reader *r) {
    for (int role = 0; role < ROLES; role++) {
        const char *given = r->s->trace.columns[role], *name = TRACE_COLUMN_SETTINGS[role].name;
        r->place[role] = -1;
        for (guint i = 0; i < r->cells->len; i++) {
            if (!g_ascii_strcasecmp(r->cells->pdata[i], given ? given : name)) {
                r->place[role] = (int)i;
            }
        }
        if (r->place[role] < 0 && (given || role == ROLE_TIME)) {
            return fail_input(&r->error, "no such column: set trace.columns.%s", name);
        }
    }
    return true;
}

static uint64_t remember(trace *t, const char *key) {
    uint64_t position = key_position(key, strlen(key));
    g_hash_table_insert(t->names, GSIZE_TO_POINTER(position), g_strdup(key));
    return position;
}

static bool read_row(reader *r) {
    const char *cell[ROLES];
    for (int role = 0; role < ROLES; role++) {
        if (r->place[role] >= (int)r->cells->len) return fail_input(&r->error, "too few cells");
        cell[role] = r->place[role] < 0 ? NULL : r->cells->pdata[r->place[role]];
    }
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(cell[ROLE_TIME], utc);
    double time_s = date ? (double)g_date_time_to_unix(date)
                         : g_ascii_strtod(cell[ROLE_TIME], NULL) / pow(1e3, r->s->trace.time_unit);
    tenant_spec *tenant =
        scenario_add_tenant(r->s, cell[ROLE_TENANT] ? cell[ROLE_TENANT] : "trace", &r->error);
    if (!tenant) return false;
    tenant->recorded = true;
    record out = {(int64_t)floor(time_s),
                  TRACE_NO_KEY,
                  {TRACE_NO_KEY, tenant->ru, tenant->index & 0xFFFFFF, 0, 0}};
    if (cell[ROLE_RU]) out.row.ru = g_ascii_strtod(cell[ROLE_RU], NULL);
    if (cell[ROLE_KEY] && *cell[ROLE_KEY]) {
        g_autofree char *stored = g_strconcat(tenant->name, "/", cell[ROLE_KEY], NULL);
        out.row.position = remember(r->t, cell[ROLE_KEY]);
        out.tenant_position = remember(r->t, stored);
    }
    double count = cell[ROLE_COUNT] ? g_ascii_strtod(cell[ROLE_COUNT], NULL) : 1;
    count = floor(count * r->s->trace.scale * tenant->scale + random_uniform(&r->stream));
    out.row.count = (uint32_t)CLAMP(count, 0, UINT32_MAX);
    if (out.row.count) *vector_push(r->t->records) = out;
    return true;
}

static void end_row(int end G_GNUC_UNUSED, void *context) {
    reader *r = context;
    if (!r->error) r->line++ ? read_row(r) : read_header(r);
    g_ptr_array_set_size(r->cells, 0);
}

static int by_time(const void *left, const void *right) {
    const record *a = left, *b = right;
    int order = COMPARE(a->second, b->second);
    return order ? order : COMPARE(a->row.tenant, b->row.tenant);
}

static void finish(trace *t, scenario *s) {
    vector_sort(t->records, by_time);
    int64_t first = t->records.at[0].second, last = t->records.at[t->records.count - 1].second;
    if (isnan(s->duration_s)) scenario_set_duration(s, (double)(last - first + 1));
    g_autofree size_t *entry = g_new0(size_t, s->tenant_count);
    for (size_t i = 0; i < t->records.count; i++) {
        record *r = &t->records.at[i];
        r->second -= first;
        if ((double)r->second >= s->duration_s) {
            t->records.count = i;
            break;
        }
        uint32_t minute = (uint32_t)(r->second / MINUTE_S);
        size_t *at = &entry[r->row.tenant];
        if (!*at || t->minutes.at[*at - 1].minute != minute) {
            *vector_push(t->minutes) = (trace_minute){minute, r->row.tenant, 0};
            *at = t->minutes.count;
        }
        t->minutes.at[*at - 1].ru += r->row.ru * r->row.count;
    }
}

trace *trace_open(scenario *s, bool tenant_keys G_GNUC_UNUSED, GError **error) {
    g_autofree char *folder = g_canonicalize_filename(s->folder, NULL);
    g_autofree char *path = g_canonicalize_filename(s->trace.file, folder), *text = NULL;
    size_t length;
    if (!g_file_get_contents(path, &text, &length, error)) return NULL;
    trace *t = g_new0(trace, 1);
    t->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    reader r = {t, s, cells, .stream = {(uint64_t)s->seed}};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_parse(&parser, text, length, add_cell, end_row, &r);
    csv_fini(&parser, add_cell, end_row, &r);
    csv_free(&parser);
    if (!r.error && !t->records.count) error_set(&r.error, EXIT_BAD_INPUT, "no rows");
    if (r.error) {
        g_propagate_prefixed_error(error, r.error, "%s: line %zu: ", path, r.line);
        trace_free(t);
        return NULL;
    }
    finish(t, s);
    return t;
}

void trace_free(trace *t) {
    if (!t) return;
    vector_free(t->records);
    vector_free(t->minutes);
    g_hash_table_unref(t->names);
    g_free(t);
}

const trace_minute *trace_minutes(const trace *t, size_t *count) {
    *count = t->minutes.count;
    return t->minutes.at;
}

const char *trace_key_name(const trace *t, uint64_t position) {
    return g_hash_table_lookup(t->names, GSIZE_TO_POINTER(position));
}

cJSON *trace_summary(const trace *t) {
    cJSON *summary = cJSON_CreateObject();
    json_add_number(summary, "rows", (double)t->records.count);
    cJSON_AddArrayToObject(summary, "notes");
    return summary;
}

struct trace_cursor {
    const trace *t;
    const bool *tenant_keys;
    size_t next;
    VECTOR(trace_row) rows;
};

trace_cursor *trace_cursor_new(const trace *t, const bool *tenant_keys) {
    return g_memdup2(&(trace_cursor){.t = t, .tenant_keys = tenant_keys}, sizeof(trace_cursor));
}

void trace_cursor_free(trace_cursor *cursor) {
    if (cursor) vector_free(cursor->rows);
    g_free(cursor);
}

int64_t trace_cursor_next_s(const trace_cursor *cursor) {
    const trace *t = cursor->t;
    return cursor->next < t->records.count ? t->records.at[cursor->next].second : INT64_MAX;
}

const trace_row *trace_cursor_take(trace_cursor *cursor, size_t *count) {
    cursor->rows.count = 0;
    int64_t second = trace_cursor_next_s(cursor);
    while (second != INT64_MAX && trace_cursor_next_s(cursor) == second) {
        const record *r = &cursor->t->records.at[cursor->next++];
        trace_row *row = vector_push(cursor->rows);
        *row = r->row;
        if (cursor->tenant_keys && cursor->tenant_keys[row->tenant]) {
            row->position = r->tenant_position;
        }
    }
    *count = cursor->rows.count;
    return cursor->rows.at;
}
