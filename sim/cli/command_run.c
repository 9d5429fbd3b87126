#include "cli/cli.h"

#include "base/output.h"

extern const command COMMAND_run;

int cli_run(cli_scenario *s, const shared_options *options, GError **error) {
    if (!cli_scenario_check_output(s, options->output, error)) return EXIT_BAD_INPUT;
    g_autoptr(cJSON) result = run_scenario(&s->request, error);
    return result && (!options->output || output_write_json(options->output, result, error))
               ? 0
               : EXIT_OTHER_FAILURE;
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
