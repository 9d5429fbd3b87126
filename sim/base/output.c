#include "base/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_stream(FILE *stream, const char *name, const void *bytes, size_t length,
                         GError **error) {
    if (stream && fwrite(bytes, 1, length, stream) == length && fflush(stream) == 0) return true;
    return fail_other(error, "%s: cannot write it: %s", name, g_strerror(errno));
}

bool output_write(const char *path, const void *bytes, size_t length, GError **error) {
    if (g_str_equal(path, "-")) {
        return write_stream(stdout, "standard output", bytes, length, error);
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* Renaming over a device or a pipe would replace it. */
    if (exists && !S_ISREG(old.st_mode)) {
        FILE *stream = fopen(path, "wb");
        bool written = write_stream(stream, path, bytes, length, error);
        if (stream) fclose(stream);
        return written;
    }
    char *target = realpath(path, NULL); /* write through a link */
    g_autoptr(GError) cause = NULL;
    g_file_set_contents_full(target ? target : path, bytes, (gssize)length,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             exists ? (int)(old.st_mode & 0777) : 0666, &cause);
    free(target);
    return !cause || fail_other(error, "%s: cannot write it: %s", path, cause->message);
}

bool output_write_json(const char *path, const cJSON *json, GError **error) {
    g_autofree char *text = json_print(json);
    return output_write(path, text, strlen(text), error);
}

bool output_check(const char *path, const char *input, GError **error) {
    if (!path || g_str_equal(path, "-")) return true;
    struct stat out, in;
    if (stat(path, &out) != 0) {
        g_autofree char *folder = g_path_get_dirname(path);
        return access(folder, W_OK) == 0 ||
               fail_other(error, "%s: cannot write in %s: %s", path, folder, g_strerror(errno));
    }
    if (S_ISDIR(out.st_mode)) return fail_input(error, "%s: is a folder; name a file", path);
    if (input && stat(input, &in) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino) {
        return fail_input(error, "%s: is also an input; name another output", path);
    }
    return true;
}
