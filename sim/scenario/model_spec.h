/* The settings of models: a preset, overrides, and containers with overrides of their own. */
#pragma once

#include "scenario/layout_spec.h"

enum { SPLIT_EQUAL, SPLIT_INHERIT };

typedef struct {
    double split_time_s, storage_imbalance;
    int split_budget;
    layout_spec layout;
} store_spec;

/* Everything that decides how one container behaves. */
typedef struct {
    store_spec store;
    void **policies; /* the config of each policy in the catalog */
} container_settings;

typedef struct {
    const char *name;
    ts_list tenants; /* of names; empty if it is not given */
    double from_s;
    container_settings settings;
} container_spec;

typedef struct {
    const char *name, *type;
    container_settings settings; /* of every container that is not listed */
    container_spec *containers;
    size_t container_count;
    const cJSON *declared_containers;
} model_spec;

extern const ts_setting MODEL_SETTINGS[], CONTAINER_SETTINGS[], STORE_SETTINGS[];

typedef struct {
    const cJSON *models; /* NULL for one model for each preset */
    const cJSON *people; /* or NULL */
    const char *folder;  /* where relative paths start */
    const ts_catalog *catalog;
} model_sources;

/* Sets `people` and `models` in the resolved scenario. */
model_spec *model_specs_read_all(settings_reader *reader, const model_sources *from,
                                 cJSON *resolved, size_t *count);

/* The `models` of a scenario that names none. */
cJSON *model_specs_default(const ts_catalog *catalog);
