/* The one-file report of a result or a sweep. */
#pragma once

#include "base/json.h"
#include "report/document/document.h"
#include "tenantsim.h"

/* For g_free. If the graphs cannot be drawn, the page says why, and so does `no_graphs`. */
char *page_html(const cJSON *result, const char *command_line, const ts_catalog *catalog,
                GError **no_graphs);

/* The command that makes the result in `file` again, for g_free. */
char *page_command_again(const cJSON *result, const char *file);

/* Parts of the page. */
void page_add_sweep(document *d, const cJSON *sweep);
void page_add_assumptions(document *d, const cJSON *result, const ts_catalog *catalog);
