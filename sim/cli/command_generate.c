#include "cli/cli.h"

#include "base/output.h"
#include "traffic/generate.h"
#include <errno.h>
#include <stdio.h>

extern const command COMMAND_generate;

static bool write_out(void *context G_GNUC_UNUSED, const GString *text, GError **error) {
    return output_write("-", text->str, text->len, error);
}

static bool write_aside(void *file, const GString *text, GError **error) {
    return (file && fwrite(text->str, 1, text->len, file) == text->len && fflush(file) == 0) ||
           fail_other(error, "cannot write a temporary file: %s", g_strerror(errno));
}

/* The trace gathers in a file with no name, so that the output appears whole or not at all. */
static bool write_file(const traffic *t, const char *path, GError **error) {
    FILE *aside = tmpfile();
    bool as_json = g_str_has_suffix(path, ".jsonl");
    g_autoptr(GMappedFile) text = generate_trace(t, as_json, write_aside, aside, error)
                                      ? g_mapped_file_new_from_fd(fileno(aside), false, error)
                                      : NULL;
    if (aside) fclose(aside);
    return text && output_write(path, g_mapped_file_get_contents(text),
                                g_mapped_file_get_length(text), error);
}

static bool generate(const run_request *request, const char *path, GError **error) {
    g_autoptr(scenario) s = run_read_scenario(request, error);
    g_autoptr(trace) series = s && s->trace.on ? trace_open(s, false, error) : NULL;
    if (!s || (s->trace.on && !series) || !scenario_check_tenants(s, error)) return false;
    for (size_t i = 0; i < s->tenant_count; i++) {
        if (!s->tenants[i]->recorded) continue;
        return fail_input(error,
                          "%s: trace: has rows already; only synthetic traffic and rate "
                          "series can be generated",
                          s->origin);
    }
    g_autoptr(traffic) t = traffic_new(s, NULL);
    const char *caveat = generate_caveat(t);
    if (caveat) request->warn(request->listener, caveat);
    return !path || g_str_equal(path, "-") ? generate_trace(t, false, write_out, NULL, error)
                                           : write_file(t, path, error);
}

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_autofree char *output = NULL;
    const GOptionEntry own[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
                                 "Write it here: CSV, or JSON Lines if it ends in .jsonl", "TRACE"},
                                {0}};
    g_auto(shared_options) shared = {0};
    g_auto(GStrv) paths = cli_parse(&COMMAND_generate, own, &shared, argv, 1, 1, error);
    g_auto(cli_scenario) input = {0};
    bool done = paths && cli_scenario_open(&input, paths[0], &shared, error) &&
                cli_scenario_check_output(&input, output, error) &&
                generate(&input.request, output, error);
    return done ? 0 : EXIT_BAD_INPUT;
}

const command COMMAND_generate = {"generate", "SCENARIO [-o TRACE]",
                                  "Write a scenario's traffic as a trace", .run = run};
