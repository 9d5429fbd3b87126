/* Digests of the contents of files and folders, each read once. */
#pragma once

#include "base/error.h"

/* A cache for digest_add, to free with g_hash_table_unref. */
GHashTable *digest_cache_new(void);

/* Adds the contents of each of `paths` to `sum`, but not where they lie. */
bool digest_add(GChecksum *sum, const char *const *paths, GHashTable *cache, GError **error);
