/* The settings of a tenant. */
#pragma once

#include "scenario/region_spec.h"
#include "scenario/request_spec.h"
#include "scenario/workload_spec.h"

typedef struct {
    bool on;
    double first_s, max_s, jitter;
} backoff_spec;

typedef struct {
    const char *name;
    int tier;
    double priority;

    ts_curve rate; /* requests a second */
    double repeat_s;
    daily_spec daily;
    growth_spec growth;
    double burstiness, scale;
    ts_list launches; /* of launch_spec */
    hot_keys_spec hot_keys;
    job_spec job;
    ts_list regions; /* of names */

    double ru;
    charge_spec charge;
    keys_spec keys;
    ts_list mix; /* of mix_spec, with defaults filled in and shares that add up to 1; never empty */

    ts_curve stated_storage, storage; /* GB; the second with its growth */
    growth_spec storage_growth;
    double storage_skew;

    double retries, timeout_s;
    backoff_spec backoff;
    double retry_budget, rate_limit_ru_per_s; /* NAN for none */

    double sev_threshold;
    ts_list depends_on; /* of names */

    size_t index;
    bool recorded; /* the trace has rows of it */
} tenant_spec;

extern const ts_setting TENANT_SETTINGS[];
extern const char *const TIER_NAMES[];

/* What a tenant's settings may refer to. */
typedef struct {
    ts_list keyspaces, regions;
    int consistency;
} tenant_context;

/* Checks the rules that span several settings, and fills in the defaults that depend on others. */
bool tenant_spec_finish(settings_reader *reader, tenant_spec *tenant,
                        const tenant_context *context);

/* The same for what depends on the duration. */
bool tenant_spec_fit_duration(settings_reader *reader, tenant_spec *tenant, double duration_s);

bool tenant_spec_has_traffic(const tenant_spec *tenant);

/* The weight of a region among its clients. */
double tenant_spec_region_weight(const tenant_spec *tenant, const region_spec *region);

/* About how many streams of alike requests it has in a region. */
double tenant_spec_streams(const tenant_spec *tenant, double duration_s);
