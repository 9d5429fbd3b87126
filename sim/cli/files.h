/* The files that commands read and write. */
#pragma once

#include "base/error.h"

/* The paths within `folder` of the .json files in it and below, sorted; it is an error if there are
 * none. Hidden names and links to folders are passed over. */
GPtrArray *files_list_json(const char *folder, GError **error);

bool files_make_folder(const char *folder, GError **error);

/* Whether `path`, which need not exist, is `place` or lies under it, after following links. */
bool files_lies_in(const char *path, const char *place);

/* Fails if two of the outputs, of which any may be NULL, are one file. */
bool files_outputs_differ(const char *const *paths, size_t count, GError **error);

static inline bool files_is_standard_output(const char *path) {
    return g_strcmp0(path, "-") == 0;
}
