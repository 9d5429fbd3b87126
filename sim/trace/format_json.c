#include "trace/formats.h"

enum { PATHS_REMEMBERED_MAX = 10000, PATH_MAX_BYTES = 1000, NUMBER_BYTES = 32 };

/* A field's dotted path, as a tree, so that what its name means is worked out once. */
typedef struct field {
    char *path;
    column_meaning meaning;
    GHashTable *children;
} field;

typedef struct {
    intake *in;
    field root;
    GPtrArray *paths; /* of all the fields with values so far */
    size_t fields;
    column_choice in_file, in_record;
    const cJSON *values[ROLES];
} json_reader;

static void field_free(gpointer data) {
    field *f = data;
    g_clear_pointer(&f->children, g_hash_table_unref);
    g_free(f->path);
    g_free(f);
}

static void json_reader_clear(json_reader *r) {
    g_clear_pointer(&r->root.children, g_hash_table_unref);
    g_ptr_array_unref(r->paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(json_reader, json_reader_clear)

static field *find_field(json_reader *r, field *parent, const char *name, bool has_value) {
    if (!parent->children) {
        parent->children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, field_free);
    }
    field *f = g_hash_table_lookup(parent->children, name);
    if (f) return f;
    f = g_new0(field, 1);
    f->path = parent->path ? g_strconcat(parent->path, ".", name, NULL) : g_strdup(name);
    f->meaning = column_meaning_of(r->in->spec, (cell){f->path, strlen(f->path)});
    g_hash_table_insert(parent->children, g_strdup(name), f);
    if (has_value && r->paths->len < PATHS_REMEMBERED_MAX) {
        g_ptr_array_add(r->paths, g_strdup(f->path));
    }
    r->fields++;
    return f;
}

/* An array is both a value, as Cosmos DB's keys are, and the parent of fields 0, 1, ... */
static void choose_values(json_reader *r, field *parent, const cJSON *container) {
    enum { INDEXES_MAX = 100 };
    unsigned index = 0;
    for (const cJSON *value = container->child; value && index < INDEXES_MAX; value = value->next) {
        char number[12];
        if (!value->string) g_snprintf(number, sizeof number, "%u", index++);
        field *f =
            find_field(r, parent, value->string ? value->string : number, !cJSON_IsObject(value));
        if (value->child && strlen(f->path) < PATH_MAX_BYTES) choose_values(r, f, value);
        if (cJSON_IsObject(value) || !f->meaning.matters) continue;
        column_choice_offer(&r->in_file, &f->meaning, 0);
        column_choice_offer(&r->in_record, &f->meaning, (size_t)value);
        for (size_t role = 0; role < ROLES; role++) {
            if (r->in_record.places[role] == (size_t)value) r->values[role] = value;
        }
    }
}

/* Text that reads back as the same number. Most have a few decimals, and need no printf. */
static cell number_text(double value, char *room) {
    enum { DECIMALS = 6 };
    double millionths = round(value * 1e6);
    if (!(value >= 0 && millionths < 0x1p53 && millionths / 1e6 == value)) {
        g_ascii_formatd(room, NUMBER_BYTES, value == floor(value) ? "%.21g" : "%.17g", value);
        return (cell){room, strlen(room)};
    }
    char *end = room + NUMBER_BYTES, *at = end;
    uint64_t digits = (uint64_t)millionths;
    for (int place = 0; digits || place <= DECIMALS; place++, digits /= 10) {
        if (place == DECIMALS && at < end) *--at = '.';
        if (place >= DECIMALS || at < end || digits % 10) *--at = (char)('0' + digits % 10);
    }
    return (cell){at, (size_t)(end - at)};
}

static bool read_record(json_reader *r, const cJSON *object, GError **error) {
    if (!cJSON_IsObject(object)) return intake_reject(r->in, error, "is not a JSON object");
    if (r->fields > PATHS_REMEMBERED_MAX) { /* some logs use ids as names */
        g_hash_table_remove_all(r->root.children);
        r->fields = 0;
    }
    r->in_record = (column_choice){0};
    choose_values(r, &r->root, object);
    cell cells[ROLES] = {0};
    char numbers[ROLES][NUMBER_BYTES], *printed[ROLES] = {0};
    for (size_t role = 0; role < ROLES; role++) {
        if (!r->in_record.claims[role]) continue;
        const cJSON *value = r->values[role];
        const char *text = cJSON_IsNull(value) ? "" : value->valuestring;
        if (cJSON_IsNumber(value)) {
            cells[role] = number_text(value->valuedouble, numbers[role]);
            continue;
        }
        if (!text) text = printed[role] = cJSON_PrintUnformatted(value);
        cells[role] = (cell){text, strlen(text)};
    }
    r->in->signs = r->in_record.signs;
    bool timeless = !cells[ROLE_TIME].text && !r->in->spec->keep.count;
    g_autofree char *cause =
        timeless ? column_explain_missing(r->in->spec, ROLE_TIME, r->paths) : NULL;
    bool going = cause ? intake_reject(r->in, error, "%s", cause) : intake_row(r->in, cells, error);
    for (size_t role = 0; role < ROLES; role++) cJSON_free(printed[role]);
    return going;
}

static bool read_value(json_reader *r, const cJSON *value, GError **error) {
    const cJSON *records = json_get(value, "records"), *each;
    if (!cJSON_IsArray(records) || value->child->next) return read_record(r, value, error);
    cJSON_ArrayForEach (each, records) {
        if (!read_record(r, each, error)) return false;
    }
    return true;
}

static void advance(source *text, const char *to) {
    for (const char *at = text->at; (at = memchr(at, '\n', (size_t)(to - at))); at++) text->line++;
    text->at = to;
}

/* Reads the value at the start of the window, or else makes the window wider. */
static bool read_next(json_reader *r, GError **error) {
    source *text = r->in->text;
    const char *end = NULL;
    g_autoptr(cJSON) value = json_parse_next(text->at, (size_t)(text->end - text->at), &end);
    if (value) {
        bool going = read_value(r, value, error);
        advance(text, end);
        return going;
    }
    /* A value that the window cuts short breaks on the window's last line. */
    const char *line_end = memchr(end, '\n', (size_t)(text->end - end));
    if (!text->ended && (!line_end || line_end + 1 == text->end)) return source_extend(text, error);
    if (!intake_reject(r->in, error, "is broken JSON, or is cut short")) return false;
    line_end = memchr(text->at, '\n', (size_t)(text->end - text->at));
    advance(text, line_end ? line_end : text->end);
    return true;
}

/* A comment or a code fence above the records is a bad row, and does not make the file a table. */
bool format_json_matches(const source *text) {
    const char *at = text->at;
    while (at < text->end && (g_ascii_isspace(*at) || *at == '[')) at++;
    if (*at == '{') return true;
    const char *second_line = memchr(at, '\n', (size_t)(text->end - at));
    return second_line && strchr("/#`", *at) && second_line[1] == '{';
}

bool format_json_read(intake *in, GError **error) {
    g_auto(json_reader) r = {in, .paths = g_ptr_array_new_with_free_func(g_free)};
    source *text = in->text;
    if (in->spec->wide) {
        return fail_input(error, "%s: is JSON, but trace.wide is for tables", text->name);
    }
    int64_t open_arrays = 0;
    while (text->at < text->end || !text->ended) {
        char next = *text->at;
        if (text->at == text->end) {
            if (!source_extend(text, error)) return false;
        } else if (g_ascii_isspace(next) || next == ',' || next == '[' || next == ']') {
            open_arrays += (next == '[') - (next == ']');
            advance(text, text->at + 1);
        } else if (!read_next(&r, error)) {
            return false;
        }
    }
    if (open_arrays > 0) {
        return fail_input(error, "%s: line %zu: is cut short: its [ is never closed", text->name,
                          text->line);
    }
    column_role missing = column_choice_missing(&r.in_file, in->spec);
    if (missing == ROLES || !r.paths->len) return true;
    g_autofree char *cause = column_explain_missing(in->spec, missing, r.paths);
    return fail_input(error, "%s: line 1: %s", text->name, cause);
}
