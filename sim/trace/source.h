/* The text of a trace file, which may be compressed or an archive of files, through a window. */
#pragma once

#include "base/error.h"

/* No line or JSON record is longer than this. After `end` come SOURCE_PADDING line ends. */
enum { LINE_MAX_BYTES = 4 << 20, SOURCE_PADDING = 64 };

typedef struct {
    const char *name; /* for messages; it ends in the file's own name */
    const char *at, *end;
    bool ended;  /* there is no more text than this */
    size_t line; /* the reader keeps it at that of the row in hand */
    struct archive *archive;
    char *buffer;
    size_t room;
} source;

/* Calls `read` with the text of the file, or of each file in an archive, until it returns false. */
bool source_read(const char *path, bool (*read)(void *context, source *text, GError **error),
                 void *context, GError **error);

/* Keeps what is from `at` on, which may move, and adds at least as much again unless the text ends.
 * Fails if more than a line's worth is kept. */
bool source_extend(source *text, GError **error);
