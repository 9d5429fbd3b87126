#include "scenario/tenant_spec.h"

#include "base/nearest.h"
#include "base/units.h"
#include <math.h>

const char *const TIER_NAMES[] = {"critical", "standard", "offline", NULL};

const ts_setting KEYSPACE_SETTINGS[] = {
    {"keys", TS_INTEGER, offsetof(keyspace_spec, keys),
     .help = "how many keys there are; the key of rank r is the text `NAME-r`", .min = 1,
     .max = 1e12, .required = true},
    {"zipf", TS_NUMBER, offsetof(keyspace_spec, zipf), "0",
     .help = "Zipf exponent: rank r gets traffic in proportion to r^-zipf", .max = 100},
    {0}};

static const ts_setting DAILY_SETTINGS[] = {
    {"swing", TS_NUMBER, offsetof(daily_spec, swing),
     .help = "how far the rate swings above and below its mean, as a share", .max = 1,
     .required = true},
    {"peak", TS_TIME, offsetof(daily_spec, peak_s), "0", .help = "time of day of the peak",
     .max = DAY_S},
    {0}};

static const ts_setting MIX_SETTINGS[] = {
    {"share", TS_NUMBER, offsetof(mix_spec, share),
     .help = "its part of the tenant's requests, relative to the other shares", .min = 1e-12,
     .max = 1e12, .required = true},
    {"ru", TS_NUMBER, offsetof(mix_spec, ru), .help = "cost of a request; by default the tenant's",
     .unit = "RU", .max = 1e9},
    {"keyspace", TS_TEXT, offsetof(mix_spec, keys.keyspace_name),
     .help = "where these requests go; by default where the tenant's do"},
    {"key", TS_TEXT, offsetof(mix_spec, keys.key), .help = "the one key that they go to"},
    {0}};

const ts_setting TENANT_SETTINGS[] = {
    {"tier", TS_CHOICE, offsetof(tenant_spec, tier), "\"standard\"",
     .help = "sets its SEV level; offline is low priority", .choices = TIER_NAMES},
    {"rate", TS_CURVE, offsetof(tenant_spec, rate), .help = "Poisson arrivals",
     .unit = "requests/s", .max = 1e12},
    {"repeat", TS_TIME, offsetof(tenant_spec, repeat_s),
     .help = "the period with which `rate` repeats; by default it does not", .min = 1,
     .max = TS_DURATION_MAX_S},
    {"daily", TS_OPTIONAL, offsetof(tenant_spec, daily),
     .help = "multiplies the rate by 1 + swing x cos(2 pi (t - peak) / 1 day)",
     .rows = DAILY_SETTINGS},
    {"burstiness", TS_NUMBER, offsetof(tenant_spec, burstiness), "0",
     .help = "standard deviation of a gamma variate of mean 1 that multiplies each second's rate",
     .max = 100},
    {"scale", TS_NUMBER, offsetof(tenant_spec, scale), "1",
     .help = "multiplies all its traffic, synthetic or recorded", .max = 1e9},
    {"ru", TS_NUMBER, offsetof(tenant_spec, ru), "1", .help = "cost of a request", .unit = "RU",
     .min = 0.001, .max = 1e9},
    {"keyspace", TS_TEXT, offsetof(tenant_spec, keys.keyspace_name),
     .help = "where its requests go; with no `keyspace` or `key`, each has a key of its own"},
    {"key", TS_TEXT, offsetof(tenant_spec, keys.key),
     .help = "the one key that all its requests go to"},
    {"mix", TS_LIST, offsetof(tenant_spec, mix),
     .help = "parts of its traffic with their own cost or keys", .max = 10000, .rows = MIX_SETTINGS,
     .item_size = sizeof(mix_spec)},
    {"storage", TS_SIZE_CURVE, offsetof(tenant_spec, storage), "0",
     .help = "stored data, spread over the hash range", .max = 1e10},
    {"retries", TS_INTEGER, offsetof(tenant_spec, retries), "9", .help = "retries after a 429",
     .max = 1000},
    {"timeout", TS_TIME, offsetof(tenant_spec, timeout_s), "\"30s\"",
     .help = "the longest that a request may wait in all", .max = DAY_S},
    {"sev_threshold", TS_NUMBER, offsetof(tenant_spec, sev_threshold),
     .help = "failure share above which its minute is bad; by default its tier's", .max = 1},
    {"depends_on", TS_NAMES, offsetof(tenant_spec, depends_on),
     .help = "tenants whose failures fail its requests too, for the SEV rule"},
    {0}};

static bool finish_keys(settings_reader *reader, keys_spec *keys, ts_list keyspaces) {
    if (!keys->keyspace_name) return true;
    if (keys->key) return settings_fail(reader, "has both `keyspace` and `key`; give one");
    const keyspace_spec *all = keyspaces.items;
    for (size_t i = 0; i < keyspaces.count && !keys->keyspace; i++) {
        if (g_str_equal(all[i].name, keys->keyspace_name)) keys->keyspace = &all[i];
    }
    if (keys->keyspace) return true;
    nearest best = {.word = keys->keyspace_name};
    for (size_t i = 0; i < keyspaces.count; i++) nearest_offer(&best, all[i].name);
    settings_enter(reader, "keyspace");
    if (!best.name) return settings_fail(reader, "\"%s\" is not declared in keyspaces", best.word);
    return settings_fail(reader, "no keyspace is called \"%s\"; the nearest is \"%s\"", best.word,
                         best.name);
}

static bool finish_mix(settings_reader *reader, tenant_spec *tenant, ts_list keyspaces) {
    if (tenant->mix.count == 0) {
        mix_spec *whole = settings_allocate(reader, 1, sizeof *whole);
        *whole = (mix_spec){.share = 1, .ru = NAN};
        tenant->mix = (ts_list){whole, 1};
    }
    mix_spec *parts = tenant->mix.items;
    double shares = 0;
    for (size_t i = 0; i < tenant->mix.count; i++) shares += parts[i].share;
    for (size_t i = 0; i < tenant->mix.count; i++) {
        size_t outer = reader->path->len;
        g_string_append_printf(reader->path, ".mix.%zu", i);
        if (!finish_keys(reader, &parts[i].keys, keyspaces)) return false;
        g_string_truncate(reader->path, outer);
        parts[i].share /= shares;
        if (isnan(parts[i].ru)) parts[i].ru = tenant->ru;
        if (!parts[i].keys.keyspace && !parts[i].keys.key) parts[i].keys = tenant->keys;
    }
    return true;
}

bool tenant_spec_finish(settings_reader *reader, tenant_spec *tenant, ts_list keyspaces) {
    size_t outer = settings_enter(reader, "tenants");
    settings_enter(reader, tenant->name);
    if (!finish_keys(reader, &tenant->keys, keyspaces) || !finish_mix(reader, tenant, keyspaces)) {
        return false;
    }
    double last_s = tenant->rate.count ? tenant->rate.points[tenant->rate.count - 1].time_s : 0;
    if (last_s > tenant->repeat_s) {
        settings_enter(reader, "repeat");
        return settings_fail(reader, "is %s, but `rate` has a point at %s that would never be used",
                             units_time(tenant->repeat_s).text, units_time(last_s).text);
    }
    g_string_truncate(reader->path, outer);
    return true;
}

bool tenant_spec_has_traffic(const tenant_spec *tenant) {
    return tenant->rate.count > 0 || tenant->recorded;
}
