#include "cli/trace_input.h"

#include "base/output.h"
#include "fit/fit.h"
#include <stdio.h>

extern const command COMMAND_fit;

static cJSON *fit(const cli_scenario *input, fit_limits limits, GError **error) {
    g_autoptr(scenario) s = run_read_scenario(&input->request, error);
    g_autoptr(trace) recorded = s ? trace_open(s, false, error) : NULL;
    if (!recorded || !scenario_check_tenants(s, error)) return NULL;
    g_autoptr(cJSON) summary = trace_summary(recorded);
    const cJSON *note;
    cJSON_ArrayForEach (note, json_get(summary, "notes")) {
        cli_complain("note: %s", note->valuestring);
    }
    return fit_scenario(input->document, s, recorded, limits, error);
}

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_autofree char *output = NULL, *steps = NULL, *keys = NULL;
    const GOptionEntry own[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write the scenario here, and not to standard output", "SCENARIO"},
        {"steps", 0, 0, G_OPTION_ARG_STRING, &steps, "The most steps in a tenant's rate (48)", "N"},
        {"keys", 0, 0, G_OPTION_ARG_STRING, &keys, "The most hot keys to name in a tenant (64)",
         "N"},
        {0}};
    g_auto(shared_options) shared = {0};
    g_auto(GStrv) paths = cli_parse(&COMMAND_fit, own, &shared, argv, 1, SIZE_MAX, error);
    fit_limits limits = {.rate_steps = 48, .hot_keys = 64};
    g_auto(cli_scenario) input = {0};
    if (!paths ||
        !cli_whole_number("--steps", steps, FIT_STEPS_MIN, 100000, &limits.rate_steps, error) ||
        !cli_whole_number("--keys", keys, 0, 1000, &limits.hot_keys, error) ||
        !cli_trace_open(&input, paths, &shared, error) ||
        !cli_scenario_check_output(&input, output, error)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(cJSON) fitted = fit(&input, limits, error);
    return fitted && output_write_json(output ? output : "-", fitted, error) ? 0
                                                                             : EXIT_OTHER_FAILURE;
}

const command COMMAND_fit = {
    "fit", "TRACE... [-o SCENARIO]", "Write a synthetic scenario that behaves like a trace",
    "The trace is read as by `replay`, with the same --set trace.* settings. Other settings are\n"
    "copied into the scenario.",
    run};
