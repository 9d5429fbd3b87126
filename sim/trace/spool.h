/* Takes records in any order and gives them back a second at a time, in bounded memory. It writes
 * sorted runs; records that come in order of time make one run, which any thread can read. */
#pragma once

#include "trace/record.h"
#include "trace/scratch.h"

enum { SECOND_ROWS_MAX = 5000000 };

typedef struct spool spool;

/* `*tenant_ranks` is as for a record_sorter. */
spool *spool_new(uint64_t *const *tenant_ranks, bool tenant_keys);
void spool_free(spool *s);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(spool, spool_free)

/* Adds `count` requests like `r`. */
bool spool_add(spool *s, const record *r, uint64_t count, GError **error);
bool spool_finish(spool *s, GError **error);
bool spool_is_one_run(const spool *s);

/* Calls `take` with each second's settled records, in order, until it returns false. */
bool spool_merge(const spool *s, bool (*take)(void *context, record_list *second, GError **error),
                 void *context, GError **error);

/* Reads one run. Start it with spool_reader_rewind on {0}. */
typedef struct {
    const spool *from;
    uint64_t offset, end;
    VECTOR(char) window;
    size_t used;
    int64_t second; /* the next with rows, or INT64_MAX */
    uint32_t row_count, byte_count;
} spool_reader;

void spool_reader_rewind(spool_reader *reader, const spool *s, size_t run);
void spool_reader_clear(spool_reader *reader);

/* Fills in the `row_count` rows of that second, and moves on to the next. `tenants` renumbers their
 * tenants, and `tenant_positions` gets their positions as TENANT/key; either may be NULL. */
void spool_reader_take(spool_reader *reader, const uint32_t *tenants, trace_row *rows,
                       uint64_t *tenant_positions);
