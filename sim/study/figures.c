#include "study/figures.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

const char *const FIGURE_PATHS[MODEL_FIGURES] = {
    "requests",   "failed",   "throttled",          "failure_rate",       "throttle_rate",
    "wait_s.p99", "served",   "headroom.aggregate", "headroom.partition", "sev.count",
    "sev.sev1",   "sev.sev2", "sev.sev3",           "sev.minutes",        "sev.tenant_minutes",
    "toil.total", "cost.usd", "cost.monthly_usd",   "cost.idle_usd",      "normalized_ru"};

static const double UPPER_TAIL = 0.025;

void figures_read(const cJSON *owner, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = cJSON_GetNumberValue(json_find(owner, FIGURE_PATHS[i]));
    }
}

/* Welford's update, which keeps the spread of equal values at exactly 0. */
void spread_add(spread *s, double value) {
    if (!isfinite(value)) return;
    s->min = s->count > 0 ? fmin(s->min, value) : value;
    s->max = s->count > 0 ? fmax(s->max, value) : value;
    s->above_zero += value > 0;
    double step = value - s->mean;
    s->mean += step / ++s->count;
    s->squares += step * (value - s->mean);
}

static cJSON *interval(double mean, double low, double high) {
    cJSON *out = cJSON_CreateObject();
    json_add_number(out, "mean", mean);
    if (isnan(low)) return out;
    json_add_number(out, "low", low);
    json_add_number(out, "high", high);
    return out;
}

/* Student's interval for the mean, cut to the values that the figure can take. */
static cJSON *summarize(const spread *s, const char *path) {
    if (s->count == 0) return cJSON_CreateNull();
    if (s->count == 1) return interval(s->mean, NAN, NAN);
    bool headroom = g_str_has_prefix(path, "headroom");
    double deviation = sqrt(s->squares / (s->count - 1));
    double reach = gsl_cdf_tdist_Qinv(UPPER_TAIL, s->count - 1) * deviation / sqrt(s->count);
    double most = headroom || g_str_has_suffix(path, "_rate") ? 1 : INFINITY;
    cJSON *out = interval(s->mean, fmax(s->mean - reach, headroom ? -INFINITY : 0),
                          fmin(s->mean + reach, most));
    json_add_number(out, "sd", deviation);
    json_add_number(out, "min", s->min);
    json_add_number(out, "max", s->max);
    return out;
}

/* Wilson's interval, which stays honest when no seed or every seed had one. */
static cJSON *chance_of_any(const spread *s) {
    if (s->count == 0) return cJSON_CreateNull();
    double z = gsl_cdf_ugaussian_Qinv(UPPER_TAIL), n = s->count, share = s->above_zero / n;
    double middle = (s->above_zero + z * z / 2) / (n + z * z);
    double reach = z * sqrt(n * share * (1 - share) + z * z / 4) / (n + z * z);
    return interval(share, share == 0 ? 0 : middle - reach, share == 1 ? 1 : middle + reach);
}

static void add_at(cJSON *out, const char *group, const char *name, cJSON *value) {
    if (group && !json_get(out, group)) cJSON_AddObjectToObject(out, group);
    cJSON_AddItemToObject(group ? json_get(out, group) : out, name, value);
}

cJSON *figures_summarize(const spread *spreads, size_t count) {
    cJSON *out = cJSON_CreateObject();
    for (size_t i = 0; i < count; i++) {
        const char *path = FIGURE_PATHS[i], *dot = strchr(path, '.'), *name = dot ? dot + 1 : path;
        g_autofree char *group = dot ? g_strndup(path, (size_t)(dot - path)) : NULL;
        add_at(out, group, name, summarize(&spreads[i], path));
        bool any_level = g_str_equal(path, "sev.count");
        if (any_level || g_str_has_prefix(path, "sev.sev")) {
            add_at(out, "chance", any_level ? "any" : name, chance_of_any(&spreads[i]));
        }
    }
    return out;
}
