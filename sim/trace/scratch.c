#include "trace/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MEMORY_BYTES = 2 << 20 };

static void write_out(scratch *s, const char *bytes, size_t length) {
    if (!s->written && !s->failure) {
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), "tenantsim-XXXXXX", NULL);
        s->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
        if (s->file >= 0) unlink(path);
    }
    s->written += length;
    while (length && !s->failure) {
        ssize_t done = s->file < 0 ? -1 : write(s->file, bytes, length);
        if (done < 0) {
            error_set(&s->failure, EXIT_OTHER_FAILURE,
                      "%s: cannot spool the trace there: %s; set TMPDIR to another folder",
                      g_get_tmp_dir(), g_strerror(errno));
            return;
        }
        bytes += done;
        length -= (size_t)done;
    }
}

void scratch_append(scratch *s, const void *bytes, size_t length) {
    if (!length) return;
    vector_reserve(s->recent, s->recent.count + length);
    memcpy(s->recent.at + s->recent.count, bytes, length);
    s->recent.count += length;
    if (s->recent.count < MEMORY_BYTES) return;
    write_out(s, s->recent.at, s->recent.count);
    s->recent.count = 0;
}

bool scratch_check(const scratch *s, GError **error) {
    if (s->failure) g_propagate_error(error, g_error_copy(s->failure));
    return !s->failure;
}

void scratch_read(const scratch *s, uint64_t offset, void *bytes, size_t length) {
    char *to = bytes;
    while (length && offset < s->written) {
        ssize_t done = pread(s->file, to, MIN(length, s->written - offset), (off_t)offset);
        if (done <= 0) g_error("cannot read the spooled trace back: %s", g_strerror(errno));
        to += done;
        offset += (size_t)done;
        length -= (size_t)done;
    }
    if (length) memcpy(to, s->recent.at + (offset - s->written), length);
}

void scratch_clear(scratch *s) {
    if (s->written && s->file >= 0) close(s->file);
    vector_free(s->recent);
    g_clear_error(&s->failure);
}
