/* Recorded traffic, read once and then replayed in time order by any number of threads. */
#pragma once

#include "base/key_hash.h"
#include "scenario/scenario.h"

typedef struct trace trace;

/* A row may override its tenant's priority. */
enum { TRACE_TENANT_PRIORITY, TRACE_HIGH_PRIORITY, TRACE_LOW_PRIORITY, TRACE_PRIORITIES };

enum { TRACE_TENANT_MASK = (1 << 30) - 1 };

/* `count` alike requests in one second, with every scale already applied. */
typedef struct {
    uint64_t position;    /* key_position of its key, or NO_KEY */
    double ru;            /* of each request; may be 0 */
    unsigned tenant : 30; /* index in the scenario */
    unsigned priority : 2;
    uint32_t count; /* at least 1 */
} trace_row;

/* What one tenant asked for in one minute. */
typedef struct {
    uint32_t minute, tenant;
    double ru;
} trace_minute;

/* Reads the scenario's trace. Adds its tenants to the scenario, marks them as recorded, and sets
 * the duration if there is none. `tenant_keys` says that some model stores keys as TENANT/key. */
trace *trace_open(scenario *s, bool tenant_keys, GError **error);
void trace_free(trace *t);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace, trace_free)

/* Starts as {trace}, which may be NULL. */
typedef struct {
    const trace *from;
    uint64_t taken;
    trace_minute page[256];
} trace_minute_reader;

/* In order of minute, within the scenario's duration, and then NULL. Valid until the next call. */
const trace_minute *trace_next_minute(trace_minute_reader *reader);

/* The text of a key, or NULL if the trace has none there. It costs a search. */
const char *trace_key_name(const trace *t, uint64_t position);

/* What was read, for the result's `trace`. */
cJSON *trace_summary(const trace *t);

typedef struct trace_cursor trace_cursor;

/* `tenant_keys[tenant]` asks for that tenant's positions to be those of TENANT/key. */
trace_cursor *trace_cursor_new(const trace *t, const bool *tenant_keys);
void trace_cursor_free(trace_cursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace_cursor, trace_cursor_free)

/* The next second that has rows, or INT64_MAX. */
int64_t trace_cursor_next_s(const trace_cursor *cursor);

/* All the rows of that second, valid until the next call. Those of one key lie together, and keys
 * go by position unless they are their tenant's own. */
const trace_row *trace_cursor_take(trace_cursor *cursor, size_t *count);
