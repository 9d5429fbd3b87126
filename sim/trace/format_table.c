#include "trace/csv_split.h"
#include "trace/formats.h"

enum { TITLE_LINES_MAX = 50 };
static const char DELIMITERS[] = ",\t;|";

typedef struct {
    intake *in;
    csv_splitter splitter;
    GPtrArray *names;
    size_t named; /* columns up to the last that has a name */
    column_choice columns;
    column_role roles[ROLES];
    size_t role_count;
    cell row[ROLES];
} table;

static void table_clear(table *t) {
    csv_splitter_clear(&t->splitter);
    g_ptr_array_unref(t->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table, table_clear)

static size_t filled_cells(const csv_splitter *splitter) {
    size_t count = splitter->cells.count;
    while (count && !splitter->cells.at[count - 1].length) count--;
    return count;
}

static column_choice choose_columns(const table *t) {
    column_choice choice = {0};
    for (size_t i = 0; i < t->splitter.cells.count; i++) {
        if (!t->splitter.cells.at[i].length) continue;
        column_meaning meaning = column_meaning_of(t->in->spec, t->splitter.cells.at[i]);
        column_choice_offer(&choice, &meaning, i);
    }
    return choice;
}

/* The header is the line that names the most roles, and among those the widest and first. */
static size_t header_score(const table *t) {
    column_choice choice = choose_columns(t);
    size_t roles = choice.claims[ROLE_TIME] ? ROLES : 0;
    for (size_t role = 0; role < ROLES; role++) roles += choice.claims[role] && role != ROLE_DATE;
    return roles * (CELLS_MAX + 1) + filled_cells(&t->splitter);
}

typedef struct {
    size_t score, start, line, titles;
    char delimiter;
} header_place;

static bool find_header(table *t, header_place *best, GError **error) {
    source *text = t->in->text;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        t->splitter.delimiter = *delimiter;
        header_place here = {.line = 1, .delimiter = *delimiter};
        while (here.titles < TITLE_LINES_MAX && text->at + here.start < text->end) {
            const char *at = text->at + here.start;
            csv_outcome outcome = csv_split(&t->splitter, text, &at);
            if (outcome == CSV_NEEDS_MORE) {
                if (best->score && here.start) break;
                if (!source_extend(text, error)) return false;
                continue;
            }
            here.score = outcome == CSV_ROW ? header_score(t) : 0;
            if (here.score > best->score) *best = here;
            here.titles += here.score || outcome != CSV_ROW;
            here.line += t->splitter.lines;
            here.start = (size_t)(at - text->at);
        }
    }
    return true;
}

static bool check_columns(const table *t, GError **error) {
    const source *text = t->in->text;
    column_role missing = column_choice_missing(&t->columns, t->in->spec);
    if (missing < ROLES) {
        g_autofree char *cause = column_explain_missing(t->in->spec, missing, t->names);
        return fail_input(error, "%s: line %zu: %s", text->name, text->line, cause);
    }
    if (!t->columns.ties) return true;
    const char *role = TRACE_COLUMN_SETTINGS[g_bit_nth_lsf(t->columns.ties, -1)].name;
    return fail_input(error,
                      "%s: line %zu: two columns could be the %s; set trace.columns.%s to the "
                      "exact name of one",
                      text->name, text->line, role, role);
}

static bool read_header(table *t, header_place place, GError **error) {
    source *text = t->in->text;
    t->in->numbers.delimiter = t->splitter.delimiter = place.delimiter;
    t->in->tally.title_lines += place.titles;
    text->at += place.start;
    text->line = place.line;
    csv_split(&t->splitter, text, &text->at);
    t->named = filled_cells(&t->splitter);
    for (size_t i = 0; i < t->named; i++) {
        cell name = t->splitter.cells.at[i];
        g_ptr_array_add(t->names, g_strndup(name.text, name.length));
    }
    t->columns = choose_columns(t);
    t->in->signs = t->columns.signs;
    for (column_role role = 0; role < ROLES; role++) {
        if (t->columns.claims[role]) t->roles[t->role_count++] = role;
    }
    return check_columns(t, error);
}

/* Each column with no role is a tenant, and an empty cell is no sample. */
static bool read_wide_row(table *t, GError **error) {
    static const char *const NOTHING[] = {"", "null", "nan", "undefined", "-"};
    for (size_t i = 0; i < t->named; i++) {
        cell value = t->splitter.cells.at[i];
        bool has_role = false;
        for (size_t k = 0; k < t->role_count; k++) has_role |= t->columns.places[t->roles[k]] == i;
        if (has_role || cell_is_one_of(value, NOTHING, G_N_ELEMENTS(NOTHING))) continue;
        t->row[ROLE_TENANT] = (cell){t->names->pdata[i], strlen(t->names->pdata[i])};
        t->row[t->in->spec->wide == WIDE_RATES ? ROLE_RATE : ROLE_COUNT] = value;
        if (!intake_row(t->in, t->row, error)) return false;
    }
    return true;
}

/* Files that were joined end to end bring their headers along. */
static bool repeats_header(const table *t, cell time) {
    if (time.length && *time.text >= '0' && *time.text <= '9') return false;
    if (time.length > 3 && memcmp(time.text, "\xEF\xBB\xBF", 3) == 0) {
        time = (cell){time.text + 3, time.length - 3};
    }
    const cell *cells = t->splitter.cells.at;
    for (size_t i = 0; i < t->named; i++) {
        bool is_time = i == t->columns.places[ROLE_TIME];
        if (!cell_is(is_time ? time : cells[i], t->names->pdata[i])) return false;
    }
    return true;
}

static bool read_row(table *t, GError **error) {
    size_t filled = filled_cells(&t->splitter), count = t->splitter.cells.count;
    if (!filled) return true;
    if (count < t->named || filled > t->named) {
        return intake_reject(t->in, error, "has %zu cell%s where the header has %zu", count,
                             count == 1 ? "" : "s", t->named);
    }
    for (size_t i = 0; i < t->role_count; i++) {
        cell c = t->splitter.cells.at[t->columns.places[t->roles[i]]];
        t->row[t->roles[i]] = c;
    }
    if (repeats_header(t, t->row[ROLE_TIME])) return true;
    return t->in->spec->wide ? read_wide_row(t, error) : intake_row(t->in, t->row, error);
}

bool format_table_read(intake *in, GError **error) {
    g_auto(table) t = {in, .names = g_ptr_array_new_with_free_func(g_free)};
    source *text = in->text;
    header_place header = {0};
    if (!find_header(&t, &header, error)) return false;
    if (!header.score && text->ended && text->at + strspn(text->at, " \t\r\n") >= text->end) {
        return true;
    }
    if (!header.score) return fail_input(error, "%s: line 1: there is no header", text->name);
    if (!read_header(&t, header, error)) return false;
    text->line += t.splitter.lines;
    while (text->at < text->end || !text->ended) {
        csv_outcome outcome = csv_split(&t.splitter, text, &text->at);
        if (outcome == CSV_NEEDS_MORE) {
            if (!source_extend(text, error)) return false;
            continue;
        }
        if (outcome == CSV_ROW
                ? !read_row(&t, error)
                : !intake_reject(in, error, "has a stray quote, a NUL byte or over %d cells",
                                 CELLS_MAX)) {
            return false;
        }
        text->line += t.splitter.lines;
    }
    return true;
}
