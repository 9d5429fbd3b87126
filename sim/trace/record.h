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

/* Sorts by second, position, tenant, priority and cost, and merges rows that are alike. Tenants go
 * by their `tenant_ranks`, which are below 2^62. `spare` is room to work in. */
void records_settle(record_list *records, record_list *spare, const uint64_t *tenant_ranks);

/* Adds `count` requests like `r`, in as many records as that takes. */
static inline void records_add(record_list *records, record r, uint64_t count) {
    for (; count; count -= r.row.count) {
        r.row.count = (uint32_t)MIN(count, UINT32_MAX);
        *vector_push(*records) = r;
    }
}
