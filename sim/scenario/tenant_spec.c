#include "scenario/tenant_spec.h"

#include "base/units.h"
#include <math.h>

enum { EPISODES_MAX = 10000 };
static const double GROWTH_MAX = 1e9;

const char *const TIER_NAMES[] = {"critical", "standard", "offline", NULL};

static const ts_setting BACKOFF_SETTINGS[] = {
    {"first", TS_TIME, offsetof(backoff_spec, first_s), "\"1s\"",
     .help = "the longest wait before the first retry; it doubles with each", .min = 0.001,
     .max = DAY_S},
    {"max", TS_TIME, offsetof(backoff_spec, max_s), "\"30s\"", .help = "where the doubling stops",
     .min = 0.001, .max = DAY_S},
    {"jitter", TS_NUMBER, offsetof(backoff_spec, jitter), "1",
     .help = "a wait is cut by a random part of up to this share", .max = 1},
    {0}};

const ts_setting TENANT_SETTINGS[] = {
    {"tier", TS_CHOICE, offsetof(tenant_spec, tier), "\"standard\"",
     .help = "sets its SEV level; offline is low priority", .choices = TIER_NAMES},
    {"priority", TS_INTEGER, offsetof(tenant_spec, priority),
     .help = "under `qos`, lower goes first; by default 1 for offline and otherwise 0", .max = 99},
    {"rate", TS_CURVE, offsetof(tenant_spec, rate), .help = "Poisson arrivals",
     .unit = "requests/s", .max = 1e12},
    {"repeat", TS_TIME, offsetof(tenant_spec, repeat_s),
     .help = "the period with which `rate` repeats; by default it does not", .min = 1,
     .max = TS_DURATION_MAX_S},
    {"daily", TS_OPTIONAL, offsetof(tenant_spec, daily),
     .help = "multiplies the rate by 1 + swing x cos(2 pi (t - peak) / 1 day)",
     .rows = DAILY_SETTINGS},
    {"growth", TS_OPTIONAL, offsetof(tenant_spec, growth),
     .help = "compound growth of the rate, and of each launch from its start",
     .rows = GROWTH_SETTINGS},
    {"burstiness", TS_NUMBER, offsetof(tenant_spec, burstiness), "0",
     .help = "standard deviation of a gamma variate of mean 1 that multiplies each second's rate",
     .max = 100},
    {"scale", TS_NUMBER, offsetof(tenant_spec, scale), "1",
     .help = "multiplies all its traffic, synthetic or recorded", .max = 1e9},
    {"launches", TS_LIST, offsetof(tenant_spec, launches),
     .help = "added traffic that default sizing does not foresee", .max = 1000,
     .rows = LAUNCH_SETTINGS, .item_size = sizeof(launch_spec)},
    {"hot_keys", TS_OPTIONAL, offsetof(tenant_spec, hot_keys),
     .help = "added traffic on random keys that turn hot for a while", .rows = HOT_KEYS_SETTINGS},
    {"job", TS_OPTIONAL, offsetof(tenant_spec, job),
     .help = "bulk work that workers send as fast as it is served", .rows = JOB_SETTINGS},
    {"regions", TS_NAMES, offsetof(tenant_spec, regions),
     .help = "the regions that its clients are in; by default all"},
    REQUEST_SETTINGS(tenant_spec),
    {"mix", TS_LIST, offsetof(tenant_spec, mix),
     .help = "parts of its traffic with their own cost or keys; the rest is the tenant's",
     .max = 10000, .rows = MIX_SETTINGS, .item_size = sizeof(mix_spec)},
    {"storage", TS_SIZE_CURVE, offsetof(tenant_spec, stated_storage), "0", .help = "stored data",
     .max = 1e10},
    {"storage_growth", TS_OPTIONAL, offsetof(tenant_spec, storage_growth),
     .help = "compound growth of the stored data", .rows = GROWTH_SETTINGS},
    {"storage_skew", TS_NUMBER, offsetof(tenant_spec, storage_skew),
     .help = "the share of its data that lies on keys as its requests do, while the rest is spread "
             "over the hash range; by default 1 with `subkeys` and otherwise 0",
     .max = 1},
    {"retries", TS_INTEGER, offsetof(tenant_spec, retries), "9", .help = "retries after a 429",
     .max = 1000},
    {"timeout", TS_TIME, offsetof(tenant_spec, timeout_s), "\"30s\"",
     .help = "the longest that a request may wait in all", .max = DAY_S},
    {"backoff", TS_OPTIONAL, offsetof(tenant_spec, backoff),
     .help = "retries wait longer each time, and never less than the service asks",
     .rows = BACKOFF_SETTINGS},
    {"retry_budget", TS_NUMBER, offsetof(tenant_spec, retry_budget),
     .help = "the retries that it may send for each request, over about 10 s; by default any",
     .max = 1000},
    {"rate_limit", TS_NUMBER, offsetof(tenant_spec, rate_limit_ru_per_s),
     .help = "what its clients let themselves use in each region; by default there is no limit",
     .unit = "RU/s", .min = 1, .max = 1e15},
    {"sev_threshold", TS_NUMBER, offsetof(tenant_spec, sev_threshold),
     .help = "failure share above which its minute is bad; by default its tier's", .max = 1},
    {"depends_on", TS_NAMES, offsetof(tenant_spec, depends_on),
     .help = "tenants whose failures fail its requests too, for the SEV rule"},
    {0}};

/* A cost that the tenant states holds for every part that states none. */
static bool finish_part(settings_reader *reader, mix_spec *part, const tenant_spec *tenant,
                        ts_list keyspaces) {
    if (!keys_spec_finish(reader, &part->keys, keyspaces)) return false;
    if (!part->keys.keyspace && !part->keys.key) part->keys = tenant->keys;
    bool own_charge = charge_inherit(&part->charge, &tenant->charge);
    if (isnan(part->ru) && isnan(tenant->ru) && own_charge) part->ru = charge_ru(&part->charge);
    return !tenant->job.on || mix_fan_out(part) == FAN_OUT_NONE ||
           settings_fail(reader, "a `job` cannot send requests that fan out; give their total "
                                 "cost as the `ru` of a plain operation");
}

static bool finish_mix(settings_reader *reader, tenant_spec *tenant, ts_list keyspaces) {
    bool stated = tenant->mix.count > 0;
    if (!stated) {
        mix_spec *whole = settings_allocate(reader, 1, sizeof *whole);
        *whole = (mix_spec){.share = 1, .ru = NAN, .charge = {-1, -1, NAN, NAN, NAN, NAN}};
        tenant->mix = (ts_list){whole, 1};
    }
    mix_spec *parts = tenant->mix.items;
    double shares = 0;
    for (size_t i = 0; i < tenant->mix.count; i++) shares += parts[i].share;
    for (size_t i = 0; i < tenant->mix.count; i++) {
        size_t outer = reader->path->len;
        if (stated) g_string_append_printf(reader->path, ".mix.%zu", i);
        if (!finish_part(reader, &parts[i], tenant, keyspaces)) return false;
        g_string_truncate(reader->path, outer);
        parts[i].share /= shares;
    }
    return true;
}

static bool check_times(settings_reader *reader, const tenant_spec *tenant) {
    double last_s = tenant->rate.count ? tenant->rate.points[tenant->rate.count - 1].time_s : 0;
    if (last_s > tenant->repeat_s) {
        settings_enter(reader, "repeat");
        return settings_fail(reader, "is %s, but `rate` has a point at %s that would never be used",
                             units_time(tenant->repeat_s).text, units_time(last_s).text);
    }
    const launch_spec *launches = tenant->launches.items;
    for (size_t i = 0; i < tenant->launches.count; i++) {
        double full_s = launches[i].at_s + launches[i].ramp_s;
        if (!(launches[i].until_s < full_s)) continue;
        g_string_append_printf(reader->path, ".launches.%zu.until", i);
        return settings_fail(reader, "is before the launch reaches its rate, at %s",
                             units_time(full_s).text);
    }
    return true;
}

double tenant_spec_region_weight(const tenant_spec *tenant, const region_spec *region) {
    const char *const *names = tenant->regions.items;
    bool listed = tenant->regions.count == 0;
    for (size_t i = 0; i < tenant->regions.count; i++)
        listed |= g_str_equal(names[i], region->name);
    return listed ? region->share : 0;
}

static bool check_regions(settings_reader *reader, const tenant_spec *tenant, ts_list regions) {
    if (!regions_require(reader, regions, "regions", tenant->regions)) return false;
    const region_spec *all = regions.items;
    for (size_t i = 0; i < regions.count; i++) {
        if (tenant_spec_region_weight(tenant, &all[i]) > 0) return true;
    }
    return !regions.count || settings_fail(reader, "has no clients: its regions' `share` is 0");
}

bool tenant_spec_finish(settings_reader *reader, tenant_spec *tenant,
                        const tenant_context *context) {
    size_t outer = settings_enter(reader, "tenants");
    settings_enter(reader, tenant->name);
    charge_spec defaults = charge_default(context->consistency);
    charge_inherit(&tenant->charge, &defaults);
    if (!keys_spec_finish(reader, &tenant->keys, context->keyspaces) ||
        !finish_mix(reader, tenant, context->keyspaces) || !check_times(reader, tenant) ||
        !check_regions(reader, tenant, context->regions)) {
        return false;
    }
    if (isnan(tenant->ru)) tenant->ru = charge_ru(&tenant->charge);
    if (isnan(tenant->priority)) tenant->priority = tenant->tier == TS_OFFLINE;
    if (isnan(tenant->storage_skew)) tenant->storage_skew = tenant->keys.subkeys;
    tenant->storage = tenant->stated_storage;
    g_string_truncate(reader->path, outer);
    return true;
}

static bool is_within(settings_reader *reader, const char *setting, double amount, double limit,
                      const char *what) {
    if (!(amount > limit)) return true;
    settings_enter(reader, setting);
    return settings_fail(reader, "comes to %.3g %s over the duration; the limit is %s", amount,
                         what, units_count(limit).text);
}

bool tenant_spec_fit_duration(settings_reader *reader, tenant_spec *tenant, double duration_s) {
    size_t outer = settings_enter(reader, "tenants");
    settings_enter(reader, tenant->name);
    double growth = exp(growth_per_s(&tenant->growth) * duration_s);
    double storage_growth = exp(growth_per_s(&tenant->storage_growth) * duration_s);
    double hot_keys = tenant->hot_keys.on ? duration_s / tenant->hot_keys.every_s : 0;
    double runs = tenant->job.on ? duration_s / tenant->job.every_s : 0;
    if (!is_within(reader, "growth", growth, GROWTH_MAX, "times") ||
        !is_within(reader, "storage_growth", storage_growth, GROWTH_MAX, "times") ||
        !is_within(reader, "hot_keys.every", hot_keys, EPISODES_MAX, "keys") ||
        !is_within(reader, "job.every", runs, EPISODES_MAX, "runs")) {
        return false;
    }
    if (tenant->storage_growth.on) {
        tenant->storage = growth_apply(&tenant->storage_growth, tenant->stated_storage, duration_s,
                                       reader->owned);
    }
    g_string_truncate(reader->path, outer);
    return true;
}

bool tenant_spec_has_traffic(const tenant_spec *tenant) {
    return tenant->rate.count > 0 || tenant->recorded || tenant->launches.count > 0 ||
           tenant->hot_keys.on || tenant->job.on;
}

double tenant_spec_streams(const tenant_spec *tenant, double duration_s) {
    const mix_spec *parts = tenant->mix.items;
    double streams = 0, feeds = 1 + (double)tenant->launches.count + tenant->job.on;
    for (size_t i = 0; i < tenant->mix.count; i++) {
        const keys_spec *keys = &parts[i].keys;
        double key_sets = keys->salt.on && keys->keyspace ? 1 + keys->salt.hottest : 1;
        streams += key_sets * (parts[i].charge.ru_spread > 0 ? COST_POINTS : 1);
    }
    return streams * (feeds + (tenant->hot_keys.on ? duration_s / tenant->hot_keys.every_s : 0));
}
