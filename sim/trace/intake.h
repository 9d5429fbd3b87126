/* Turns rows of cells, from any format, into spooled records or samples of a rate series. */
#pragma once

#include "trace/columns.h"
#include "trace/key_names.h"
#include "trace/number.h"
#include "trace/series.h"
#include "trace/spool.h"
#include "trace/timestamp.h"

typedef struct {
    int64_t second;
    const char *file;
    size_t line;
} row_place;

/* What the summary tells of the rows. */
typedef struct {
    uint64_t rows, skipped, filtered, title_lines, used_files, empty_files;
    uint64_t no_tenant, no_key, no_cost, with_status, with_count, summed;
    uint64_t cosmos, cosmos_keys_only, cosmos_status_only, throttled;
    double requests; /* in the rows that are spooled */
    char *first_skipped;
    row_place earliest, latest;
    size_t longest_time_bytes;
} row_tally;

/* A row as it is being read, and then while its key waits to be hashed. */
typedef struct {
    record out;
    double requests; /* or their rate */
    bool has_cost, has_key;
    /* What is wrong with it: the cell, and the rest of the sentence. */
    column_role bad;
    const char *fault;
    const cell *cells;
} draft;

typedef struct {
    const scenario *s;
    const trace_spec *spec;
    bool tenant_keys;

    roster tenants;
    spool *rows;
    key_names *keys;
    sample_list samples;
    row_tally tally;
    number_reader numbers;
    timestamp_reader times;

    /* Of the file in hand. */
    source *text;
    const char *file;
    char *file_tenant;
    unsigned signs; /* of its columns; its reader sets them */

    draft drafts[KEY_BATCH_MAX / 2]; /* each may have two keys */
    size_t draft_count;
    GStringChunk *files;
    GString *work;
} intake;

void intake_start(intake *in, const scenario *s, bool tenant_keys);
void intake_clear(intake *in);

void intake_enter_file(intake *in, source *text);

/* `cells` go by role. False if the reading must stop. */
bool intake_row(intake *in, const cell *cells, GError **error);

/* Spools the last rows. */
bool intake_finish(intake *in, GError **error);

/* Deals with a bad row as `trace.bad_rows` says: true if it is skipped. */
bool intake_reject(intake *in, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
