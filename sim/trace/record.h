/* A row on its way to the spool, and the one order that rows take however they came. */
#pragma once

#include "base/vector.h"
#include "trace/trace.h"

/* In place of a priority: the log shows the row as throttled. */
enum { RECORD_THROTTLED = TRACE_PRIORITIES };

typedef struct {
    int64_t second;
    uint64_t tenant_position; /* of TENANT/key, if some model needs it */
    trace_row row;            /* its tenant is an index in the roster */
} record;

typedef VECTOR(record) record_list;

/* Room to sort in. Starts as {0}, with `tenant_ranks` pointing to a table, which may move, of
 * numbers that differ by tenant and do not depend on the order of the rows. */
typedef struct {
    uint64_t *const *tenant_ranks;
    record_list spare;
    VECTOR(uint64_t) entries;
} record_sorter;

/* Sorts by second, then position, then the rest, and merges rows that are alike. */
void records_settle(record_list *records, record_sorter *sorter);
void record_sorter_clear(record_sorter *sorter);
