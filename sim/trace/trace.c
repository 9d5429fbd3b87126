#include "trace/trace.h"

#include "base/units.h"
#include "trace/files.h"
#include "trace/formats.h"
#include "trace/loaded.h"

static bool check_settings(const scenario *s, GError **error) {
    const trace_spec *spec = &s->trace;
    const char *filter = spec->columns[ROLE_FILTER], *fault = NULL;
    if (spec->until_s <= spec->from_s) fault = "until: must be after trace.from";
    if (spec->loop && isnan(s->duration_s)) fault = "loop: needs a `duration` to fill";
    if (spec->keep.count && !(filter && *filter)) fault = "keep: needs trace.columns.filter";
    if (!spec->keep.count && filter && *filter) fault = "columns.filter: needs trace.keep";
    if (spec->tenant_from != TENANT_FROM_COLUMN && (spec->columns[ROLE_TENANT] || spec->wide)) {
        fault = "tenant_from: must be `column` with trace.columns.tenant or trace.wide";
    }
    return !fault || fail_input(error, "%s: trace.%s", s->origin, fault);
}

static bool read_text(void *context, source *text, GError **error) {
    intake *in = context;
    uint64_t before = in->tally.rows + in->tally.filtered + in->tally.skipped;
    intake_enter_file(in, text);
    bool done =
        format_json_matches(text) ? format_json_read(in, error) : format_table_read(in, error);
    in->tally.used_files += in->tally.rows + in->tally.filtered + in->tally.skipped > before;
    return done;
}

static bool read_files(intake *in, const GPtrArray *paths, GError **error) {
    for (guint i = 0; i < paths->len; i++) {
        uint64_t before = in->tally.used_files;
        if (!source_read(paths->pdata[i], read_text, in, error)) return false;
        in->tally.empty_files += in->tally.used_files == before;
    }
    return intake_finish(in, error);
}

static bool can_read_again(const GPtrArray *paths) {
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) return false;
    }
    return true;
}

/* If a later cell shows that earlier ones were misread, all is read once more. */
static bool read_rows(intake *in, const GPtrArray *paths, GError **error) {
    if (!read_files(in, paths, error)) return false;
    const habit *dates = &in->times.order, *marks = &in->numbers.mark;
    if (habit_guessed_right(dates) && habit_guessed_right(marks)) return true;
    int date_order = dates->first_doubt ? habit_verdict(dates) : dates->given;
    int decimal = marks->first_doubt ? habit_verdict(marks) : marks->given;
    bool again = can_read_again(paths);
    if (!habit_guessed_right(dates) && (!again || !date_order)) {
        return fail_input(error,
                          "%s is ambiguous: it could have the month or the day first; set "
                          "trace.date_order to mdy or dmy",
                          dates->first_doubt);
    }
    if (!habit_guessed_right(marks) && (!again || !decimal)) {
        return fail_input(error,
                          "%s is ambiguous: it could have decimals or thousands; set "
                          "trace.decimal to point or comma",
                          marks->first_doubt);
    }
    const scenario *s = in->s;
    bool tenant_keys = in->tenant_keys;
    intake_clear(in);
    intake_start(in, s, tenant_keys);
    in->times.order.given = date_order;
    in->numbers.mark.given = decimal;
    return read_files(in, paths, error);
}

static bool check_rows(const row_tally *tally, const char *path, GError **error) {
    if (!tally->rows && tally->first_skipped) {
        return fail_input(error, "%s, and no other row can be read", tally->first_skipped);
    }
    if (!tally->rows) {
        return fail_input(error, "%s: has no rows%s",
                          g_str_equal(path, "-") ? "standard input" : path,
                          tally->filtered ? " with a value in trace.keep" : "");
    }
    if ((tally->cosmos_keys_only && tally->cosmos_status_only) ||
        (tally->cosmos && tally->no_cost && tally->no_cost < tally->rows)) {
        return fail_input(error,
                          "%s: mixes several of Cosmos DB's logs, in which one request shows more "
                          "than once; choose one, as with --set trace.columns.filter=category "
                          "--set trace.keep=PartitionKeyRUConsumption",
                          path);
    }
    return true;
}

/* A spreadsheet counts days from 1900, and saves that number where a cell has lost its format. */
static bool check_day_numbers(const intake *in, GError **error) {
    enum { YEAR_2010 = 40179, YEAR_2050 = 54789, DAYS_MAX = 100 };
    row_place earliest = in->tally.earliest, latest = in->tally.latest;
    bool could_be = in->spec->time_unit == TIME_UNIT_AUTO && earliest.second >= YEAR_2010 &&
                    latest.second < MIN(YEAR_2050, earliest.second + DAYS_MAX) &&
                    in->tally.longest_time_bytes >= strlen("46095.37501");
    return !could_be ||
           fail_input(error,
                      "%s: line %zu: the time is ambiguous: it could be a spreadsheet's "
                      "day number or seconds; set trace.time_unit to d or s",
                      earliest.file, earliest.line);
}

static bool find_interval(trace *t, GError **error) {
    intake *in = &t->in;
    series_sort(&in->samples);
    t->sample_count = in->samples.count;
    t->interval_guessed = isnan(in->spec->interval_s) && in->samples.count;
    t->time.interval_s =
        t->interval_guessed ? series_interval_s(&in->samples) : fmax(in->spec->interval_s, 1);
    if (t->interval_guessed && in->samples.count < in->tally.rows) {
        return fail_input(error, "%s: trace.file: mixes a rate series with a log of requests",
                          in->s->origin);
    }
    return !isnan(t->time.interval_s) ||
           fail_input(error, "%s: no tenant has two samples to show the step; set trace.interval",
                      in->tally.earliest.file);
}

static bool lay_out_time(trace *t, scenario *s, GError **error) {
    const trace_spec *spec = &s->trace;
    row_place earliest = t->in.tally.earliest, latest = t->in.tally.latest;
    double span_s = (double)(latest.second - earliest.second) + t->time.interval_s;
    if (spec->from_s >= span_s) {
        return fail_input(error, "%s: trace.from: is past the trace, which lasts %s", s->origin,
                          units_time(span_s).text);
    }
    t->time.start_s = earliest.second + (int64_t)spec->from_s;
    t->time.speed = spec->speed;
    double length_s = timeline_run_s(
        &t->time, (double)earliest.second + (isnan(spec->until_s) ? span_s : ceil(spec->until_s)));
    if (isnan(s->duration_s) && length_s > TS_DURATION_MAX_S) {
        return fail_input(error,
                          "%s: line %zu: is %s before %s, line %zu, and a run may last 10 years; "
                          "correct the row, or set trace.time_unit, trace.from or trace.until",
                          earliest.file, earliest.line, units_time(span_s).text, latest.file,
                          latest.line);
    }
    if (isnan(s->duration_s)) scenario_set_duration(s, ceil(length_s));
    t->duration_s = (int64_t)s->duration_s;
    t->time.length_s = MIN(length_s, s->duration_s);
    t->time.period_s = spec->loop ? ceil(t->time.length_s) : NAN;
    return true;
}

static bool load(trace *t, scenario *s, GError **error) {
    intake *in = &t->in;
    g_autoptr(GPtrArray) paths = check_settings(s, error) ? trace_files(s, error) : NULL;
    if (!paths || !read_rows(in, paths, error)) return false;
    const char *name = paths->len == 1 ? paths->pdata[0] : s->origin;
    if (!check_rows(&in->tally, name, error) || !check_day_numbers(in, error) ||
        !find_interval(t, error) || !lay_out_time(t, s, error) ||
        !roster_join(&in->tenants, s, error) ||
        !series_apply(&in->samples, &in->tenants, &t->time, s, &t->of_series, error)) {
        return false;
    }
    g_clear_pointer(&in->samples.at, g_free);
    t->key_copies = reshape_key_copies(in);
    if (!reshape_is_needed(in, &t->time)) {
        t->spool_start_s = t->time.start_s;
    } else if (!reshape(in, &t->time, &t->observed, error)) {
        g_prefix_error(error, "%s: ", name);
        return false;
    }
    return trace_survey(t, error);
}

trace *trace_open(scenario *s, bool tenant_keys, GError **error) {
    trace *t = g_new0(trace, 1);
    intake_start(&t->in, s, tenant_keys);
    if (load(t, s, error)) return t;
    trace_free(t);
    return NULL;
}

void trace_free(trace *t) {
    if (!t) return;
    intake_clear(&t->in);
    scratch_clear(&t->minutes);
    g_free(t);
}

const char *trace_key_name(const trace *t, uint64_t position) {
    return key_names_find(t->in.keys, position, t->key_copies);
}
