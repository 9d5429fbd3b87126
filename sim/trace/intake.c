#include "trace/intake.h"

#include "base/random.h"
#include "base/units.h"
#include "trace/cosmos_key.h"

enum { THROTTLED_STATUS = 429, KEY_MAX_BYTES = 8192 };
static const double AMOUNT_MAX = 1e12, TIME_MAX_S = 1e12, SECONDS_BELOW = 1e11, BYTES_PER_KB = 1000;

void intake_start(intake *in, const scenario *s, bool tenant_keys) {
    *in = (intake){.s = s,
                   .spec = &s->trace,
                   .tenant_keys = tenant_keys,
                   .rows = spool_new(&in->tenants.ranks.at, tenant_keys),
                   .keys = key_names_new(),
                   .tally = {.earliest.second = INT64_MAX, .latest.second = INT64_MIN},
                   .numbers.mark.given = s->trace.decimal,
                   .times.order.given = s->trace.date_order,
                   .files = g_string_chunk_new(1024),
                   .work = g_string_new(NULL)};
}

void intake_clear(intake *in) {
    roster_clear(&in->tenants);
    spool_free(in->rows);
    key_names_free(in->keys);
    vector_free(in->samples);
    g_free(in->tally.first_skipped);
    g_free(in->numbers.mark.first_doubt);
    g_free(in->times.order.first_doubt);
    g_free(in->file_tenant);
    g_string_chunk_free(in->files);
    g_string_free(in->work, true);
}

static char *name_after_file(const char *path, int tenant_from) {
    static const char *const ENDINGS[] = {".gz",  ".zst", ".xz",    ".bz2",    ".csv", ".tsv",
                                          ".txt", ".log", ".jsonl", ".ndjson", ".json"};
    if (tenant_from == TENANT_FROM_COLUMN) return g_strdup("trace");
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    if (tenant_from == TENANT_FROM_FOLDER) return g_path_get_basename(folder);
    char *name = g_path_get_basename(whole);
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        char *ending = strrchr(name, '.');
        if (ending && ending > name && g_ascii_strcasecmp(ending, ENDINGS[i]) == 0) *ending = '\0';
    }
    return name;
}

void intake_enter_file(intake *in, source *text) {
    in->numbers.place = in->times.place = in->text = text;
    in->numbers.delimiter = ',';
    in->file = g_string_chunk_insert(in->files, text->name);
    g_free(in->file_tenant);
    in->file_tenant = name_after_file(text->name, in->spec->tenant_from);
}

bool intake_reject(intake *in, GError **error, const char *format, ...) {
    if (in->tally.skipped++) return true;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    in->tally.first_skipped = g_strdup_printf("%s: line %zu: %s", in->file, in->text->line, cause);
    return in->spec->bad_rows == BAD_ROWS_SKIP ||
           fail_input(error, "%s; trace.bad_rows=skip leaves such rows out",
                      in->tally.first_skipped);
}

static bool refuse(draft *d, column_role role, const char *fault) {
    d->bad = role;
    d->fault = fault;
    return false;
}

/* Unix times from 1973 to 2103 in a unit finer than seconds. As seconds they would be absurd. */
static double guess_seconds(double time) {
    if (time < SECONDS_BELOW) return time;
    while (time >= SECONDS_BELOW) time /= 1e3;
    return time < 4.2e9 ? time : NAN;
}

G_GNUC_NO_INLINE static bool read_any_time(intake *in, draft *d) {
    cell time = d->cells[ROLE_TIME], date = d->cells[ROLE_DATE];
    if (date.length && date.text != time.text && time.length > 2 && memchr(time.text, ':', 3)) {
        g_string_printf(in->work, "%.*s %.*s", (int)date.length, date.text, (int)time.length,
                        time.text);
        time = (cell){in->work->str, in->work->len};
    }
    double number;
    bool dated = timestamp_read_again(&in->times, time, &d->out.second);
    if (!dated && number_read(&in->numbers, time, &number)) {
        int unit = in->spec->time_unit;
        number = unit ? trace_spec_seconds(unit, number) : guess_seconds(number);
        if (fabs(number) < TIME_MAX_S) {
            int64_t whole = (int64_t)number;
            d->out.second = whole - (number < (double)whole);
            return true;
        }
    }
    in->times.us_clocks = in->signs & LOG_AZURE;
    if (!dated && !timestamp_read(&in->times, time, &d->out.second)) {
        return refuse(d, ROLE_TIME,
                      "is no date or number like the others (see trace.columns.time, "
                      "trace.date_order and trace.time_unit)");
    }
    return true;
}

static bool read_time(intake *in, draft *d) {
    plain_number plain;
    if (in->spec->time_unit > TIME_UNIT_SECONDS ||
        !number_is_plain(&in->numbers, d->cells[ROLE_TIME], &plain) ||
        plain.whole >= (int64_t)SECONDS_BELOW) {
        return read_any_time(in, d);
    }
    d->out.second = plain.whole;
    return true;
}

static inline bool read_amount(intake *in, draft *d, column_role role, double *value) {
    if (!number_read(&in->numbers, d->cells[role], value)) {
        return refuse(d, role, "is not a number (see trace.columns and trace.decimal)");
    }
    *value += 0.0; /* no -0 */
    return (*value >= 0 && *value <= AMOUNT_MAX) || refuse(d, role, "is not from 0 to 10^12");
}

static bool read_priority(const trace_spec *spec, draft *d) {
    static const char *const HIGH[] = {"high", "critical", "standard", "interactive"};
    static const char *const LOW[] = {"low", "offline", "batch", "background"};
    cell c = d->cells[ROLE_PRIORITY];
    ts_list given = spec->low_priority;
    bool low = given.count ? cell_is_one_of(c, given.items, given.count)
                           : cell_is_one_of(c, LOW, G_N_ELEMENTS(LOW));
    d->out.row.priority = low ? TRACE_LOW_PRIORITY : TRACE_HIGH_PRIORITY;
    return low || given.count || cell_is_one_of(c, HIGH, G_N_ELEMENTS(HIGH)) ||
           refuse(d, ROLE_PRIORITY,
                  "is neither high nor low (list the low values in trace.low_priority, or set "
                  "trace.columns.priority=\"\")");
}

static bool read_cost(intake *in, draft *d) {
    const cell *cells = d->cells;
    double *ru = &d->out.row.ru, amount = 0;
    d->has_cost = cells[ROLE_RU].text || cells[ROLE_TOTAL_RU].text || cells[ROLE_SIZE].text;
    if (d->out.row.priority == RECORD_THROTTLED) return true;
    if (cells[ROLE_RU].text) return read_amount(in, d, ROLE_RU, ru);
    if (cells[ROLE_SIZE].text) {
        bool none = !cells[ROLE_SIZE].length || cell_is(cells[ROLE_SIZE], "-");
        if (!none && !read_amount(in, d, ROLE_SIZE, &amount)) return false;
        *ru = in->spec->first_kb_ru + in->spec->next_kb_ru * MAX(amount / BYTES_PER_KB - 1, 0);
    }
    return !cells[ROLE_TOTAL_RU].text || read_amount(in, d, ROLE_TOTAL_RU, ru);
}

static bool read_cells(intake *in, draft *d) {
    const cell *cells = d->cells;
    column_role amount = cells[ROLE_RATE].text ? ROLE_RATE : ROLE_COUNT;
    if (!read_time(in, d) || (cells[amount].text && !read_amount(in, d, amount, &d->requests)) ||
        (cells[ROLE_PRIORITY].length && !read_priority(in->spec, d))) {
        return false;
    }
    if (cells[ROLE_KEY].length > KEY_MAX_BYTES) {
        return refuse(d, ROLE_KEY, "is longer than the limit of 8,192 bytes");
    }
    double status;
    bool has_status = cells[ROLE_STATUS].length &&
                      number_read(&in->numbers, cell_first_word(cells[ROLE_STATUS]), &status) &&
                      status >= 100;
    if (has_status && status == THROTTLED_STATUS) d->out.row.priority = RECORD_THROTTLED;
    if (!read_cost(in, d)) return false;
    cell name = cells[ROLE_TENANT];
    if (!name.length) name = (cell){in->file_tenant, strlen(in->file_tenant)};
    uint32_t tenant;
    const char *fault = roster_find(&in->tenants, in->s, name, &tenant);
    d->out.row.tenant = tenant & TRACE_TENANT_MASK;
    in->tally.with_status += has_status && !fault;
    return !fault || refuse(d, ROLE_TENANT, fault);
}

/* A sum with no count stands for requests of about the tenant's own cost. */
static void settle_cost(intake *in, draft *d) {
    double usual_ru = in->tenants.entries.at[d->out.row.tenant].ru, *ru = &d->out.row.ru;
    const cell *cells = d->cells;
    if (!d->has_cost) *ru = usual_ru;
    if (!cells[ROLE_TOTAL_RU].text || cells[ROLE_RU].text) return;
    if (!cells[ROLE_COUNT].text && !cells[ROLE_RATE].text) {
        d->requests = CLAMP(round(*ru / usual_ru), 1, AMOUNT_MAX);
        in->tally.summed++;
    }
    if (d->requests > 0) *ru /= d->requests;
}

static void note_row(intake *in, const draft *d) {
    row_tally *tally = &in->tally;
    const cell *cells = d->cells;
    tally->rows++;
    tally->no_tenant += !cells[ROLE_TENANT].length;
    tally->no_key += !cells[ROLE_KEY].length;
    tally->no_cost += !d->has_cost;
    tally->with_count += cells[ROLE_COUNT].length > 0;
    tally->throttled += d->out.row.priority == RECORD_THROTTLED;
    if (in->signs & LOG_COSMOS) {
        tally->cosmos++;
        tally->cosmos_keys_only += cells[ROLE_KEY].length && !cells[ROLE_STATUS].length;
        tally->cosmos_status_only += !cells[ROLE_KEY].length && cells[ROLE_STATUS].length;
    }
    row_place here = {d->out.second, in->file, in->text->line};
    tally->longest_time_bytes = MAX(tally->longest_time_bytes, cells[ROLE_TIME].length);
    if (here.second < tally->earliest.second) tally->earliest = here;
    if (here.second > tally->latest.second) tally->latest = here;
}

static bool add_sample(intake *in, draft *d, double gap_cv, GError **error) {
    *vector_push(in->samples) = (sample){.second = d->out.second,
                                         .requests = d->requests,
                                         .ru = d->requests * d->out.row.ru,
                                         .gap_cv = (float)gap_cv,
                                         .tenant = d->out.row.tenant,
                                         .is_rate = d->cells[ROLE_RATE].text != NULL,
                                         .has_cost = d->has_cost};
    return in->samples.count <= SAMPLES_MAX ||
           fail_input(error, "%s: line %zu: a rate series may have at most %s samples", in->file,
                      in->text->line, units_count(SAMPLES_MAX).text);
}

G_GNUC_NO_INLINE static void queue_tenant_key(intake *in, const char *tenant, cell key) {
    g_autofree char *stored = cosmos_key_of_tenant(tenant, key);
    key_names_queue(in->keys, stored, strlen(stored));
}

/* A fraction is rounded by a draw that the order of the rows cannot change. */
static uint64_t whole_requests(const intake *in, const draft *d) {
    int64_t count = (int64_t)d->requests;
    if (d->requests == (double)count) return (uint64_t)count;
    rng stream = random_numbered((rng){d->out.row.position}, (uint64_t)d->out.second);
    stream = random_numbered(stream, in->tenants.ranks.at[d->out.row.tenant]);
    return (uint64_t)count + (random_uniform(&stream) < d->requests - (double)count);
}

static bool spool_drafts(intake *in, GError **error) {
    const uint64_t *positions = key_names_file(in->keys);
    draft *end = in->drafts + in->draft_count;
    in->draft_count = 0;
    for (draft *d = in->drafts; d < end; d++) {
        d->out.row.position = d->has_key ? *positions++ : NO_KEY;
        d->out.tenant_position = d->has_key && in->tenant_keys ? *positions++ : NO_KEY;
    }
    for (const draft *d = in->drafts; d < end; d++) {
        if (spool_add(in->rows, &d->out, whole_requests(in, d), error)) continue;
        g_prefix_error(error, "%s: ", in->file);
        return false;
    }
    return true;
}

static bool add_record(intake *in, draft *d, GError **error) {
    roster_entry *tenant = &in->tenants.entries.at[d->out.row.tenant];
    tenant->has_rows = true;
    if (d->cells[ROLE_RATE].text) {
        if (isnan(in->spec->interval_s)) {
            return fail_input(
                error,
                "%s: line %zu: a rate beside a key, status or priority needs "
                "trace.interval; if it is no request rate, set trace.columns.rate=\"\"",
                in->file, in->text->line);
        }
        d->requests = MIN(d->requests * in->spec->interval_s, AMOUNT_MAX);
    }
    in->tally.requests += d->requests;
    cell key = d->cells[ROLE_KEY];
    if (key.length && *key.text == '[') key = cosmos_key_unwrap(key, in->work);
    d->has_key = key.length > 0;
    if (d->has_key) key_names_queue(in->keys, key.text, key.length);
    if (d->has_key && in->tenant_keys) queue_tenant_key(in, tenant->name, key);
    return ++in->draft_count < G_N_ELEMENTS(in->drafts) || spool_drafts(in, error);
}

bool intake_row(intake *in, const cell *cells, GError **error) {
    const trace_spec *spec = in->spec;
    if (spec->keep.count &&
        !cell_is_one_of(cells[ROLE_FILTER], spec->keep.items, spec->keep.count)) {
        in->tally.filtered++;
        return true;
    }
    draft *d = &in->drafts[in->draft_count];
    *d = (draft){.cells = cells, .requests = 1};
    double gap_cv = 1;
    if ((cells[ROLE_GAP_CV].length && !read_amount(in, d, ROLE_GAP_CV, &gap_cv)) ||
        !read_cells(in, d)) {
        return intake_reject(in, error, "the %s %s %s", TRACE_COLUMN_SETTINGS[d->bad].name,
                             cell_quote(cells[d->bad]).text, d->fault);
    }
    if (in->tenants.entries.count > TENANTS_MAX) {
        return fail_input(error,
                          "%s: line %zu: there are more tenants than the limit of %s; is "
                          "trace.columns.tenant right?",
                          in->file, in->text->line, units_count(TENANTS_MAX).text);
    }
    settle_cost(in, d);
    note_row(in, d);
    bool is_sample = !cells[ROLE_KEY].text && !cells[ROLE_STATUS].text &&
                     !cells[ROLE_PRIORITY].text &&
                     (cells[ROLE_RATE].text || spec->wide || !isnan(spec->interval_s));
    return is_sample ? add_sample(in, d, gap_cv, error) : add_record(in, d, error);
}

bool intake_finish(intake *in, GError **error) {
    return spool_drafts(in, error) && spool_finish(in->rows, error) &&
           key_names_finish(in->keys, error);
}
