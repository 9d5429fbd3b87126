#include "study/copies.h"

static const cJSON *second_region(const cJSON *result) {
    const cJSON *regions = json_find(result, "scenario.regions");
    return regions && regions->child ? regions->child->next : NULL;
}

bool copies_include(const cJSON *result, const char *container) {
    for (const cJSON *region = second_region(result); region; region = region->next) {
        g_autofree char *suffix = g_strconcat("@", region->string, NULL);
        if (g_str_has_suffix(container, suffix)) return true;
    }
    return false;
}

static double monthly_usd(const cJSON *model, const char *name) {
    return json_number(json_get(json_get(json_get(model, "containers"), name), "cost"),
                       "monthly_usd");
}

double copies_monthly_usd(const cJSON *result, const cJSON *model, const char *container) {
    double usd = monthly_usd(model, container);
    for (const cJSON *region = second_region(result); region; region = region->next) {
        g_autofree char *name = g_strconcat(container, "@", region->string, NULL);
        usd += monthly_usd(model, name);
    }
    return usd;
}
