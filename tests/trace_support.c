#include "trace_support.h"

#include "catalog.h"

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *list_rows(const opened_trace *o) {
    static const char *const PRIORITIES[] = {"", " high", " low"};
    enum { LISTED_MAX_BYTES = 100000 };
    GString *text = g_string_new(NULL);
    g_autoptr(trace_cursor) cursor = trace_cursor_new(o->t, NULL);
    for (int64_t second;
         text->len < LISTED_MAX_BYTES && (second = trace_cursor_next_s(cursor)) != INT64_MAX;) {
        size_t count;
        const trace_row *rows = trace_cursor_take(cursor, &count);
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        for (const trace_row *row = rows; row < rows + count; row++) {
            const char *key = row->position == NO_KEY ? "-" : trace_key_name(o->t, row->position);
            g_ptr_array_add(lines, g_strdup_printf("%ld %s %s %.10g %u%s\n", (long)second,
                                                   o->s->tenants[row->tenant]->name, key, row->ru,
                                                   row->count, PRIORITIES[row->priority]));
        }
        g_ptr_array_sort(lines, by_text);
        for (guint i = 0; i < lines->len; i++) g_string_append(text, lines->pdata[i]);
    }
    return g_string_free(text, false);
}

opened_trace open_trace(const char *file, const char *settings, const char *rest) {
    g_autoptr(cJSON) document = test_json("{'trace': {'file': '%s' %s} %s}", file, settings, rest);
    g_autoptr(GError) error = NULL;
    opened_trace o = {
        .s = scenario_read(document, "test", test_path("."), &BUILT_IN_CATALOG, &error)};
    if (o.s) o.t = trace_open(o.s, false, &error);
    if (!o.t) {
        o.error = g_strdup(error->message);
        return o;
    }
    o.summary = trace_summary(o.t);
    o.notes = json_print(json_get(o.summary, "notes"));
    o.rows = list_rows(&o);
    return o;
}

void opened_trace_clear(opened_trace *o) {
    trace_free(o->t);
    g_clear_pointer(&o->s, scenario_free);
    cJSON_Delete(o->summary);
    g_free(o->rows);
    g_free(o->notes);
    g_free(o->error);
}

void assert_rows(const char *text, const char *settings, const char *rows) {
    write_log(text);
    g_auto(opened_trace) o = open_trace("log.csv", settings, "");
    ck_assert_msg(o.rows && g_str_equal(o.rows, rows), "%.600s\ngave\n%.900s", text,
                  o.rows ? o.rows : o.error);
}

void assert_refused(const char *text, const char *settings, const char *part, const char *other) {
    write_log(text);
    g_auto(opened_trace) o = open_trace("log.csv", settings, "");
    ck_assert_msg(o.error, "%.600s\nwas read as\n%.900s", text, o.rows);
    assert_contains(o.error, part);
    assert_contains(o.error, other);
}

void write_log(const char *text) {
    ck_assert(g_file_set_contents(test_path("log.csv"), text, -1, NULL));
}
