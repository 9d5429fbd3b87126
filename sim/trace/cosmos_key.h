/* Cosmos DB logs a partition key as a JSON array with a value for each level. One of text is known
 * by that text; any other, such as [5] or ["a","b"], stays in its brackets. */
#pragma once

#include "base/json.h"
#include "base/key_hash.h"
#include "trace/cell.h"

/* user-42 for ["user-42"], and nothing for []. The result may lie in `room`. */
cell cosmos_key_unwrap(cell logged, GString *room);

/* The levels of a key in brackets, or NULL for any other. */
cJSON *cosmos_key_levels(cell key);

uint64_t cosmos_key_position(cell key);

/* The key as TENANT/key, for g_free. Of several levels, the first gets the prefix. */
char *cosmos_key_of_tenant(const char *tenant, cell key);
