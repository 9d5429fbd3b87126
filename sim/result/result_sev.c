#include "result/result.h"

#include "base/units.h"

/* A tenant with several outages in one incident is listed once. */
static cJSON *tenant_in_incident(const incident *whole, size_t first) {
    episode all = whole->outages[first];
    for (const episode *e = &whole->outages[first + 1]; e < whole->outages + whole->outage_count;
         e++) {
        if (e->tenant != all.tenant) continue;
        all.end_s = e->end_s;
        all.bad_minutes += e->bad_minutes;
        tally_add(&all.counts, &e->counts, 1);
    }
    cJSON *object = cJSON_CreateObject();
    result_add(object, "start_s", all.start_s);
    result_add(object, "end_s", all.end_s);
    result_add(object, "minutes", all.bad_minutes);
    result_add(object, "failure_rate", tally_failure_rate(&all.counts));
    return object;
}

static cJSON *incident_figures(const metrics *m, const incident *whole) {
    cJSON *object = cJSON_CreateObject();
    result_add(object, "level", whole->level);
    cJSON_AddStringToObject(object, "container", m->containers[whole->container].name);
    result_add(object, "start_s", whole->start_s);
    result_add(object, "end_s", whole->end_s);
    cJSON *tenants = cJSON_AddObjectToObject(object, "tenants");
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < whole->outage_count; i++) {
        const tenant_spec *tenant = whole->outages[i].tenant;
        if (!g_hash_table_add(listed, (void *)tenant)) continue;
        cJSON_AddItemToObject(tenants, tenant->name, tenant_in_incident(whole, i));
    }
    return object;
}

cJSON *result_sev(const metrics *m) {
    const sev_log *log = &m->sev;
    double by_level[4] = {0}, minutes = 0, tenant_minutes = 0;
    cJSON *incidents = cJSON_CreateArray();
    for (size_t i = 0; i < log->incidents.count; i++) {
        const incident *whole = &log->incidents.at[i];
        by_level[whole->level]++;
        minutes += (whole->end_s - whole->start_s) / MINUTE_S;
        cJSON_AddItemToArray(incidents, incident_figures(m, whole));
    }
    for (size_t i = 0; i < log->outages.count; i++)
        tenant_minutes += log->outages.at[i].bad_minutes;
    cJSON *sev = cJSON_CreateObject();
    result_add(sev, "count", (double)log->incidents.count);
    result_add(sev, "sev1", by_level[1]);
    result_add(sev, "sev2", by_level[2]);
    result_add(sev, "sev3", by_level[3]);
    result_add(sev, "minutes", minutes);
    result_add(sev, "tenant_minutes", tenant_minutes);
    cJSON_AddItemToObject(sev, "incidents", incidents);
    return sev;
}
