#include "scenario/inputs.h"

/* Every setting that names an input is called `file`, and holds one text or several. */
static void add_inputs(const cJSON *node, bool named, const char *folder, GStrvBuilder *paths) {
    const char *name = node->valuestring; /* text from --set is raw, and not yet a string */
    named |= g_strcmp0(node->string, "file") == 0 && !cJSON_IsObject(node);
    if (named && name) {
        bool as_it_is = g_path_is_absolute(name) || g_str_equal(name, "-");
        g_autofree char *path = g_build_filename(as_it_is ? "" : folder, name, NULL);
        g_strv_builder_add(paths, path);
    }
    for (const cJSON *child = node->child; child; child = child->next) {
        add_inputs(child, named, folder, paths);
    }
}

char **scenario_inputs(const cJSON *document, const char *folder) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    add_inputs(document, false, folder, paths);
    return g_strv_builder_end(paths);
}
