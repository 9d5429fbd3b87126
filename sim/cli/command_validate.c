#include "cli/cli.h"

#include "report/text.h"
#include "run/validate.h"
#include <stdio.h>

extern const command COMMAND_validate;

static void print_line(const char *path, const char *verdict, const char *text) {
    g_autofree char *line = g_strdup_printf("%s: %s%s", path, verdict, text);
    g_autofree char *visible = text_visible(line);
    puts(visible);
}

static int validate(const char *path, const shared_options *shared, bool strict) {
    g_auto(cli_scenario) input = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = cli_scenario_open(&input, path, shared, &error)
                                        ? validate_scenario(&input.request, &error)
                                        : NULL;
    if (!warnings) {
        cli_complain("%s", error->message);
        return error_exit_status(error);
    }
    for (size_t i = 0; i < warnings->len; i++) print_line(path, "warning: ", warnings->pdata[i]);
    g_autofree char *count =
        g_strdup_printf(", with %u warning%s", warnings->len, warnings->len == 1 ? "" : "s");
    print_line(path, "valid", warnings->len ? count : "");
    return strict && warnings->len ? EXIT_CHECK_FAILED : 0;
}

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    gboolean strict = false;
    const GOptionEntry own[] = {
        {"strict", 0, 0, G_OPTION_ARG_NONE, &strict, "Exit with 1 if there is a warning", NULL},
        {0}};
    g_auto(shared_options) shared = {0};
    g_auto(GStrv) paths = cli_parse(&COMMAND_validate, own, &shared, argv, 1, SIZE_MAX, error);
    if (!paths) return EXIT_BAD_INPUT;
    int worst = 0;
    for (char **path = paths; *path; path++) {
        int status = validate(*path, &shared, strict);
        worst = MAX(worst, status);
    }
    return worst;
}

const command COMMAND_validate = {
    "validate", "SCENARIO...", "Check scenarios without running them",
    "Warns of what is legal but doomed, such as a key that wants more than 10,000 RU/s, and of\n"
    "combinations that Azure does not document. It reads the trace, if there is one.",
    run};
