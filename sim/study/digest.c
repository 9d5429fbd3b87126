#include "study/digest.h"

#include <errno.h>
#include <stdio.h>

static bool add_file(GChecksum *sum, const char *path, GError **error) {
    FILE *file = fopen(path, "rb");
    guchar block[1 << 16];
    for (size_t length; file && (length = fread(block, 1, sizeof block, file)) > 0;) {
        g_checksum_update(sum, block, (gssize)length);
    }
    bool read = (file && !ferror(file)) ||
                fail_input(error, "%s: cannot read it: %s", path, g_strerror(errno));
    if (file) fclose(file);
    return read;
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The names count too, since a file's name can be its tenant's. */
static bool add_folder(GChecksum *sum, const char *folder, GHashTable *cache, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing) return fail_input(error, "%s: cannot read it: %s", folder, g_strerror(errno));
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, by_name);
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i], *name = strrchr(path, '/');
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_file_test(path, G_FILE_TEST_IS_DIR)) {
            continue;
        }
        g_checksum_update(sum, (const guchar *)name, (gssize)strlen(name) + 1);
        if (!digest_add(sum, (const char *[]){path, NULL}, cache, error)) return false;
    }
    return true;
}

GHashTable *digest_cache_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

bool digest_add(GChecksum *sum, const char *const *paths, GHashTable *cache, GError **error) {
    for (const char *const *path = paths; path && *path; path++) {
        if (!g_hash_table_contains(cache, *path)) {
            g_autoptr(GChecksum) own = g_checksum_new(G_CHECKSUM_SHA256);
            bool folder = g_file_test(*path, G_FILE_TEST_IS_DIR);
            if (folder ? !add_folder(own, *path, cache, error) : !add_file(own, *path, error)) {
                return false;
            }
            g_hash_table_insert(cache, g_strdup(*path), g_strdup(g_checksum_get_string(own)));
        }
        g_checksum_update(sum, g_hash_table_lookup(cache, *path), -1);
    }
    return true;
}
