#include "cli/cli.h"

#include "base/output.h"
#include "catalog.h"
#include "report/page.h"
#include "report/result_file.h"
#include "report/text.h"
#include <stdio.h>

extern const command COMMAND_report;

bool cli_write_report(const cJSON *result, const char *path, const char *command_line,
                      const ts_catalog *catalog, GError **error) {
    g_autoptr(GError) no_graphs = NULL;
    g_autofree char *html = page_html(result, command_line, catalog, &no_graphs);
    if (no_graphs) cli_complain("warning: the report has no graphs: %s", no_graphs->message);
    return output_write(path, html, strlen(html), error);
}

static int report(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_autofree char *output = NULL;
    const GOptionEntry own[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
                                 "The page to write (- is standard output)", "FILE.html"},
                                {0}};
    g_auto(GStrv) paths = cli_parse(&COMMAND_report, own, NULL, argv, 1, 1, error);
    if (!paths) return EXIT_BAD_INPUT;
    if (!output) return fail_input(error, "report: needs -o FILE.html, the page to write");
    g_autofree char *file = result_file_of(paths[0]);
    g_autoptr(cJSON) result = output_check(output, file, error) ? result_read(file, error) : NULL;
    if (!result) return EXIT_BAD_INPUT;
    g_autofree char *again = page_command_again(result, file);
    return cli_write_report(result, output, again, &BUILT_IN_CATALOG, error) ? 0
                                                                             : EXIT_OTHER_FAILURE;
}

const command COMMAND_report = {"report", "RESULT -o FILE.html",
                                "Write a result or a sweep as one page for a design review",
                                "RESULT may also be a sweep's folder or its summary.json.", report};
