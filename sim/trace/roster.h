/* The tenants that a trace names, numbered as they first appear. They join the scenario in order of
 * name once all is read, so that the order of the rows does not show. */
#pragma once

#include "base/vector.h"
#include "scenario/scenario.h"
#include "trace/cell.h"

enum { TENANT_NAME_MAX_BYTES = 1000, ROSTER_RECENT_BITS = 14 };

typedef struct {
    char *name;
    double ru;         /* of a request whose row states none */
    bool has_rows;     /* as opposed to samples of a rate series */
    tenant_spec *spec; /* once it has joined */
} roster_entry;

typedef struct {
    const char *text;
    uint32_t length, index;
    uint64_t last_bytes;
} roster_spelling;

/* Starts as {0}. */
typedef struct {
    VECTOR(roster_entry) entries;
    VECTOR(uint64_t) ranks; /* an order that depends on the names alone */
    GHashTable *by_spelling;
    roster_spelling *recent;
} roster;

/* Finds or adds the tenant, whose name is not empty. Returns NULL, or else what is wrong with the
 * name. */
const char *roster_find(roster *r, const scenario *s, cell name, uint32_t *index);

bool roster_join(roster *r, scenario *s, GError **error);

/* Sets the two names if there are any that differ only in case, width or punctuation. */
bool roster_find_twins(const roster *r, const char **first, const char **second);

void roster_clear(roster *r);
