#include "cli/cli.h"

#include "base/output.h"
#include "base/units.h"
#include "cli/files.h"
#include "cli/plugins.h"
#include "scenario/inputs.h"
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
    cli_complain("warning: %s: %s", s->request.origin, text);
}

/* The file holds models by name, or `models` and, if it likes, `expect` and labels. */
static bool read_models_file(const cli_scenario *s, const cJSON *file, GError **error) {
    static const char *const KNOWN[] = {"models", "expect", "version", "name", "description", NULL};
    g_autoptr(GString) place = g_string_new(NULL);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    settings_reader reader = {s->options->models_file, place, owned, error};
    for (const cJSON *member = file->child; member; member = member->next) {
        if (g_strv_contains(KNOWN, member->string)) continue;
        return settings_fail(&reader, "%s: a file of models holds only \"models\" and \"expect\"",
                             member->string);
    }
    const cJSON *models = json_get(file, "models"), *expect = json_get(file, "expect");
    if (!cJSON_IsObject(models) || (expect && !cJSON_IsObject(expect))) {
        return settings_fail(&reader, "\"models\" and \"expect\" must be objects, in { }");
    }
    g_autoptr(cJSON) resolved = cJSON_CreateObject();
    size_t count;
    model_sources from = {models, NULL, s->folder, s->request.catalog};
    return model_specs_read_all(&reader, &from, resolved, &count) != NULL;
}

static bool take_models(cli_scenario *s, GError **error) {
    g_autoptr(cJSON) file = json_read_file(s->options->models_file, error);
    if (!file) return false;
    if (!json_get(file, "models")) {
        cJSON *models = file;
        file = cJSON_CreateObject();
        cJSON_AddItemToObject(file, "models", models);
    }
    if (!read_models_file(s, file, error)) return false;
    json_set(s->document, "models", cJSON_DetachItemFromObjectCaseSensitive(file, "models"));
    expect_specs_add(s->document, json_get(file, "expect"));
    return true;
}

bool cli_scenario_adopt(cli_scenario *s, cJSON *document, const char *origin, const char *folder,
                        const shared_options *options, GError **error) {
    const ts_catalog *catalog = plugins_load(options->plugins, error);
    s->options = options;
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
    if (!catalog) return false;
    if (!cJSON_IsObject(document)) return fail_input(error, "%s: must be a JSON object", origin);
    if (options->models_file && !take_models(s, error)) return false;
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
    if (json_get(document, "program") && json_get(document, "scenario")) {
        g_autoptr(cJSON) result = document; /* a result or a sweep's summary */
        document = cJSON_DetachItemFromObjectCaseSensitive(result, "scenario");
    }
    g_autofree char *folder = g_path_get_dirname(path);
    return document && cli_scenario_adopt(s, document, path, folder, options, error);
}

static bool spares_input(const char *path, const char *input, GError **error) {
    if (g_file_test(input, G_FILE_TEST_IS_DIR) && files_lies_in(path, input)) {
        return fail_input(error, "%s: lies in %s, which is an input; name another output", path,
                          input);
    }
    return output_check(path, g_str_equal(input, "-") ? "/dev/stdin" : input, error);
}

bool cli_scenario_check_output(const cli_scenario *s, const char *path, GError **error) {
    if (!path || files_is_standard_output(path)) return true;
    for (char **plugin = s->options->plugins; plugin && *plugin; plugin++) {
        if (!output_check(path, *plugin, error)) return false;
    }
    g_auto(GStrv) inputs = scenario_inputs(s->document, s->folder);
    for (char **input = inputs; *input; input++) {
        if (!spares_input(path, *input, error)) return false;
    }
    return output_check(path, s->request.origin, error) &&
           output_check(path, s->options->models_file, error);
}

void cli_scenario_clear(cli_scenario *s) {
    cJSON_Delete(s->document);
    g_free(s->folder);
    plugins_free(s->request.catalog);
}
