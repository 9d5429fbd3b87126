#include "cli/cli.h"

#include "base/output.h"
#include "report/study_text.h"
#include "study/plan.h"
#include "study/seeds.h"

enum { PROBES_MAX = 10000 };

extern const command COMMAND_plan;

static bool check_question(char **least, char **greatest, const plan_options *options,
                           GError **error) {
    if ((least && (greatest || least[1])) || (greatest && greatest[1])) {
        return fail_input(error, "plan answers one question at a time: give one --min or --max");
    }
    if (options->between && !options->path)
        return fail_input(error, "--between needs --min or --max");
    return true;
}

static int answer(const cli_scenario *input, const plan_options *options, const char *output,
                  GError **error) {
    g_autoptr(cJSON) found = options->path ? plan_setting(&input->request, options, error)
                                           : plan_standard(&input->request, options, error);
    if (!found || (output && !output_write_json(output, found, error))) return EXIT_OTHER_FAILURE;
    if (g_strcmp0(output, "-") != 0) {
        g_autoptr(document) text = study_text_plan(found);
        document_print(text);
    }
    return cJSON_IsNull(json_get(found, "value")) ? EXIT_CHECK_FAILED : 0;
}

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_auto(GStrv) least = NULL;
    g_auto(GStrv) greatest = NULL;
    g_autofree char *between = NULL;
    g_autofree char *probes = NULL;
    gboolean all = false;
    g_auto(shared_options) shared = {0};
    const GOptionEntry own[] = {
        {"min", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &least,
         "Find the least value of this setting that holds", "PATH"},
        {"max", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &greatest, "Find the greatest", "PATH"},
        {"between", 0, 0, G_OPTION_ARG_FILENAME, &between, "Search this range", "LOW,HIGH"},
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &shared.seeds,
         "A value must hold on all of N seeds (59: 95% sure of 95% of runs)", "N"},
        {"probes", 0, 0, G_OPTION_ARG_FILENAME, &probes,
         "Look for gaps until N values are tried (default: 13 to 200, by size)", "N"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &all,
         "Give the standard answers for every tenant, not only the busiest", NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &shared.output,
         "Write the answer as JSON (- is standard output, in place of the text)", "FILE"},
        {0}};
    g_auto(GStrv) paths = cli_parse(&COMMAND_plan, own, &shared, argv, 1, 1, error);
    char **asked = least ? least : greatest;
    plan_options options = {asked ? *asked : NULL, least != NULL, between, .seeds = 1, .all = all};
    g_auto(cli_scenario) input = {0};
    if (!paths || !check_question(least, greatest, &options, error) ||
        !cli_whole_number("--seeds", shared.seeds, 1, SEEDS_MAX, &options.seeds, error) ||
        !cli_whole_number("--probes", probes, 1, PROBES_MAX, &options.probes, error) ||
        !cli_scenario_open(&input, paths[0], &shared, error) ||
        !cli_scenario_check_output(&input, shared.output, error)) {
        return EXIT_BAD_INPUT;
    }
    return answer(&input, &options, shared.output, error);
}

const command COMMAND_plan = {
    "plan", "SCENARIO [--min PATH | --max PATH] [--between LOW,HIGH] [-o FILE]",
    "Find the least safe capacity, or the most traffic, that a scenario allows",
    "A value holds if the scenario's `expect` does or, without one, if it is safe: no SEV, and no\n"
    "interactive tenant over its failure threshold or over 5% throttled. The exit status is 1 if\n"
    "no value holds. Without --min or --max, it gives the standard answers for each model.\n\n"
    "  tenantsim plan s.json --min models.phase1.throughput\n"
    "  tenantsim plan s.json --max tenants.launch.scale --model phase3 --seeds 20\n",
    run};
