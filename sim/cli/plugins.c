#include "cli/plugins.h"

#include "catalog.h"
#include "scenario/model_spec.h"
#include <dlfcn.h>

typedef struct {
    ts_catalog catalog; /* first, so that its pointer leads back here */
    GPtrArray *policies, *libraries;
    GArray *presets;
    GChecksum *contents;
} loaded_catalog;

static void close_library(void *library) {
    dlclose(library);
}

static bool has_row(const ts_setting *rows, const char *name) {
    for (const ts_setting *row = rows; row && row->name; row++) {
        if (g_str_equal(row->name, name)) return true;
    }
    return false;
}

static bool is_setting(const loaded_catalog *l, const char *name) {
    for (size_t i = 0; i < l->policies->len; i++) {
        const ts_policy *policy = l->policies->pdata[i];
        if (has_row(policy->settings, name)) return true;
    }
    return has_row(MODEL_SETTINGS, name) || has_row(CONTAINER_SETTINGS, name) ||
           has_row(STORE_SETTINGS, name);
}

static bool add_policy(loaded_catalog *l, const ts_policy *policy, const char *path,
                       GError **error) {
    for (const ts_setting *row = policy->settings; row && row->name; row++) {
        if (is_setting(l, row->name)) {
            return fail_input(error, "%s: there is a setting called \"%s\" already", path,
                              row->name);
        }
        if (row->offset >= policy->config_size || !row->help) {
            return fail_input(error,
                              "%s: setting \"%s\" needs a help text, and a place within "
                              "the policy's config_size",
                              path, row->name);
        }
    }
    g_ptr_array_add(l->policies, (ts_policy *)policy);
    return true;
}

static bool add_preset(loaded_catalog *l, const ts_preset *preset, const char *path,
                       GError **error) {
    if (!preset->name) return true;
    for (size_t i = 0; i < l->presets->len; i++) {
        if (!g_str_equal(g_array_index(l->presets, ts_preset, i).name, preset->name)) continue;
        return fail_input(error, "%s: there is a preset called \"%s\" already", path, preset->name);
    }
    g_autoptr(cJSON) settings = json_parse(preset->settings ? preset->settings : "", path, NULL);
    if (!cJSON_IsObject(settings)) {
        return fail_input(error, "%s: the settings of preset \"%s\" must be a JSON object", path,
                          preset->name);
    }
    g_array_append_vals(l->presets, preset, 1);
    return true;
}

static bool load(loaded_catalog *l, const char *path, GError **error) {
    /* A bare name would be looked for among the system's libraries. */
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    void *library = dlopen(full, RTLD_NOW | RTLD_LOCAL);
    if (!library) return fail_input(error, "%s: cannot load it as a plug-in: %s", path, dlerror());
    g_ptr_array_add(l->libraries, library);
    const ts_plugin *plugin = dlsym(library, "tenantsim_plugin");
    if (!plugin) return fail_input(error, "%s: does not define tenantsim_plugin", path);
    if (plugin->header_version != TS_HEADER_VERSION) {
        return fail_input(error,
                          "%s: was built against version %d of tenantsim.h, and this program has "
                          "version %d; build it again",
                          path, plugin->header_version, TS_HEADER_VERSION);
    }
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, error)) return false;
    g_checksum_update(l->contents, (const guchar *)bytes, (gssize)size);
    return add_policy(l, &plugin->policy, path, error) &&
           add_preset(l, &plugin->preset, path, error);
}

const ts_catalog *plugins_load(char *const *paths, GError **error) {
    const ts_catalog *built_in = &BUILT_IN_CATALOG;
    if (!paths) return built_in;
    loaded_catalog *l = g_new(loaded_catalog, 1);
    *l = (loaded_catalog){.policies = g_ptr_array_new(),
                          .libraries = g_ptr_array_new_with_free_func(close_library),
                          .presets = g_array_new(false, false, sizeof(ts_preset)),
                          .contents = g_checksum_new(G_CHECKSUM_SHA256)};
    for (size_t i = 0; i < built_in->policy_count; i++) {
        g_ptr_array_add(l->policies, (ts_policy *)built_in->policies[i]);
    }
    g_array_append_vals(l->presets, built_in->presets, (guint)built_in->preset_count);
    for (char *const *path = paths; *path; path++) {
        if (load(l, *path, error)) continue;
        plugins_free(&l->catalog);
        return NULL;
    }
    l->catalog = (ts_catalog){(const ts_policy *const *)l->policies->pdata, l->policies->len,
                              &g_array_index(l->presets, ts_preset, 0), l->presets->len,
                              g_checksum_get_string(l->contents)};
    return &l->catalog;
}

void plugins_free(const ts_catalog *catalog) {
    if (!catalog || catalog == &BUILT_IN_CATALOG) return;
    loaded_catalog *l = (loaded_catalog *)catalog;
    g_ptr_array_unref(l->policies);
    g_ptr_array_unref(l->libraries);
    g_array_unref(l->presets);
    g_checksum_free(l->contents);
    g_free(l);
}
