#include "cli/trace_input.h"

bool cli_trace_open(cli_scenario *s, char *const *paths, const shared_options *options,
                    GError **error) {
    cJSON *document = cJSON_CreateObject();
    bool piped = g_str_equal(paths[0], "-");
    g_autofree char *name = g_filename_display_basename(paths[0]);
    cJSON_AddStringToObject(document, "name", piped ? "trace" : name);
    cJSON *files = cJSON_AddArrayToObject(cJSON_AddObjectToObject(document, "trace"), "file");
    for (char *const *path = paths; *path; path++) {
        cJSON_AddItemToArray(files, cJSON_CreateString(*path));
    }
    return cli_scenario_adopt(s, document, piped ? "standard input" : paths[0], ".", options,
                              error);
}
