#include "cli/cli.h"

#include "report/text.h"

void shared_options_clear(shared_options *options) {
    g_strfreev(options->sets);
    g_strfreev(options->models);
    g_strfreev(options->plugins);
    g_free(options->seed);
    g_free(options->resolution);
    g_free(options->jobs);
    g_free(options->models_file);
    g_free(options->output);
    g_free(options->report);
    g_free(options->seeds);
    g_free(options->command_line);
}

/* All are FILENAME options, which GOption passes on without converting them from the locale. */
static void add_shared(GOptionContext *context, shared_options *shared) {
    const GOptionEntry entries[] = {
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shared->sets,
         "Change a setting, such as tenants.login.rate=500 (repeatable)", "PATH=VALUE"},
        {"model", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shared->models,
         "Run only this model (repeatable)", "NAME"},
        {"models", 0, 0, G_OPTION_ARG_FILENAME, &shared->models_file,
         "Take the models from this file instead", "FILE"},
        {"plugin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shared->plugins,
         "Load a tenancy model from a shared object (repeatable)", "FILE.so"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &shared->seed, "Seed of the random draws", "N"},
        {"resolution", 0, 0, G_OPTION_ARG_FILENAME, &shared->resolution, "exact, flow or auto",
         "R"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &shared->jobs,
         "Threads to use (default: one a core)", "N"},
        {0}};
    g_option_context_add_main_entries(context, entries, NULL);
}

static void add_for_run(GOptionContext *context, shared_options *shared) {
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &shared->output,
         "Write the result as JSON (- is standard output, in place of the table)", "RESULT"},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &shared->report, "Write a one-file report as well",
         "FILE.html"},
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &shared->seeds,
         "Run N seeds, for means, intervals and the chance of a SEV", "N"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &shared->all,
         "Print every tenant and SEV, however many there are", NULL},
        {"no-series", 0, 0, G_OPTION_ARG_NONE, &shared->no_series,
         "Leave the time series out of the result, as for a baseline", NULL},
        {0}};
    g_option_context_add_main_entries(context, entries, NULL);
}

/* GOption does not know -j4, which everyone types. */
static char **spell_out_jobs(char **argv) {
    char **words = g_strdupv(argv);
    for (char **word = words; *word && !g_str_equal(*word, "--"); word++) {
        if (!g_str_has_prefix(*word, "-j") || !g_ascii_isdigit((*word)[2])) continue;
        g_autofree char *typed = *word;
        *word = g_strconcat("--jobs=", typed + 2, NULL);
    }
    return words;
}

char **cli_parse(const command *c, const GOptionEntry *own, shared_options *shared, char **argv,
                 size_t least, size_t most, GError **error) {
    g_autofree char *program = g_strdup_printf("tenantsim %s", c->name);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(c->arguments);
    g_option_context_set_summary(context, c->summary);
    g_option_context_set_description(context, c->details);
    if (own) g_option_context_add_main_entries(context, own, NULL);
    if (shared && shared->for_cli_run) {
        add_for_run(context, shared);
        GString *line = g_string_new("tenantsim");
        for (char **word = argv; *word; word++) text_append_shell_word(line, *word);
        shared->command_line = g_string_free(line, false);
    }
    if (shared) add_shared(context, shared);
    g_auto(GStrv) words = spell_out_jobs(argv);
    if (!g_option_context_parse_strv(context, &words, error)) return NULL;
    g_autoptr(GStrvBuilder) rest = g_strv_builder_new();
    size_t count = 0;
    for (char **word = words + 1; *word; word++) {
        if (g_str_equal(*word, "--")) continue;
        g_strv_builder_add(rest, *word);
        count++;
    }
    if (count >= least && count <= most) return g_strv_builder_end(rest);
    error_set(error, EXIT_BAD_INPUT, "usage: %s %s (see %s --help)", program, c->arguments,
              program);
    return NULL;
}

bool cli_whole_number(const char *option, const char *text, unsigned least, unsigned most,
                      unsigned *value, GError **error) {
    guint64 number;
    if (!text) return true;
    if (!g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL)) {
        return fail_input(error, "%s: must be a whole number from %u to %u, not \"%s\"", option,
                          least, most, text);
    }
    *value = (unsigned)number;
    return true;
}
