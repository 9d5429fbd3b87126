/* A scenario, read and checked. Nothing changes it once its trace has been read. */
#pragma once

#include "scenario/expect_spec.h"
#include "scenario/model_spec.h"
#include "scenario/price_spec.h"
#include "scenario/sev_spec.h"
#include "scenario/tenant_spec.h"
#include "scenario/trace_spec.h"

enum { FORMAT_VERSION = 1, TENANTS_MAX = 100000 };

typedef enum { RESOLUTION_EXACT, RESOLUTION_FLOW, RESOLUTION_AUTO } resolution;
extern const char *const RESOLUTION_NAMES[];

typedef struct {
    double version;
    const char *schema, *name, *description;
    double duration_s; /* NAN until a trace gives it */
    double seed;
    int resolution;
    ts_list keyspaces; /* of keyspace_spec */
    ts_list regions;   /* of region_spec; empty stands for one */
    bool multi_write;
    double write_failover_s;
    int consistency;
    trace_spec trace;
    sev_spec sev;
    price_spec prices;
    ts_list expect; /* of expect_spec */

    tenant_spec **tenants;
    size_t tenant_count;
    model_spec *models;
    size_t model_count;

    const ts_catalog *catalog;
    const char *origin; /* the file that errors name */
    const char *folder; /* where relative paths start */
    cJSON *resolved;    /* the same scenario with every default written out */

    ts_list declared_tenants;
    const cJSON *declared_models, *declared_people;
    GPtrArray *owned, *tenant_list;
    GHashTable *tenant_by_name;
} scenario;

extern const ts_setting SCENARIO_SETTINGS[];

/* The scenario keeps `catalog`, and copies what it needs of the rest. */
scenario *scenario_read(const cJSON *document, const char *origin, const char *folder,
                        const ts_catalog *catalog, GError **error);
void scenario_free(scenario *s);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scenario, scenario_free)

/* Drops all models but the named ones (a NULL-terminated list), and their expectations. */
bool scenario_keep_models(scenario *s, const char *const *names, GError **error);

tenant_spec *scenario_find_tenant(const scenario *s, const char *name);

/* For a trace's reader: the tenant of that name, added with default settings if it is new. */
tenant_spec *scenario_add_tenant(scenario *s, const char *name, GError **error);
void scenario_set_duration(scenario *s, double duration_s);

/* Checks and completes what depends on the tenants and the duration, which a trace may give. */
bool scenario_check_tenants(const scenario *s, GError **error);

/* The name of a region that is down at this time, or NULL. */
const char *scenario_region_lost(const scenario *s, double time_s);

/* "no tenant is called NAME...", with the nearest that is. For g_free. */
char *scenario_explain_no_tenant(const scenario *s, const char *name);

/* Sets the error to that at `path` if there is none. */
tenant_spec *scenario_require_tenant(const scenario *s, const char *name, const char *path,
                                     GError **error);
