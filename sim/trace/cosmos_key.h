/* Cosmos DB logs a partition key as a JSON array with a value for each level. */
#pragma once

#include "trace/cell.h"

/* user-42 for ["user-42"], 5 for [5], and nothing for []. Any other text, such as a key of several
 * levels, stands as it is. The result may lie in `room`, and is no longer than `logged`. */
cell cosmos_key(cell logged, GString *room);
