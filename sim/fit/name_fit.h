/* A keyspace's name decides where its keys hash to, and so which partitions get more than their
 * share. Any one name would add an unevenness of its own in place of the trace's. */
#pragma once

#include "fit/census.h"
#include "fit/zipf_fit.h"

/* Of STEM, STEM2 and so on up to `tries`, the name under which a keyspace of this shape lies over
 * the hash range most as the keys do. For g_free. */
char *name_fit(const char *stem, int tries, zipf_shape shape, key_range keys);
