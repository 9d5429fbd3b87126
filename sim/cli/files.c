#include "cli/files.h"

#include <errno.h>
#include <stdlib.h>

static bool list_below(const char *root, const char *within, GPtrArray *found, GError **error) {
    g_autofree char *folder = g_build_filename(root, within, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return fail_input(error, "%s: cannot read the folder: %s", folder, g_strerror(errno));
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *relative = g_build_filename(within, name, NULL);
        const char *ending = strrchr(name, '.');
        if (*name == '.') continue;
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (ending && !g_ascii_strcasecmp(ending, ".json"))
                g_ptr_array_add(found, g_steal_pointer(&relative));
        } else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   !list_below(root, relative, found, error)) {
            return false;
        }
    }
    return true;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *files_list_json(const char *folder, GError **error) {
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    if (!list_below(folder, "", found, error)) return NULL;
    g_ptr_array_sort(found, compare_paths);
    if (found->len > 0) return g_steal_pointer(&found);
    error_set(error, EXIT_BAD_INPUT, "%s: holds no .json file", folder);
    return NULL;
}

bool files_make_folder(const char *folder, GError **error) {
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           fail_other(error, "%s: cannot make the folder: %s", folder, g_strerror(errno));
}

/* With the links followed in as much of it as exists. */
static char *real_path(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (real || g_str_equal(parent, path)) return g_strdup(real ? real : path);
    g_autofree char *real_parent = real_path(parent);
    g_autofree char *name = g_path_get_basename(path);
    return g_build_filename(real_parent, name, NULL);
}

bool files_lies_in(const char *path, const char *place) {
    g_autofree char *inner = real_path(path);
    g_autofree char *outer = real_path(place);
    size_t length = strlen(outer);
    return g_str_has_prefix(inner, outer) && (!inner[length] || inner[length] == '/');
}

bool files_outputs_differ(const char *const *paths, size_t count, GError **error) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < i && paths[i]; k++) {
            if (!paths[k] || !files_lies_in(paths[i], paths[k])) continue;
            return fail_input(error, "%s: is named for two outputs; name another", paths[i]);
        }
    }
    return true;
}
