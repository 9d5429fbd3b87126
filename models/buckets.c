/* Throughput buckets: each caps its tenants together at a share of the RU/s, and reserves none. */
#include "offer.h"

#include <stdio.h>
#include <string.h>

enum { BUCKETS_MAX = 5, FIRST_BUCKET_BUDGET = 10 };
enum { PER_PARTITION, PER_CONTAINER };

typedef struct {
    const char *name;
    ts_list tenants;
    double share;
    bool is_default;
} bucket;

typedef struct {
    ts_list buckets;
    int scope;
} buckets_config;

static const ts_setting BUCKET_SETTINGS[] = {
    {"share", TS_NUMBER, offsetof(bucket, share), .required = true,
     .help = "the most of the throughput that its tenants may use together", .min = 0.01, .max = 1},
    {"tenants", TS_NAMES, offsetof(bucket, tenants),
     .help = "the tenants that it holds; by default the one with its name"},
    {"default", TS_BOOL, offsetof(bucket, is_default), "false",
     .help = "it holds every tenant that is in no other"},
    {0}};

static const ts_setting SETTINGS[] = {
    {"buckets", TS_MAP, offsetof(buckets_config, buckets), .help = "throughput buckets, by name",
     .max = BUCKETS_MAX, .rows = BUCKET_SETTINGS, .item_size = sizeof(bucket)},
    {"bucket_scope", TS_CHOICE, offsetof(buckets_config, scope), "\"partition\"",
     .help = "a bucket's share holds on each partition, or only over the whole container",
     .choices = (const char *const[]){"partition", "container", NULL}, .assumed = true},
    {0}};

static size_t member_count(const bucket *b) {
    return b->tenants.count || b->is_default ? b->tenants.count : 1;
}

static const char *member(const bucket *b, size_t index) {
    return b->tenants.count ? ((const char *const *)b->tenants.items)[index] : b->name;
}

static const bucket *bucket_of(const buckets_config *c, const char *tenant) {
    const bucket *all = c->buckets.items, *fallback = NULL;
    for (size_t i = 0; i < c->buckets.count; i++) {
        for (size_t j = 0; j < member_count(&all[i]); j++) {
            if (strcmp(member(&all[i], j), tenant) == 0) return &all[i];
        }
        if (all[i].is_default) fallback = &all[i];
    }
    return fallback;
}

static void classify(const void *config, const ts_tenant *tenant, ts_class *rules) {
    const buckets_config *c = config;
    const bucket *all = c->buckets.items, *b = bucket_of(c, tenant->name);
    if (!b) return;
    rules->budgets[rules->budget_count++] = (ts_budget){
        FIRST_BUCKET_BUDGET + (int)(b - all),
        c->scope == PER_PARTITION ? TS_PER_PARTITION : TS_PER_CONTAINER, .share = b->share};
}

static void check_members(const buckets_config *c, ts_actions *actions) {
    const bucket *all = c->buckets.items;
    size_t defaults = 0;
    for (const bucket *b = all; b < all + c->buckets.count; b++) {
        defaults += b->is_default;
        for (size_t i = 0; i < member_count(b); i++) {
            actions->require_tenant(actions, "buckets", member(b, i));
            if (bucket_of(c, member(b, i)) == b) continue;
            char reason[200];
            snprintf(reason, sizeof reason, "tenant \"%s\" is in two buckets", member(b, i));
            reject(actions, "buckets", reason);
        }
    }
    if (defaults > 1) reject(actions, "buckets", "only one can be the default");
}

static void control(const void *config, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const buckets_config *c = config;
    if (c->buckets.count == 0) return;
    if (event->kind == TS_CREATE) check_members(c, actions);
    if (event->kind != TS_REVIEW) return;
    if (event->container.billing == TS_BILL_SERVERLESS) {
        note(actions, "Azure offers no throughput buckets on serverless");
    } else if (event->rules->budgets[0].bank_s > 0) {
        note(actions, "Azure gives no burst capacity to requests in a throughput bucket");
    }
}

const ts_policy BUCKETS_POLICY = {"buckets", SETTINGS, sizeof(buckets_config), .classify = classify,
                                  .control = control};
