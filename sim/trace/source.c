#include "trace/source.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 17 };

/* libarchive skips gzip's checksum, so zlib undoes that layer; it passes other bytes through. */
typedef struct {
    gzFile file;
    char block[BLOCK_BYTES];
} gzip_layer;

static la_ssize_t read_block(struct archive *archive, void *context, const void **block) {
    gzip_layer *layer = context;
    *block = layer->block;
    int length = gzread(layer->file, layer->block, sizeof layer->block), problem;
    gzerror(layer->file, &problem);
    if (problem == Z_OK) return length;
    archive_set_error(archive, EIO, "%s", problem == Z_ERRNO ? g_strerror(errno) : "bad gzip data");
    return -1;
}

static bool unreadable(struct archive *archive, const char *name, GError **error) {
    const char *cause = archive_error_string(archive);
    return fail_input(error, "%s: is truncated or damaged: %s", name, cause ? cause : "bad data");
}

bool source_extend(source *text, GError **error) {
    size_t kept = (size_t)(text->end - text->at);
    if (kept > LINE_MAX_BYTES) {
        return fail_input(error, "%s: line %zu: is longer than the limit of %d MiB", text->name,
                          text->line, LINE_MAX_BYTES >> 20);
    }
    memmove(text->buffer, text->at, kept);
    size_t wanted = MIN(kept + MAX(kept, BLOCK_BYTES), LINE_MAX_BYTES + 1);
    if (wanted > text->room) {
        text->buffer = g_realloc(text->buffer, wanted + SOURCE_PADDING);
        text->room = wanted;
    }
    text->at = text->end = text->buffer;
    while (kept < wanted && !text->ended) {
        la_ssize_t length = archive_read_data(text->archive, text->buffer + kept, wanted - kept);
        if (length < 0) return unreadable(text->archive, text->name, error);
        text->ended = length == 0;
        kept += (size_t)length;
    }
    text->end = text->buffer + kept;
    memset(text->buffer + kept, '\n', SOURCE_PADDING);
    return true;
}

static bool start_text(source *text, GError **error) {
    if (!source_extend(text, error)) return false;
    if (g_str_has_prefix(text->at, "\xEF\xBB\xBF")) text->at += 3;
    if (memcmp(text->at, "\xFF\xFE", 2) != 0 && memcmp(text->at, "\xFE\xFF", 2) != 0) return true;
    return fail_input(error, "%s: is UTF-16 text; save it as UTF-8", text->name);
}

static bool read_entries(struct archive *archive, const char *name,
                         bool (*read)(void *context, source *text, GError **error), void *context,
                         GError **error) {
    struct archive_entry *entry;
    int status;
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        const char *inner = archive_entry_pathname(entry);
        if (archive_format(archive) == ARCHIVE_FORMAT_RAW) inner = NULL;
        g_autofree char *path = g_build_filename(name, inner, NULL);
        if (archive_entry_filetype(entry) != AE_IFREG || (inner && strrchr(path, '/')[1] == '.')) {
            continue;
        }
        source text = {.name = path, .line = 1, .archive = archive, .buffer = g_malloc(1)};
        text.at = text.end = text.buffer;
        bool done = start_text(&text, error) && read(context, &text, error);
        g_free(text.buffer);
        if (!done) return false;
    }
    return status == ARCHIVE_EOF || unreadable(archive, name, error);
}

static int open_input(const char *path, GError **error) {
    static gint input_taken; /* a process has one standard input */
    if (g_str_equal(path, "-") && g_atomic_int_add(&input_taken, 1)) {
        error_set(error, EXIT_BAD_INPUT,
                  "standard input: can be read only once; save the trace as a file");
        return -1;
    }
    int file = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        error_set(error, EXIT_BAD_INPUT, "%s: cannot read it: %s", path, g_strerror(errno));
    }
    return file;
}

bool source_read(const char *path, bool (*read)(void *context, source *text, GError **error),
                 void *context, GError **error) {
    int file = open_input(path, error);
    if (file < 0) return false;
    g_autofree gzip_layer *layer = g_new(gzip_layer, 1);
    layer->file = gzdopen(file, "rb");
    gzbuffer(layer->file, BLOCK_BYTES / 4);
    struct archive *archive = archive_read_new();
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_zip_streamable(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    const char *name = g_str_equal(path, "-") ? "standard input" : path;
    bool done = archive_read_open(archive, layer, NULL, read_block, NULL) == ARCHIVE_OK
                    ? read_entries(archive, name, read, context, error)
                    : unreadable(archive, name, error);
    archive_read_free(archive);
    gzclose(layer->file);
    return done;
}
