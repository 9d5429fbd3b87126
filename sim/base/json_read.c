#include "base/json.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* cJSON takes 100 bytes or so for a value, so a file may have one for every 25 bytes of its limit.
 */
enum { DEPTH_MAX = 100, LIMIT_BYTES_PER_VALUE = 25 };

static const char TOO_MANY_VALUES[] =
    "has more values than the limit, which is 5 million for a scenario and 42 million for a result";

static cJSON *broken_at(const char *text, const char *place, const char *origin, const char *cause,
                        GError **error) {
    size_t line = 1, column = 1;
    for (const char *c = text; c < place; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xC0) != 0x80);
    }
    error_set(error, EXIT_BAD_INPUT, "%s: line %zu, column %zu: %s", origin, line, column, cause);
    return NULL;
}

static bool closes_after_comma(const char *text, const char *place) {
    if (*place != '}' && *place != ']') return false;
    while (place > text && g_ascii_isspace(place[-1])) place--;
    return place > text && place[-1] == ',';
}

/* cJSON gives only a place, which is one byte late where a name should start, so the cause is read
 * off the text. */
static cJSON *syntax_error(const char *text, const char *place, const char *origin,
                           GError **error) {
    if (place > text && (closes_after_comma(text, place - 1) || strchr("/#'", place[-1]) ||
                         (*place & 0xC0) == 0x80)) {
        place--;
    }
    const char *cause = "broken JSON: look for a missing comma, colon, quote or bracket";
    if (!*place) {
        cause = "broken JSON: the text ends too early";
    } else if (closes_after_comma(text, place)) {
        cause = "broken JSON: a comma before a closing bracket";
    } else if (strchr("/#", *place)) {
        cause = "broken JSON: comments are not allowed";
    } else if (*place == '`') {
        cause = "broken JSON: remove the code fence";
    } else if (*place == '\'' || (*place & 0x80)) {
        cause = "broken JSON: text needs straight double quotes";
    }
    return broken_at(text, place, origin, cause, error);
}

/* The path of the first repeated key, or NULL. */
static char *find_duplicate(const cJSON *node) {
    if (!node->child) return NULL;
    g_autoptr(GHashTable) seen =
        cJSON_IsObject(node) ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    size_t index = 0;
    for (const cJSON *child = node->child; child; child = child->next, index++) {
        if (seen && !g_hash_table_add(seen, child->string)) return g_strdup(child->string);
        g_autofree char *below = find_duplicate(child);
        if (!below) continue;
        return seen ? g_strdup_printf("%s.%s", child->string, below)
                    : g_strdup_printf("%zu.%s", index, below);
    }
    return NULL;
}

static cJSON *parse_alone(const char *text, size_t length, const char **end, bool whole) {
    static GMutex parsing; /* every parse writes cJSON's global error pointer */
    g_mutex_lock(&parsing);
    cJSON *json = cJSON_ParseWithLengthOpts(text, length, end, whole);
    g_mutex_unlock(&parsing);
    return json;
}

cJSON *json_parse_next(const char *text, size_t length, const char **end) {
    return parse_alone(text, length, end, false);
}

/* Finds what cJSON would cut short, or refuse without a reason, or run out of memory on. Returns
 * the cause, or NULL, and moves `*at` to its place. */
static const char *find_excess(const char **at, size_t values_max) {
    size_t depth = 0, values = 0;
    bool quoted = false;
    for (const char *c = *at; *(*at = c); c++) {
        if (*c == '\\' && c[1]) {
            if (g_str_has_prefix(c++, "\\u0000")) return "text may not hold \\u0000";
        } else if (*c == '"') {
            quoted = !quoted;
        } else if (!quoted) {
            bool opens = *c == '[' || *c == '{';
            depth += opens;
            depth -= depth > 0 && (*c == ']' || *c == '}');
            values += opens || *c == ',';
            if (depth > DEPTH_MAX) return "is nested deeper than the limit of 100";
            if (values > values_max) return TOO_MANY_VALUES;
        }
    }
    return NULL;
}

static cJSON *parse(const char *text, size_t length, size_t values_max, const char *origin,
                    GError **error) {
    const char *end = NULL;
    if (!g_utf8_validate_len(text, length, &end)) {
        return broken_at(text, end, origin, "not UTF-8 text: save the file as UTF-8", error);
    }
    end = text;
    const char *excess = find_excess(&end, values_max);
    if (excess) return broken_at(text, end, origin, excess, error);
    g_autoptr(cJSON) json = parse_alone(text, length + 1, &end, true);
    if (!json) return syntax_error(text, end ? end : text, origin, error);
    g_autofree char *duplicate = find_duplicate(json);
    if (duplicate) {
        error_set(error, EXIT_BAD_INPUT, "%s: %s: is given twice", origin, duplicate);
        return NULL;
    }
    return g_steal_pointer(&json);
}

cJSON *json_parse(const char *text, const char *origin, GError **error) {
    return parse(text, strlen(text), SIZE_MAX, origin, error);
}

static cJSON *read_file(const char *path, size_t bytes_max, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    FILE *file = fopen(path, "rb");
    int problem = file ? 0 : errno;
    struct stat info;
    bool too_large = file && fstat(fileno(file), &info) == 0 && (size_t)info.st_size > bytes_max;
    /* Read in pieces, so that a pipe works and an endless one is cut off. */
    char piece[1 << 16];
    while (file && !problem && !too_large && !feof(file) && text->len <= bytes_max) {
        g_string_append_len(text, piece, (gssize)fread(piece, 1, sizeof piece, file));
        if (ferror(file)) problem = errno;
    }
    if (file) fclose(file);
    if (problem) {
        error_set(error, EXIT_BAD_INPUT, "%s: cannot read it: %s", path, g_strerror(problem));
        return NULL;
    }
    if (too_large || text->len > bytes_max) {
        error_set(error, EXIT_BAD_INPUT, "%s: is larger than the limit of %zu MiB", path,
                  bytes_max >> 20);
        return NULL;
    }
    return parse(text->str, text->len, bytes_max / LIMIT_BYTES_PER_VALUE, path, error);
}

cJSON *json_read_file(const char *path, GError **error) {
    return read_file(path, JSON_FILE_MAX_BYTES, error);
}

cJSON *json_read_result_file(const char *path, GError **error) {
    return read_file(path, JSON_RESULT_MAX_BYTES, error);
}
