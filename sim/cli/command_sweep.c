#include "cli/cli.h"

#include "base/units.h"
#include "report/study_text.h"
#include "study/seeds.h"
#include "study/sweep.h"
#include <stdio.h>

/* Models are compiled in, so two builds of one version can differ. */
static const char *const OWN_CODE[] = {"/proc/self/exe", NULL};

extern const command COMMAND_sweep;

static bool read_shard(const char *text, sweep_options *options, GError **error) {
    if (!text) return true;
    g_auto(GStrv) parts = g_strsplit(text, "/", 0);
    if (g_strv_length(parts) != 2) return fail_input(error, "--shard: must have the form K/N");
    return cli_whole_number("--shard's N", parts[1], 1, SWEEP_RUNS_MAX, &options->shards, error) &&
           cli_whole_number("--shard's K", parts[0], 0, options->shards - 1, &options->shard,
                            error);
}

static bool check_folder(const cli_scenario *input, const char *folder, GError **error) {
    if (!folder || !*folder || g_str_equal(folder, "-")) {
        return fail_input(error, "sweep needs a folder for its runs: -o DIR");
    }
    if (!g_file_test(folder, G_FILE_TEST_EXISTS)) return true;
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return fail_input(error, "%s: is a file; name a folder", folder);
    }
    for (const char *const *name = SWEEP_SUMMARIES; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!cli_scenario_check_output(input, path, error)) return false;
    }
    return true;
}

static int fill(sweep *w, const sweep_options *options, bool dry_run, GError **error) {
    sweep_state state = sweep_survey(w);
    cli_complain("runs in the sweep: %s, done: %s, to do here: %s",
                 units_count((double)state.runs).text,
                 units_count((double)(state.runs - state.missing)).text,
                 units_count((double)state.to_do).text);
    if (dry_run) return 0;
    if (!sweep_run(w, error)) return EXIT_OTHER_FAILURE;
    state = sweep_survey(w);
    if (state.missing > 0) {
        cli_complain("no summary yet; runs left to other shards: %s",
                     units_count((double)state.missing).text);
        return 0;
    }
    g_autoptr(cJSON) summary = sweep_summarize(w, error);
    if (!summary) return EXIT_OTHER_FAILURE;
    g_autoptr(document) text = study_text_sweep(summary);
    g_autofree char *path = g_build_filename(options->folder, SWEEP_SUMMARIES[0], NULL);
    document_add(text, BLOCK_TEXT, "Summary: %s, and %s beside it", path, SWEEP_SUMMARIES[1]);
    document_print(text);
    return 0;
}

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_auto(GStrv) vary = NULL;
    g_autofree char *shard = NULL;
    gboolean dry_run = false;
    g_auto(shared_options) shared = {0};
    const GOptionEntry own[] = {
        {"vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &vary,
         "Try each of these values of a setting (repeatable, for a grid)", "PATH=A,B,..."},
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &shared.seeds, "Run each point on N seeds", "N"},
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, &shard,
         "Do only part K of N, counting from 0; the last to end writes the summary", "K/N"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run,
         "Check every point's settings and count the runs, but do none", NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &shared.output,
         "The folder for the runs and the summary", "DIR"},
        {0}};
    g_auto(GStrv) paths = cli_parse(&COMMAND_sweep, own, &shared, argv, 1, 1, error);
    const char *const *code = g_file_test(*OWN_CODE, G_FILE_TEST_EXISTS) ? OWN_CODE : NULL;
    sweep_options options = {(const char *const *)vary, code, shared.output, .seeds = 1,
                             .shards = 1};
    g_auto(cli_scenario) input = {0};
    if (!paths || !cli_whole_number("--seeds", shared.seeds, 1, SEEDS_MAX, &options.seeds, error) ||
        !read_shard(shard, &options, error) ||
        !cli_scenario_open(&input, paths[0], &shared, error) ||
        !check_folder(&input, shared.output, error)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(sweep) w = sweep_open(&input.request, &options, error);
    return w ? fill(w, &options, dry_run, error) : EXIT_BAD_INPUT;
}

const command COMMAND_sweep = {
    "sweep", "SCENARIO --vary PATH=A,B,... [--seeds N] [--shard K/N] -o DIR",
    "Run a grid of settings and seeds, and sum it up as JSON and CSV",
    "The same command again resumes a sweep that was stopped, and reuses every run whose inputs\n"
    "have not changed.\n\n"
    "  tenantsim sweep s.json --vary 'tenants.*.scale=1,2,4' --seeds 10 -o growth\n",
    run};
