#include "study/goal.h"

#include "base/units.h"
#include "result/expect.h"
#include <math.h>

/* Azure's guidance calls up to 5% of requests throttled healthy. */
static const double THROTTLE_RATE_MAX = 0.05;

char *goal_unmet_expectation(const cJSON *result, unsigned *kind) {
    g_autoptr(GPtrArray) outcomes = expect_judge(result);
    const expect_outcome *worst = expect_worst(outcomes);
    if (!worst) return NULL;
    const cJSON *bounds = json_get(json_find(result, "scenario.expect"), worst->name);
    bool low = worst->value < fmax(json_number(bounds, "min"), json_number(bounds, "equals"));
    *kind = 2 * g_str_hash(worst->name) + low;
    return g_strdup(worst->text);
}

static bool lies_in(const cJSON *node, const char *container) {
    return !container || g_strcmp0(json_text(node, "container"), container) == 0;
}

/* A SEV elsewhere counts against the container whose tenant caused it, as a dependency. */
static bool concerns(const cJSON *model, const cJSON *incident, const char *container) {
    if (lies_in(incident, container)) return true;
    for (const cJSON *t = json_get(incident, "tenants")->child; t; t = t->next) {
        const char *culprit = json_text(t, "culprit");
        if (culprit && lies_in(json_get(json_get(model, "tenants"), culprit), container))
            return true;
    }
    return false;
}

static char *first_incident(const cJSON *model, const char *container) {
    const cJSON *incident = json_find(model, "sev.incidents.0");
    while (incident && !concerns(model, incident, container)) incident = incident->next;
    if (!incident) return NULL;
    const cJSON *tenant = json_get(incident, "tenants")->child;
    const char *explanation = json_text(tenant, "explanation");
    g_autofree char *level = json_print(json_get(incident, "level"));
    return g_strdup_printf("%s has a SEV%s for %s from %s%s%s", model->string, g_strchomp(level),
                           tenant->string, units_time(json_number(tenant, "start_s")).text,
                           explanation ? ". " : "", explanation ? explanation : "");
}

static char *over_threshold(const cJSON *scenario, const cJSON *model, const cJSON *tenant) {
    if (json_number(tenant, "throttled") == 0 && json_number(tenant, "failed") == 0) return NULL;
    const char *const FIGURES[] = {"failure_rate", "throttle_rate"};
    double own =
        json_number(json_get(json_get(scenario, "tenants"), tenant->string), "sev_threshold");
    double usual = json_number(json_get(scenario, "sev"), json_text(tenant, "tier"));
    const double bounds[] = {isnan(own) ? usual : own, THROTTLE_RATE_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(FIGURES); i++) {
        double rate = json_number(tenant, FIGURES[i]);
        if (!(rate > bounds[i])) continue;
        return g_strdup_printf("in %s, the %s rate of %s is %.4g%%, above %.4g%%", model->string,
                               i == 0 ? "failure" : "throttle", tenant->string, 100 * rate,
                               100 * bounds[i]);
    }
    return NULL;
}

static char *starving(const cJSON *model, const cJSON *tenant) {
    return tenant && cJSON_IsTrue(json_get(tenant, "starved"))
               ? g_strdup_printf("in %s, %s starves", model->string, tenant->string)
               : NULL;
}

char *goal_starved(const cJSON *result, const char *tenant) {
    const cJSON *model = json_get(result, "models")->child;
    return starving(model, json_get(json_get(model, "tenants"), tenant));
}

static char *unsafe_model(const cJSON *scenario, const cJSON *model, const char *container) {
    char *reason = first_incident(model, container);
    const cJSON *starved = NULL;
    bool interactive = false;
    for (const cJSON *t = json_get(model, "tenants")->child; t && !reason; t = t->next) {
        if (!lies_in(t, container)) continue;
        if (cJSON_IsTrue(json_get(t, "starved")) && !starved) starved = t;
        if (g_strcmp0(json_text(t, "tier"), "offline") == 0) continue;
        interactive = true;
        reason = over_threshold(scenario, model, t);
    }
    return reason || !container || interactive ? reason : starving(model, starved);
}

char *goal_unsafe(const cJSON *result, const char *container) {
    char *reason = NULL;
    for (const cJSON *m = json_get(result, "models")->child; m && !reason; m = m->next) {
        reason = unsafe_model(json_get(result, "scenario"), m, container);
    }
    return reason;
}
