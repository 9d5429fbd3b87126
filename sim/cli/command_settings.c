#include "cli/cli.h"

#include "base/output.h"
#include "cli/plugins.h"
#include "scenario/outline.h"

extern const command COMMAND_settings;

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    gboolean as_schema = false;
    g_auto(GStrv) plugins = NULL;
    const GOptionEntry own[] = {
        {"schema", 0, 0, G_OPTION_ARG_NONE, &as_schema, "Print a JSON Schema instead", NULL},
        {"plugin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plugins,
         "Include the settings of a plug-in (repeatable)", "FILE.so"},
        {0}};
    g_auto(GStrv) none = cli_parse(&COMMAND_settings, own, NULL, argv, 0, 0, error);
    const ts_catalog *catalog = none ? plugins_load(plugins, error) : NULL;
    if (!catalog) return EXIT_BAD_INPUT;
    g_autoptr(cJSON) schema = as_schema ? outline_schema(catalog) : NULL;
    g_autofree char *text = schema ? json_print(schema) : outline_reference(catalog);
    plugins_free(catalog);
    return output_write("-", text, strlen(text), error) ? 0 : EXIT_OTHER_FAILURE;
}

const command COMMAND_settings = {"settings", "[--schema]",
                                  "List every setting of a scenario, with its default", .run = run};
