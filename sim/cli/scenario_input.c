#include "cli/cli.h"

#include "base/units.h"
#include "catalog.h"
#include "scenario/override.h"
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { JOBS_MAX = 4096, QUIET_START_US = 1000000, REDRAW_US = 200000 };

static void show_progress(void *listener, double share_done) {
    cli_scenario *s = listener;
    gint64 now_us = g_get_monotonic_time();
    if (share_done >= 1 && s->shown_us) fputs("\r\033[K", stderr);
    if (share_done >= 1 || share_done <= 0) {
        s->started_us = now_us;
        s->shown_us = 0;
    }
    if (now_us - s->started_us < QUIET_START_US || now_us - s->shown_us < REDRAW_US) return;
    s->shown_us = now_us;
    double left_s = (double)(now_us - s->started_us) / 1e6 * (1 - share_done) / share_done;
    fprintf(stderr, "\r\033[Ksimulating: %.0f%%, about %s left", floor(100 * share_done),
            units_time(ceil(left_s)).text);
}

static void show_warning(void *listener, const char *text) {
    const cli_scenario *s = listener;
    fprintf(stderr, "tenantsim: warning: %s: %s\n", s->request.origin, text);
}

bool cli_scenario_adopt(cli_scenario *s, cJSON *document, const char *origin, const char *folder,
                        const shared_options *options, GError **error) {
    const ts_catalog *catalog = &BUILT_IN_CATALOG;
    s->document = document;
    s->folder = g_strdup(folder);
    s->request = (run_request){.document = document,
                               .origin = origin,
                               .folder = s->folder,
                               .models = (const char *const *)options->models,
                               .catalog = catalog,
                               .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                               .warn = show_warning,
                               .listener = s};
    if (!cJSON_IsObject(document)) return fail_input(error, "%s: must be a JSON object", origin);
    for (char **set = options->sets; set && *set; set++) {
        if (!override_assign(document, *set, catalog, error)) return false;
    }
    return (!options->seed || override_set(document, "seed", options->seed, catalog, error)) &&
           (!options->resolution ||
            override_set(document, "resolution", options->resolution, catalog, error)) &&
           cli_whole_number("--jobs", options->jobs, 1, JOBS_MAX, &s->request.jobs, error);
}

bool cli_scenario_open(cli_scenario *s, const char *path, const shared_options *options,
                       GError **error) {
    cJSON *document = json_read_file(path, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return document && cli_scenario_adopt(s, document, path, folder, options, error);
}

void cli_scenario_clear(cli_scenario *s) {
    cJSON_Delete(s->document);
    g_free(s->folder);
}
