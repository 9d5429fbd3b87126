/* Runs gnuplot on a script, in a folder of its own. */
#include "report/graphs/graphs.h"

#include <glib/gstdio.h>

const char *const GRAPH_FORMATS[] = {"svg", "png", "pdf", NULL};

/* Each is 16:9, scaled so that text and lines take the same share of it. */
static const char *const TERMINALS[] = {
    [GRAPH_SVG] = "svg size 1280,720 dynamic",
    [GRAPH_PNG] = "pngcairo size 1920,1080 fontscale 1.125 linewidth 1.5 pointscale 2.2",
    [GRAPH_PDF] = "pdfcairo size 13.333in,7.5in fontscale 0.5625 linewidth 1.5 pointscale 1.1"};

char *gnuplot_preamble(const char *name, graph_format format) {
    return g_strdup_printf(
        "# To draw it again: gnuplot %s.gp\n"
        "set terminal %s rounded noenhanced font 'sans-serif,14' background 'white'\n"
        "set output '%s.%s'\namp = '%s'\n",
        name, TERMINALS[format], name, GRAPH_FORMATS[format], format == GRAPH_SVG ? "&#x26;" : "&");
}

static bool run_gnuplot(const char *folder, const char *script, GError **error) {
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (!program) {
        return fail_other(error, "graphs need gnuplot, which is not on the PATH: install it with "
                                 "`apt-get install gnuplot-nox` or `brew install gnuplot`");
    }
    const char *argv[] = {program, "--default-settings", script, NULL};
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                      &complaint, &status, error)) {
        return false;
    }
    return status == 0 || fail_other(error, "gnuplot (5.4 or later is needed) failed on %s: %s",
                                     script, g_strstrip(complaint));
}

bool gnuplot_render(graph *g, graph_format format, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("tenantsim-XXXXXX", error);
    if (!folder) return false;
    g_autofree char *script = g_strdup_printf("%s/%s.gp", folder, g->name);
    g_autofree char *data = g_strdup_printf("%s/%s.dat", folder, g->name);
    g_autofree char *picture = g_strdup_printf("%s/%s.%s", folder, g->name, GRAPH_FORMATS[format]);
    bool drawn = g_file_set_contents_full(script, g->script, -1, 0, 0600, error) &&
                 g_file_set_contents_full(data, g->data, -1, 0, 0600, error) &&
                 run_gnuplot(folder, script + strlen(folder) + 1, error) &&
                 g_file_get_contents(picture, &g->picture, &g->picture_bytes, error);
    if (drawn && format == GRAPH_SVG) {
        /* A browser would blur the cells of a heat map into colours that mean something else. */
        GString *svg = g_string_new(g->picture);
        g_string_replace(svg, "<image ", "<image style='image-rendering:pixelated' ", 0);
        g_free(g->picture);
        g->picture_bytes = svg->len;
        g->picture = g_string_free(svg, false);
    }
    g_remove(script);
    g_remove(data);
    g_remove(picture);
    g_rmdir(folder);
    return drawn;
}
