/* Describes each tenant's keys as a few hot ones, by name, and a keyspace for the rest. Names
 * decide partitions, so they are kept wherever they matter; tenants that name the same share them.
 */
#pragma once

#include "fit/census.h"
#include "fit/zipf_fit.h"

typedef struct {
    size_t hot_count;     /* its first keys in the census */
    const char *keyspace; /* NULL if it has no others */
} tenant_keys;

/* By tenant, for g_free. Adds to `keyspaces`, which holds the names. */
tenant_keys *key_fit(const census *c, const scenario *s, const trace *recorded, size_t hot_max,
                     cJSON *keyspaces);
