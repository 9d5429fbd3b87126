#include "trace/files.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

enum { FILES_MAX = 1000000 };

typedef struct {
    GPtrArray *paths;
    GHashTable *identities;
} listing;

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_file(listing *list, const char *path, const struct stat *info, GError **error) {
    char *identity = g_strdup_printf("%ju:%ju", (uintmax_t)info->st_dev, (uintmax_t)info->st_ino);
    if (!g_hash_table_add(list->identities, identity)) {
        return fail_input(error, "%s: is in the trace twice, and would count double", path);
    }
    g_ptr_array_add(list->paths, g_strdup(path));
    return list->paths->len <= FILES_MAX ||
           fail_input(error, "%s: the trace has more than the limit of %d files", path, FILES_MAX);
}

static bool add_tree(listing *list, char *root, GError **error) {
    FTS *tree = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!tree) return fail_input(error, "%s: cannot read it: %s", root, g_strerror(errno));
    bool going = true;
    guint before = list->paths->len;
    for (FTSENT *entry; going && (entry = fts_read(tree));) {
        int kind = entry->fts_info;
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
            fts_set(tree, entry, FTS_SKIP);
        } else if (kind == FTS_F || (kind == FTS_DEFAULT && entry->fts_level == FTS_ROOTLEVEL)) {
            going = add_file(list, entry->fts_path, entry->fts_statp, error);
        } else if (kind == FTS_NS || kind == FTS_DNR || kind == FTS_ERR || kind == FTS_SLNONE) {
            going = fail_input(error, "%s: cannot read it: %s", entry->fts_path,
                               g_strerror(kind == FTS_SLNONE ? ENOENT : entry->fts_errno));
        }
    }
    fts_close(tree);
    return going &&
           (list->paths->len > before || fail_input(error, "%s: is a folder with no files", root));
}

GPtrArray *trace_files(const scenario *s, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *const *names = s->trace.files.items;
    for (size_t i = 0; i < s->trace.files.count; i++) {
        bool as_given = g_path_is_absolute(names[i]) || g_str_equal(s->folder, ".");
        g_autofree char *path =
            as_given ? g_strdup(names[i]) : g_build_filename(s->folder, names[i], NULL);
        if (g_str_equal(names[i], "-")) {
            g_ptr_array_add(paths, g_strdup("-"));
        } else if (!add_tree(&(listing){paths, identities}, path, error)) {
            return NULL;
        }
    }
    if (paths->len) return g_steal_pointer(&paths);
    error_set(error, EXIT_BAD_INPUT, "%s: trace.file: names no file", s->origin);
    return NULL;
}
