#include "result/result.h"

#include "base/units.h"
#include <math.h>
#include <stdlib.h>

enum { LATE_JOB_LEVEL = 3 };

typedef struct {
    int level;
    double start_s, end_s;
    size_t order;
    cJSON *figures;
    bool has_cause[CAUSE_COUNT];
} entry;

typedef VECTOR(entry) entries;

static cJSON *add_incident(entries *list, int level, const char *container, double start_s,
                           double end_s) {
    cJSON *object = cJSON_CreateObject();
    result_add(object, "level", level);
    cJSON_AddStringToObject(object, "container", container);
    result_add(object, "start_s", start_s);
    result_add(object, "end_s", end_s);
    entry made = {level, start_s, end_s, list->count, .figures = object};
    *vector_push(*list) = made;
    return object;
}

static void add_blast_radius(cJSON *object, size_t tenants, double request_share) {
    cJSON *radius = cJSON_AddObjectToObject(object, "blast_radius");
    result_add(radius, "tenants", (double)tenants);
    result_add(radius, "request_share", request_share);
}

static cJSON *add_tenant(cJSON *tenants, const episode *e) {
    cJSON *object = cJSON_AddObjectToObject(tenants, e->tenant->name);
    result_add(object, "start_s", e->start_s);
    result_add(object, "end_s", e->end_s);
    result_add(object, "minutes", e->bad_minutes);
    result_add(object, "failure_rate", e->failed > 0 ? e->failed / e->finished : 0);
    return object;
}

static label percent(double share) {
    label made;
    g_snprintf(made.text, sizeof made.text, "%.*f%%", MAX(0, 1 - (int)floor(log10(100 * share))),
               100 * share);
    return made;
}

static void add_outage(cJSON *tenants, const metrics *m, const episode *e) {
    g_autofree char *what = g_strdup_printf(
        "%s failed %s of its requests in %s bad minute%s from %s", e->tenant->name,
        percent(e->failed / e->finished).text, units_count(e->bad_minutes).text,
        e->bad_minutes > 1 ? "s" : "", e->start_s > 0 ? units_time(e->start_s).text : "the start");
    result_add_cause(add_tenant(tenants, e), m, &e->verdict, what);
}

/* A tenant with several outages in one incident is listed once, with the weightiest cause. */
static void join_outage(episode *all, const episode *later) {
    all->end_s = later->end_s;
    all->bad_minutes += later->bad_minutes;
    all->failed += later->failed;
    all->finished += later->finished;
    if (later->verdict.weight > all->verdict.weight) all->verdict = later->verdict;
}

static void add_outages(entries *list, const metrics *m, const incident *whole) {
    VECTOR(episode) hit = {0};
    key_index numbers = {0};
    double requests = 0, all_until = 0;
    for (const episode *e = whole->outages; e < whole->outages + whole->outage_count; e++) {
        requests += e->after.own - e->before.own;
        all_until = MAX(all_until, e->after.all);
        size_t number = index_add(&numbers, e->tenant->index);
        if (number < hit.count) {
            join_outage(&hit.at[number], e);
        } else {
            *vector_push(hit) = *e;
        }
    }
    cJSON *object = add_incident(list, whole->level, m->containers[whole->container].name,
                                 whole->start_s, whole->end_s);
    double share = requests / (all_until - whole->outages->before.all);
    add_blast_radius(object, hit.count, fmin(1, result_rounded(share, 6)));
    cJSON *tenants = cJSON_AddObjectToObject(object, "tenants");
    for (size_t i = 0; i < hit.count; i++) {
        add_outage(tenants, m, &hit.at[i]);
        list->at[list->count - 1].has_cause[hit.at[i].verdict.cause] = true;
    }
    index_free(&numbers);
    vector_free(hit);
}

static void add_late_job(entries *list, const metrics *m, const job_record *job) {
    const job_run *run = &job->run;
    double late_s = ceil(sev_job_late_s(&m->sev, run));
    episode e = {m->scenario->tenants[run->tenant], .start_s = run->deadline_s,
                 .end_s = run->deadline_s + late_s};
    cJSON *object =
        add_incident(list, LATE_JOB_LEVEL, m->containers[job->container].name, e.start_s, e.end_s);
    add_blast_radius(object, 1, NAN);
    list->at[list->count - 1].has_cause[job->verdict.cause] = true;
    g_autofree char *what = g_strdup_printf("%s missed its deadline at %s by %s%s", e.tenant->name,
                                            units_time(e.start_s).text, units_time(late_s).text,
                                            isnan(run->finish_s) ? " or more" : "");
    result_add_cause(add_tenant(cJSON_AddObjectToObject(object, "tenants"), &e), m, &job->verdict,
                     what);
}

static int by_start(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return a->start_s != b->start_s ? COMPARE(a->start_s, b->start_s) : COMPARE(a->order, b->order);
}

static cJSON *count_causes(const entries *list) {
    cJSON *counts = cJSON_CreateObject();
    for (cause why = 0; why < CAUSE_COUNT; why++) {
        double count = 0;
        for (size_t i = 0; i < list->count; i++) count += list->at[i].has_cause[why];
        result_add(counts, result_cause_name(why), count);
    }
    return counts;
}

cJSON *result_sev(const metrics *m) {
    const sev_log *log = &m->sev;
    entries list = {0};
    for (size_t i = 0; i < log->incidents.count; i++) add_outages(&list, m, &log->incidents.at[i]);
    for (size_t i = 0; i < log->jobs.count; i++) {
        if (sev_job_is_late(log, &log->jobs.at[i].run)) add_late_job(&list, m, &log->jobs.at[i]);
    }
    vector_sort(list, by_start);
    double by_level[LATE_JOB_LEVEL + 1] = {0}, minutes = 0, tenant_minutes = 0;
    cJSON *incidents = cJSON_CreateArray();
    for (size_t i = 0; i < list.count; i++) {
        by_level[list.at[i].level]++;
        minutes += (list.at[i].end_s - list.at[i].start_s) / MINUTE_S;
        cJSON_AddItemToArray(incidents, list.at[i].figures);
    }
    for (size_t i = 0; i < log->outages.count; i++) {
        tenant_minutes += log->outages.at[i].bad_minutes;
    }
    cJSON *sev = cJSON_CreateObject();
    result_add(sev, "count", (double)list.count);
    result_add(sev, "sev1", by_level[1]);
    result_add(sev, "sev2", by_level[2]);
    result_add(sev, "sev3", by_level[LATE_JOB_LEVEL]);
    result_add(sev, "minutes", minutes);
    result_add(sev, "tenant_minutes", tenant_minutes);
    cJSON_AddItemToObject(sev, "causes", count_causes(&list));
    cJSON_AddItemToObject(sev, "incidents", incidents);
    vector_free(list);
    return sev;
}
