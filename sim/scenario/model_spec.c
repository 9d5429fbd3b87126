#include "scenario/model_spec.h"

#include "base/nearest.h"

enum { MODELS_MAX = 1000 };

const ts_setting MODEL_SETTINGS[] = {
    {"type", TS_TEXT, offsetof(model_spec, type),
     .help = "the preset that it starts from; by default the model's own name"},
    {"containers", TS_OWN_READER, offsetof(model_spec, declared_containers),
     .help = "containers by name, each with its own overrides of the model's settings"},
    {0}};

const ts_setting CONTAINER_SETTINGS[] = {
    {"tenants", TS_NAMES, offsetof(container_spec, tenants),
     .help = "the tenants that it holds; by default the one with its name"},
    {"from", TS_TIME, offsetof(container_spec, from_s), "0",
     .help = "when it is made and its tenants move in with their data, rounded up to a minute",
     .max = TS_DURATION_MAX_S},
    {0}};

const ts_setting STORE_SETTINGS[] = {
    {"split_time", TS_TIME, offsetof(store_spec, split_time_s), "\"5h\"",
     .help = "how long a split of any kind takes", .max = TS_DURATION_MAX_S},
    {"storage_imbalance", TS_NUMBER, offsetof(store_spec, storage_imbalance), "0.05",
     .help = "a partition holds up to this share more than its even part of the data, drawn "
             "when it is made",
     .max = 1, .assumed = true},
    {"split_budget", TS_CHOICE, offsetof(store_spec, split_budget), "\"equal\"",
     .help = "after a split all partitions get an equal share of the throughput, or the children "
             "`inherit` half of their parent's budget each and are weak",
     .choices = (const char *const[]){"equal", "inherit", NULL}},
    {"layout", TS_OPTIONAL, offsetof(store_spec, layout),
     .help = "the starting partitions, in place of `partitions` equal ones",
     .rows = LAYOUT_SETTINGS},
    {0}};

/* Reads one object that holds the `own` settings, the store's and every policy's. */
static bool read_settings(settings_reader *reader, const cJSON *object, settings_part own,
                          const model_sources *from, container_settings *out, cJSON *resolved) {
    const ts_catalog *catalog = from->catalog;
    size_t count = catalog->policy_count;
    settings_part *parts = settings_allocate(reader, count + 2, sizeof *parts);
    out->policies = settings_allocate(reader, count, sizeof *out->policies);
    parts[0] = own;
    for (size_t i = 0; i < count; i++) {
        out->policies[i] = settings_allocate(reader, 1, catalog->policies[i]->config_size);
        parts[i + 1] = (settings_part){catalog->policies[i]->settings, out->policies[i]};
    }
    parts[count + 1] = (settings_part){STORE_SETTINGS, &out->store};
    return settings_read(reader, object, parts, count + 2, resolved) &&
           layout_spec_finish(reader, &out->store.layout, from->folder,
                              json_get(resolved, "layout"));
}

/* `base` with `overrides` on top. An override that is no object comes back for the reader to
 * refuse. */
static cJSON *overridden(const cJSON *base, const cJSON *overrides) {
    if (!cJSON_IsObject(overrides)) return cJSON_Duplicate(overrides, true);
    cJSON *merged = cJSON_Duplicate(base, true);
    json_merge(merged, overrides);
    return merged;
}

static bool read_container(settings_reader *reader, const cJSON *inherited, const cJSON *declared,
                           const model_sources *from, container_spec *container, cJSON *resolved) {
    size_t outer = settings_enter(reader, declared->string);
    container->name = settings_keep_text(reader, declared->string);
    g_autoptr(cJSON) merged = overridden(inherited, declared);
    g_autoptr(cJSON) all = cJSON_CreateObject();
    if (!read_settings(reader, merged, (settings_part){CONTAINER_SETTINGS, container}, from,
                       &container->settings, all)) {
        return false;
    }
    /* Only its own overrides are written down, so that a change to the model still reaches it. */
    cJSON *own = cJSON_AddObjectToObject(resolved, container->name);
    for (const cJSON *member = declared->child; member; member = member->next) {
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(all, member->string);
        cJSON_AddItemToObject(own, member->string, value ? value : cJSON_CreateNull());
    }
    g_string_truncate(reader->path, outer);
    return true;
}

static cJSON *read_preset(settings_reader *reader, const cJSON *declared,
                          const ts_catalog *catalog) {
    const cJSON *type = json_get(declared, "type");
    bool typed = type && type->valuestring;
    nearest best = {.word = typed ? type->valuestring : declared->string};
    for (size_t i = 0; i < catalog->preset_count; i++) {
        const ts_preset *preset = &catalog->presets[i];
        nearest_offer(&best, preset->name);
        if (!g_str_equal(preset->name, best.word)) continue;
        cJSON *settings = json_parse(preset->settings, preset->name, reader->error);
        if (settings) cJSON_AddStringToObject(settings, "type", preset->name);
        return settings;
    }
    settings_enter(reader, "type");
    settings_set_error(reader, "%sno preset is called \"%s\"; the nearest is \"%s\"",
                       typed ? "" : "is missing, and ", best.word, best.name);
    return NULL;
}

static bool read_model(settings_reader *reader, const cJSON *declared, const model_sources *from,
                       model_spec *model, cJSON *resolved) {
    size_t outer = settings_enter(reader, declared->string);
    model->name = settings_keep_text(reader, declared->string);
    g_autoptr(cJSON) preset = read_preset(reader, declared, from->catalog);
    if (!preset) return false;
    json_merge(preset, from->people);
    g_autoptr(cJSON) merged = overridden(preset, declared);
    if (!read_settings(reader, merged, (settings_part){MODEL_SETTINGS, model}, from,
                       &model->settings, resolved)) {
        return false;
    }
    /* As in a container, so that a change to the scenario's people still reaches it. */
    for (const cJSON *member = from->people->child; member; member = member->next) {
        if (json_get(declared, member->string)) continue;
        cJSON_DeleteItemFromObjectCaseSensitive(resolved, member->string);
    }
    const cJSON *listed = g_steal_pointer(&model->declared_containers), *entry;
    g_autoptr(cJSON) detached = cJSON_DetachItemFromObjectCaseSensitive(merged, "containers");
    cJSON_DeleteItemFromObjectCaseSensitive(merged, "type");
    model->containers =
        settings_allocate(reader, (size_t)cJSON_GetArraySize(detached), sizeof *model->containers);
    settings_enter(reader, "containers");
    cJSON_ArrayForEach (entry, listed) {
        if (!read_container(reader, merged, entry, from,
                            &model->containers[model->container_count++],
                            json_get(resolved, "containers"))) {
            return false;
        }
    }
    g_string_truncate(reader->path, outer);
    return true;
}

cJSON *model_specs_default(const ts_catalog *catalog) {
    cJSON *models = cJSON_CreateObject();
    for (size_t i = 0; i < catalog->preset_count; i++) {
        cJSON_AddObjectToObject(models, catalog->presets[i].name);
    }
    return models;
}

static cJSON *read_people(settings_reader *reader, const model_sources *from) {
    const ts_catalog *catalog = from->catalog;
    settings_part *parts = settings_allocate(reader, catalog->policy_count, sizeof *parts);
    size_t count = 0, outer = settings_enter(reader, "people");
    for (size_t i = 0; i < catalog->policy_count; i++) {
        const ts_policy *policy = catalog->policies[i];
        if (!policy->people) continue;
        parts[count++] =
            (settings_part){policy->settings, settings_allocate(reader, 1, policy->config_size)};
    }
    g_autoptr(cJSON) resolved = cJSON_CreateObject();
    if (!settings_read(reader, from->people, parts, count, resolved)) return NULL;
    g_string_truncate(reader->path, outer);
    return g_steal_pointer(&resolved);
}

static model_spec *read_models(settings_reader *reader, const model_sources *from, cJSON *resolved,
                               size_t *count) {
    size_t outer = settings_enter(reader, "models");
    *count = (size_t)cJSON_GetArraySize(from->models);
    if (*count == 0 || *count > MODELS_MAX) {
        settings_set_error(reader, "must hold from 1 to %d models", MODELS_MAX);
        return NULL;
    }
    model_spec *specs = settings_allocate(reader, *count, sizeof *specs), *next = specs;
    for (const cJSON *model = from->models->child; model; model = model->next) {
        cJSON *entry = cJSON_AddObjectToObject(resolved, model->string);
        if (!read_model(reader, model, from, next++, entry)) return NULL;
    }
    g_string_truncate(reader->path, outer);
    return specs;
}

model_spec *model_specs_read_all(settings_reader *reader, const model_sources *from,
                                 cJSON *resolved, size_t *count) {
    cJSON *people = read_people(reader, from), *models;
    if (!people) return NULL;
    json_set(resolved, "people", people);
    json_set(resolved, "models", models = cJSON_CreateObject());
    g_autoptr(cJSON) defaults = model_specs_default(from->catalog);
    model_sources full = {from->models ? from->models : defaults, people, from->folder,
                          from->catalog};
    return read_models(reader, &full, models, count);
}
