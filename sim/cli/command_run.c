#include "cli/cli.h"

#include "base/output.h"
#include "cli/files.h"
#include "report/summary.h"
#include "study/seeds.h"
#include <stdio.h>

extern const command COMMAND_run;

int cli_run(cli_scenario *s, const shared_options *options, GError **error) {
    const char *output = options->output, *report = options->report;
    unsigned seeds = 1;
    if (!cli_whole_number("--seeds", options->seeds, 1, SEEDS_MAX, &seeds, error) ||
        !cli_scenario_check_output(s, output, error) ||
        !cli_scenario_check_output(s, report, error) ||
        !files_outputs_differ((const char *[]){output, report}, 2, error)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(cJSON) result =
        options->seeds ? seeds_run(&s->request, seeds, error) : run_scenario(&s->request, error);
    if (!result) return EXIT_OTHER_FAILURE;
    /* Files come first, so that a closed pipe cannot lose a long run. */
    g_autoptr(GError) no_report = NULL;
    if (report)
        cli_write_report(result, report, options->command_line, s->request.catalog, &no_report);
    if (options->no_series) result_drop_series(result);
    if (output && !output_write_json(output, result, error)) return EXIT_OTHER_FAILURE;
    if (!files_is_standard_output(output) && !files_is_standard_output(report)) {
        g_autoptr(document) d =
            summary_document(result, options->all ? &SUMMARY_IN_FULL : &SUMMARY_ON_SCREEN);
        document_print(d);
        if (report && !no_report) printf("\nReport: %s\n", report);
    }
    if (no_report) g_propagate_error(error, g_steal_pointer(&no_report));
    return 0;
}

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_auto(shared_options) shared = {.for_cli_run = true};
    g_auto(GStrv) paths = cli_parse(&COMMAND_run, NULL, &shared, argv, 1, 1, error);
    g_auto(cli_scenario) input = {0};
    if (!paths || !cli_scenario_open(&input, paths[0], &shared, error)) return EXIT_BAD_INPUT;
    return cli_run(&input, &shared, error);
}

const command COMMAND_run = {"run", "SCENARIO [-o RESULT]",
                             "Simulate a scenario and print its models side by side",
                             "SCENARIO may also be a result, whose scenario then runs again.", run};
