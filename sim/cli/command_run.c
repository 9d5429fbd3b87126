#include "cli/cli.h"

#include "base/output.h"

extern const command COMMAND_run;

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_autofree char *output = NULL;
    const GOptionEntry own[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
                                 "Write the result as JSON (- is standard output)", "RESULT"},
                                {0}};
    g_auto(shared_options) shared = {0};
    g_auto(GStrv) paths = cli_parse(&COMMAND_run, own, &shared, argv, 1, 1, error);
    g_auto(cli_scenario) input = {0};
    if (!paths || !cli_scenario_open(&input, paths[0], &shared, error) ||
        !output_check(output, paths[0], error)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(cJSON) result = run_scenario(&input.request, error);
    return result && (!output || output_write_json(output, result, error)) ? 0 : EXIT_OTHER_FAILURE;
}

const command COMMAND_run = {"run", "SCENARIO [-o RESULT]",
                             "Simulate a scenario and print its models side by side", .run = run};
