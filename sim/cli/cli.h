/* What the commands share. A command is one file, command_NAME.c, that defines COMMAND_NAME. */
#pragma once

#include "run/run.h"

typedef struct {
    const char *name, *arguments, *summary;
    const char *details; /* more text for --help, or NULL */
    /* argv[0] is the command's name. Returns the exit status, unless it sets the error. */
    int (*run)(int argc, char **argv, GError **error);
} command;

/* Prints an error or a warning on standard error. */
void cli_complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* --set, --model, --models, --plugin, --seed, --resolution and --jobs. Declare it with g_auto, as
 * {0}, or as {.for_cli_run = true} to take the options of cli_run as well. */
typedef struct {
    char **sets, **models, **plugins;
    char *models_file, *seed, *resolution, *jobs;

    bool for_cli_run;
    char *output, *report, *seeds;
    gboolean all, no_series;
    char *command_line; /* as a shell would take it again */
} shared_options;

void shared_options_clear(shared_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shared_options, shared_options_clear)

/* Parses the command's `own` options and, unless it is NULL, the `shared` ones. Returns the other
 * arguments, for g_strfreev; there must be from `least` to `most`. */
char **cli_parse(const command *c, const GOptionEntry *own, shared_options *shared, char **argv,
                 size_t least, size_t most, GError **error);

/* GOption misreads numbers, so options take them as text. NULL text leaves `value` as it is. */
bool cli_whole_number(const char *option, const char *text, unsigned least, unsigned most,
                      unsigned *value, GError **error);

/* A scenario with the shared options applied. Declare it as g_auto(cli_scenario) = {0}. Its
 * request shows warnings, and progress on a terminal. */
typedef struct {
    run_request request;
    cJSON *document;
    char *folder;
    const shared_options *options;
    gint64 started_us, shown_us;
} cli_scenario;

void cli_scenario_clear(cli_scenario *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_scenario, cli_scenario_clear)

bool cli_scenario_open(cli_scenario *s, const char *path, const shared_options *options,
                       GError **error);

/* The same around a `document`, which it takes. `origin` and `options` must outlive it. */
bool cli_scenario_adopt(cli_scenario *s, cJSON *document, const char *origin, const char *folder,
                        const shared_options *options, GError **error);

/* For use before long work: fails if `path` (which may be NULL) cannot be written, or is the
 * scenario or any other file that the run reads. */
bool cli_scenario_check_output(const cli_scenario *s, const char *path, GError **error);

/* Runs the scenario, prints its table, and writes what the options ask for. Returns the exit
 * status, unless it sets the error. */
int cli_run(cli_scenario *s, const shared_options *options, GError **error);

/* Without gnuplot it warns, and writes the report without graphs. */
bool cli_write_report(const cJSON *result, const char *path, const char *command_line,
                      const ts_catalog *catalog, GError **error);
