#include "random_scenario.h"

#include "base/random.h"
#include "support.h"
#include <math.h>

typedef struct {
    rng stream;
    random_scenario_size size;
    int tenant_count;
    const char *capacity;
    bool per_tenant, growing;
    double partitions, limit, load;
} recipe;

#define ONE_OF(r, ...)                                                                             \
    ((const double[]){__VA_ARGS__})[below(r, sizeof((double[]){__VA_ARGS__}) / sizeof(double))]

static bool chance(recipe *r, double share) {
    return random_uniform(&r->stream) < share;
}

static double between(recipe *r, double low, double high) {
    return low + (high - low) * random_uniform(&r->stream);
}

static size_t below(recipe *r, size_t count) {
    return (size_t)between(r, 0, (double)count);
}

/* A whole second, at least 1, between two shares of the duration. */
static double moment(recipe *r, double from, double to) {
    return ceil(between(r, from, to) * r->size.duration_s + 1e-9);
}

static void add_point(cJSON *curve, double time_s, double value) {
    cJSON_AddItemToArray(curve, cJSON_CreateDoubleArray((const double[]){time_s, value}, 2));
}

/* Flat, a ramp, or a pulse that may repeat. */
static void add_rate(recipe *r, cJSON *tenant, double rate) {
    if (chance(r, 0.5)) {
        json_add_number(tenant, "rate", rate);
        return;
    }
    cJSON *curve = cJSON_AddArrayToObject(tenant, "rate");
    double start_s = moment(r, 0, 0.3), end_s = start_s + moment(r, 0.02, 0.3);
    double low = rate * ONE_OF(r, 0, 0.3, 0.7), high = rate * between(r, 1, 1.8);
    add_point(curve, start_s, low);
    if (chance(r, 0.4)) {
        add_point(curve, end_s + moment(r, 0, 0.4), (high + rate) / 2);
        return;
    }
    add_point(curve, start_s, high);
    add_point(curve, end_s, high);
    add_point(curve, end_s, low);
    if (chance(r, 0.6)) json_add_number(tenant, "repeat", end_s + moment(r, 0, 0.1));
}

/* Returns its demand, which for a tenant on one key goes by that key's partition. */
static double add_keys(recipe *r, cJSON *tenant, double demand) {
    if (chance(r, 0.25)) {
        cJSON_AddStringToObject(tenant, "key", chance(r, 0.6) ? "a-1" : "b-2");
        return chance(r, 0.5) ? fmin(demand, r->limit) : r->limit * between(r, 0.1, 1.3);
    }
    if (chance(r, 0.6)) cJSON_AddStringToObject(tenant, "keyspace", chance(r, 0.7) ? "a" : "b");
    return demand;
}

/* Data that passes 50 GB a partition in mid-run, and now and then 100 GB. */
static void add_storage(recipe *r, cJSON *tenant) {
    double even_gb = r->partitions / (r->per_tenant ? 1 : r->tenant_count);
    cJSON *curve = cJSON_AddArrayToObject(tenant, "storage");
    add_point(curve, 0, even_gb * between(r, 38, 49));
    double end_gb = even_gb * ONE_OF(r, 49.3, 53.1, 61.7, 109.3);
    add_point(curve, moment(r, 0.4, 1), end_gb);
}

static cJSON *random_tenant(recipe *r, double share) {
    static const char *const TIERS[] = {"critical", "standard", "offline"};
    cJSON *tenant = test_json("{'tier': '%s'}", TIERS[below(r, 3)]);
    double demand = r->load * r->limit * r->partitions * (r->per_tenant ? 1 : share);
    demand = add_keys(r, tenant, demand);
    /* Costs are exact in binary, and often round, so that budgets are also spent to the last RU. */
    double ru = demand / r->size.requests_per_s * r->tenant_count;
    ru *= ONE_OF(r, 0.6, 0.6, 1, 1, 2, 10);
    if (chance(r, 0.12)) ru = fmax(ru, r->limit * between(r, 0.4, 4));
    double step = chance(r, 0.5) ? 0.25 : pow(10, fmax(0, floor(log10(ru))));
    ru = step * fmax(1, round(ru / step));
    json_add_number(tenant, "ru", ru);
    add_rate(r, tenant, demand / ru);
    if (chance(r, 0.2)) {
        cJSON *daily = cJSON_AddObjectToObject(tenant, "daily");
        json_add_number(daily, "swing", between(r, 0, 0.5));
        json_add_number(daily, "peak", floor(between(r, 0, 86400)));
    }
    if (chance(r, 0.3)) json_add_number(tenant, "burstiness", ONE_OF(r, 0.1, 0.3, 0.6, 1.5));
    if (chance(r, 0.1)) json_add_number(tenant, "scale", between(r, 0.7, 1.3));
    json_add_number(tenant, "retries", ONE_OF(r, 0, 0, 1, 2, 3, 9));
    if (chance(r, 0.35)) json_add_number(tenant, "timeout", ONE_OF(r, 0, 1, 2, 2.5, 4, 8));
    if (r->growing) add_storage(r, tenant);
    return tenant;
}

/* Steps up and down, some past what the partitions hold. */
static void add_throughput(recipe *r, cJSON *model) {
    cJSON *steps = cJSON_AddArrayToObject(model, "throughput");
    double time_s = 0;
    add_point(steps, 0, r->limit * r->partitions);
    for (size_t left = chance(r, 0.45) ? 1 + below(r, 3) : 0; left > 0; left--) {
        time_s += moment(r, 0.05, 0.35);
        double limit = chance(r, 0.5) ? between(r, 10100, 23000) : r->limit * between(r, 0.6, 1.2);
        add_point(steps, time_s, 100 * ceil(limit * r->partitions / 100));
    }
}

static void add_capacity(recipe *r, cJSON *model) {
    cJSON_AddStringToObject(model, "capacity", r->capacity);
    bool manual = g_str_equal(r->capacity, "manual"), by_default = chance(r, 0.12);
    if (!by_default) json_add_number(model, "partitions", r->partitions);
    if (manual && !by_default) add_throughput(r, model);
    if (manual && chance(r, r->growing ? 0.6 : 0.15)) {
        cJSON *sync = cJSON_AddObjectToObject(model, "sync");
        json_add_number(sync, "every", moment(r, 0.05, 0.4));
        if (chance(r, 0.3)) json_add_number(sync, "partition_limit", fmin(1e4, r->limit * 1.125));
    }
    if (g_str_equal(r->capacity, "serverless")) {
        cJSON *load_split = cJSON_AddObjectToObject(model, "load_split");
        json_add_number(load_split, "above", ONE_OF(r, 0.6, 0.8, 0.8, 1));
        json_add_number(load_split, "for", 60 * ceil(moment(r, 0, 0.4) / 60));
    }
}

static cJSON *random_model(recipe *r) {
    cJSON *model = test_json("{'type': 'phase1'}");
    add_capacity(r, model);
    if (r->per_tenant) cJSON_AddStringToObject(model, "placement", "per-tenant");
    if (chance(r, 0.25)) cJSON_AddStringToObject(model, "partition_key", "platform");
    cJSON_AddBoolToObject(model, "qos", chance(r, 0.5));
    cJSON_AddBoolToObject(model, "hot_key", chance(r, 0.5));
    json_add_number(model, "hot_key_share", ONE_OF(r, 0.02, 0.1, 0.1, 0.25, 0.5));
    json_add_number(model, "split_time", moment(r, 0, 0.25));
    json_add_number(model, "storage_imbalance", ONE_OF(r, 0, 0.05, 0.05, 0.25));
    if (!r->per_tenant && r->tenant_count > 2 && chance(r, 0.2)) {
        const char *own = chance(r, 0.5) ? "{'t1': {'hot_key': true}}"
                                         : "{'pair': {'tenants': ['t0', 't2'], 'qos': true}}";
        json_set(model, "containers", test_json("%s", own));
    }
    return model;
}

static cJSON *random_keyspace(recipe *r) {
    cJSON *keyspace = cJSON_CreateObject();
    double keys = chance(r, 0.05) ? 100000 : ONE_OF(r, 2, 5, 20, 100, 1000, 5000);
    json_add_number(keyspace, "keys", keys);
    json_add_number(keyspace, "zipf", ONE_OF(r, 0, 0.5, 0.8, 1, 1.2, 2));
    return keyspace;
}

static cJSON *random_sev(recipe *r) {
    cJSON *sev = cJSON_CreateObject();
    json_add_number(sev, "standard", ONE_OF(r, 0.01, 0.01, 0.1));
    json_add_number(sev, "for", 60 * ceil(moment(r, 0, 1.6) / 60));
    json_add_number(sev, "quiet", 60 * ceil(moment(r, 0, 0.5) / 60));
    return sev;
}

/* Each draw is a statement of its own, since C leaves the order of arguments open. */
cJSON *random_scenario(uint64_t number, random_scenario_size size) {
    recipe r = {random_numbered((rng){0}, number), size, .capacity = "manual"};
    r.tenant_count = (int)ONE_OF(&r, 1, 2, 2, 3, 3, 4);
    r.per_tenant = chance(&r, 0.15);
    r.growing = chance(&r, 0.3);
    r.partitions = floor(pow(size.partitions_max + 1, between(&r, 0, 1)));
    r.load = chance(&r, 0.6) ? between(&r, 0.8, 1.1) : between(&r, 0.4, 2);
    r.limit = ONE_OF(&r, 400, 2500, 6000, 8300, 10000);
    if (chance(&r, 0.4)) {
        r.limit = ONE_OF(&r, 5000, 10000, 10000, 10000);
        r.capacity = r.limit == 5000 ? "serverless-legacy" : "serverless";
    }
    cJSON *document = test_json("{'duration': %.0f}", size.duration_s);
    cJSON *keyspaces = cJSON_AddObjectToObject(document, "keyspaces");
    json_set(keyspaces, "a", random_keyspace(&r));
    json_set(keyspaces, "b", random_keyspace(&r));
    cJSON *tenants = cJSON_AddObjectToObject(document, "tenants");
    double left = 1;
    for (int i = 0; i < r.tenant_count; i++) {
        double share = i + 1 == r.tenant_count ? left : left * between(&r, 0.15, 0.7);
        json_set(tenants, (const char[]){'t', (char)('0' + i), 0}, random_tenant(&r, share));
        left -= share;
    }
    json_set(document, "sev", random_sev(&r));
    json_set(cJSON_AddObjectToObject(document, "models"), "m", random_model(&r));
    return document;
}
