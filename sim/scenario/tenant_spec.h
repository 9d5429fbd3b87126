/* The settings of tenants and of the keyspaces that they share. */
#pragma once

#include "scenario/settings.h"

typedef struct {
    const char *name;
    double keys, zipf;
} keyspace_spec;

typedef struct {
    bool on;
    double swing, peak_s;
} daily_spec;

/* Where requests go: to a keyspace, to one key, or with neither each to a key of its own. */
typedef struct {
    const char *keyspace_name, *key;
    const keyspace_spec *keyspace;
} keys_spec;

typedef struct {
    double share, ru;
    keys_spec keys;
} mix_spec;

typedef struct {
    const char *name;
    int tier;
    ts_curve rate; /* requests a second */
    double repeat_s;
    daily_spec daily;
    double burstiness, scale, ru;
    keys_spec keys;
    ts_list mix; /* of mix_spec, with defaults filled in and shares that add up to 1; never empty */
    ts_curve storage; /* GB */
    double retries, timeout_s;
    double sev_threshold;
    ts_list depends_on; /* of names */

    size_t index;
    bool recorded; /* the trace has rows of it */
} tenant_spec;

extern const ts_setting KEYSPACE_SETTINGS[], TENANT_SETTINGS[];
extern const char *const TIER_NAMES[];

/* Checks the rules that span several settings, and finds its keyspace. */
bool tenant_spec_finish(settings_reader *reader, tenant_spec *tenant, ts_list keyspaces);

bool tenant_spec_has_traffic(const tenant_spec *tenant);
