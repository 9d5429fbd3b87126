#include "cli/cli.h"

#include "base/output.h"
#include "cli/files.h"
#include "report/graphs/graphs.h"
#include "report/result_file.h"
#include <stdio.h>

extern const command COMMAND_plot;

static bool read_format(const char *text, graph_format *format, GError **error) {
    for (*format = 0; GRAPH_FORMATS[*format]; ++*format) {
        if (!text || g_ascii_strcasecmp(text, GRAPH_FORMATS[*format]) == 0) return true;
    }
    return fail_input(error, "--format: must be svg, png or pdf, not \"%s\"", text);
}

static bool write_file(const char *folder, const graph *g, const char *ending, const char *bytes,
                       size_t length, const char *input, GError **error) {
    g_autofree char *name = g_strjoin(".", g->name, ending, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return output_check(path, input, error) && output_write(path, bytes, length, error) &&
           puts(path) >= 0;
}

static int plot(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_autofree char *folder = NULL, *format = NULL;
    g_auto(GStrv) only = NULL;
    gboolean keep = false;
    const GOptionEntry own[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "The folder to write in", "DIR"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "svg (the default), png or pdf", "F"},
        {"graph", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only, "Draw only this one (repeatable)",
         "NAME"},
        {"keep", 0, 0, G_OPTION_ARG_NONE, &keep, "Keep the data and the script beside each graph",
         NULL},
        {0}};
    g_auto(GStrv) paths = cli_parse(&COMMAND_plot, own, NULL, argv, 1, 1, error);
    graph_request request = {.only = (const char *const *)only};
    if (!paths || !read_format(format, &request.format, error)) return EXIT_BAD_INPUT;
    if (!folder || files_is_standard_output(folder)) {
        return fail_input(error, "plot: needs -o DIR, the folder for the graphs");
    }
    g_autoptr(cJSON) result = result_read(paths[0], error);
    g_autoptr(GPtrArray) graphs = result ? graphs_draw(result, request, error) : NULL;
    if (!graphs) return EXIT_OTHER_FAILURE;
    if (graphs->len == 0) return fail_input(error, "%s: lacks the figures to draw", paths[0]);
    if (!files_make_folder(folder, error)) return EXIT_OTHER_FAILURE;
    for (size_t i = 0; i < graphs->len; i++) {
        const graph *g = graphs->pdata[i];
        const char *ending = GRAPH_FORMATS[request.format];
        if (!write_file(folder, g, ending, g->picture, g->picture_bytes, paths[0], error) ||
            (keep && (!write_file(folder, g, "gp", g->script, strlen(g->script), paths[0], error) ||
                      !write_file(folder, g, "dat", g->data, strlen(g->data), paths[0], error)))) {
            return EXIT_OTHER_FAILURE;
        }
    }
    return 0;
}

const command COMMAND_plot = {
    "plot", "RESULT -o DIR", "Draw the graphs of a result or a sweep, with gnuplot",
    "A result has the graphs comparison, failure-rate, incidents, tenants, cost-sevs, demand,\n"
    "headroom, heat, storage and keys. A sweep's folder or summary.json has sweep and cost-sevs.",
    plot};
