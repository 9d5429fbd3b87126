/* The oracle's SEVs, and the figures that it reports. */
#include "oracle_world.h"

#include <math.h>

typedef struct {
    const oracle_container *container;
    double start_s, end_s, bad_minutes, rate_sum;
    bool critical;
} outage;

typedef VECTOR(outage) outage_list;

static void add(cJSON *figures, const char *group, const char *name, const char *figure,
                double value) {
    char path[256];
    g_snprintf(path, sizeof path, "%s%s%s%s", group, name, *name ? "." : "", figure);
    json_add_number(figures, path, value);
}

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static void end_episode(const oracle_world *w, outage episode, outage_list *outages) {
    bool deep = episode.rate_sum > 1 + 1e-12 && w->fault != ORACLE_MISSES_SHORT_OUTAGES;
    if (episode.bad_minutes > 0 && (episode.bad_minutes * 60 >= w->s->sev.for_s || deep)) {
        *vector_push(*outages) = episode;
    }
}

static void find_outages(const oracle_world *w, const oracle_tenant *tenant, outage_list *outages) {
    if (tenant->spec->tier == TS_OFFLINE) return;
    bool critical = tenant->spec->tier == TS_CRITICAL;
    outage episode = {0};
    for (size_t i = 0; i < w->minute_count; i++) {
        oracle_minute minute = tenant->minutes[i];
        double rate = ratio(minute.failed, minute.served + minute.failed), start_s = 60 * (double)i;
        if (rate <= (critical ? w->s->sev.critical : w->s->sev.standard)) continue;
        if (episode.bad_minutes == 0 || start_s - episode.end_s >= w->s->sev.quiet_s) {
            end_episode(w, episode, outages);
            episode = (outage){tenant->container, start_s, .critical = critical};
        }
        episode.end_s = fmin(start_s + 60, w->s->duration_s);
        episode.bad_minutes++;
        episode.rate_sum += rate;
    }
    end_episode(w, episode, outages);
}

static int by_container_and_start(const void *left, const void *right) {
    const outage *a = left, *b = right;
    if (a->container != b->container) return COMPARE(a->container, b->container);
    return COMPARE(a->start_s, b->start_s);
}

static void add_sevs(const oracle_world *w, cJSON *figures) {
    outage_list outages = {0};
    for (size_t i = 0; i < w->s->tenant_count; i++) find_outages(w, &w->tenants[i], &outages);
    vector_sort(outages, by_container_and_start);
    double sev1 = 0, sev2 = 0, minutes = 0, tenant_minutes = 0, first_s = NAN;
    for (size_t i = 0; i < outages.count;) {
        outage incident = outages.at[i];
        for (; i < outages.count && outages.at[i].container == incident.container &&
               outages.at[i].start_s < incident.end_s;
             i++) {
            incident.end_s = fmax(incident.end_s, outages.at[i].end_s);
            incident.critical |= outages.at[i].critical;
            tenant_minutes += outages.at[i].bad_minutes;
        }
        *(incident.critical ? &sev1 : &sev2) += 1;
        minutes += (incident.end_s - incident.start_s) / 60;
        first_s = fmin(first_s, incident.start_s);
    }
    vector_free(outages);
    add(figures, "sev.", "", "sev1", sev1);
    add(figures, "sev.", "", "sev2", sev2);
    add(figures, "sev.", "", "minutes", minutes);
    add(figures, "sev.", "", "tenant_minutes", tenant_minutes);
    add(figures, "sev.", "", "incidents.0.start_s", first_s);
}

/* Returns the RU that it was served. */
static double add_tenant(const oracle_world *w, const oracle_tenant *tenant, cJSON *figures) {
    double requests = 0, served = 0, failed = 0, peak_ru = 0;
    for (size_t i = 0; i < w->minute_count; i++) {
        requests += tenant->minutes[i].requests;
        served += tenant->minutes[i].served;
        failed += tenant->minutes[i].failed;
        peak_ru = fmax(peak_ru, tenant->minutes[i].ru_offered);
    }
    g_assert(requests == served + failed + tenant->pending);
    const char *name = tenant->spec->name;
    double spare = tenant->container->first_spare;
    add(figures, "tenants.", name, "requests", requests);
    add(figures, "tenants.", name, "served", served);
    add(figures, "tenants.", name, "pending", tenant->pending);
    add(figures, "tenants.", name, "throttle_rate",
        ratio(tenant->throttled, served + tenant->throttled));
    add(figures, "tenants.", name, "failure_rate", ratio(failed, served + failed));
    add(figures, "tenants.", name, "wait_s.max", tenant->wait_max_s);
    add(figures, "tenants.", name, "headroom_used",
        spare > 0 ? (peak_ru - tenant->minutes[0].ru_offered) / oracle_minute_s(w) / spare : NAN);
    return served * tenant->spec->ru;
}

cJSON *oracle_figures(const oracle_world *w) {
    cJSON *figures = cJSON_CreateObject();
    double ru_served = 0;
    for (size_t i = 0; i < w->s->tenant_count; i++) {
        ru_served += add_tenant(w, &w->tenants[i], figures);
    }
    add(figures, "", "", "ru_served", ru_served);
    for (size_t i = 0; i < w->container_count; i++) {
        const oracle_container *c = &w->containers[i];
        add(figures, "containers.", c->name, "partitions", (double)c->partitions.count);
        add(figures, "containers.", c->name, "splits", c->splits);
        add(figures, "containers.", c->name, "partition_limit", oracle_limit(c));
        add(figures, "containers.", c->name, "headroom.aggregate", c->headroom_aggregate);
        add(figures, "containers.", c->name, "headroom.partition", c->headroom_partition);
    }
    add_sevs(w, figures);
    return figures;
}
