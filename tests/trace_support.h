/* What the suites on traces share: reading one without running it. */
#pragma once

#include "support.h"
#include "trace/trace.h"

/* `rows` has a line "SECOND TENANT KEY RU COUNT", and maybe "high" or "low", for each row, with
 * those of a second in order of their text. Declare it with g_auto. */
typedef struct {
    scenario *s;
    trace *t;
    cJSON *summary;
    char *rows, *notes, *error;
} opened_trace;

/* `settings` are more members of `trace`, and `rest` of the scenario, as for test_json; each is
 * empty or starts with a comma. The file is relative to the test's folder. */
opened_trace open_trace(const char *file, const char *settings, const char *rest);
void opened_trace_clear(opened_trace *o);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(opened_trace, opened_trace_clear)

/* All three write `text` as the file log.csv. */
void write_log(const char *text);
void assert_rows(const char *text, const char *settings, const char *rows);
void assert_refused(const char *text, const char *settings, const char *part, const char *other);
