/* Asks the policies which container holds each tenant and under which rules, and applies the
 * model's `containers`. */
#include "engine/world/world.h"

enum { COPY_PRIORITY = -1, HIGH_PRIORITY, LOW_PRIORITY };

typedef struct {
    world *world;
    GHashTable *specs, *containers; /* by name */
    const container_spec **listed;  /* by tenant: the container that names it */
    GError **error;
} placer;

static ts_class classify(const ts_catalog *catalog, const container_settings *settings,
                         ts_tenant tenant) {
    ts_class rules = {.container = "shared",
                      .budgets = {{.scope = TS_PER_PARTITION, .share = 1}},
                      .budget_count = 1};
    for (size_t i = 0; i < catalog->policy_count; i++) {
        const ts_policy *policy = catalog->policies[i];
        if (policy->classify) policy->classify(settings->policies[i], &tenant, &rules);
    }
    g_assert(rules.budget_count >= 1 && rules.budget_count <= TS_BUDGETS_MAX);
    return rules;
}

static ts_tenant describe(const tenant_spec *tenant, int row_priority) {
    int own = (int)tenant->priority;
    const int by_row[] = {[TRACE_TENANT_PRIORITY] = own,
                          [TRACE_HIGH_PRIORITY] = HIGH_PRIORITY,
                          [TRACE_LOW_PRIORITY] = MAX(own, LOW_PRIORITY)};
    return (ts_tenant){tenant->name, (ts_tier)tenant->tier, by_row[row_priority]};
}

bool world_uses_tenant_keys(const scenario *s) {
    ts_tenant any = {"", TS_STANDARD, HIGH_PRIORITY};
    for (const model_spec *m = s->models; m < s->models + s->model_count; m++) {
        if (classify(s->catalog, &m->settings, any).tenant_keys) return true;
        for (size_t i = 0; i < m->container_count; i++) {
            if (classify(s->catalog, &m->containers[i].settings, any).tenant_keys) return true;
        }
    }
    return false;
}

static container *container_called(placer *p, const char *name, double from_s) {
    world *w = p->world;
    container *c = g_hash_table_lookup(p->containers, name);
    if (!c) {
        const container_spec *spec = g_hash_table_lookup(p->specs, name);
        c = g_new(container, 1);
        *c = (container){.name = name,
                         .index = w->containers.count,
                         .settings = spec ? &spec->settings : &w->model->settings,
                         .listed = spec != NULL,
                         .from_s = from_s,
                         .watch_share = INFINITY};
        c->first_region = c;
        *vector_push(w->containers) = c;
        g_hash_table_insert(p->containers, (char *)name, c);
    }
    c->from_s = MIN(c->from_s, from_s);
    return c;
}

/* Copies of writes go before all else. They get no more than a partition's limit, since the region
 * that took them cannot have served more. */
static void set_rules(const ts_catalog *catalog, stay *s) {
    ts_budget own = {RATE_LIMIT_BUDGET + (int)s->tenant->index, TS_PER_CONTAINER,
                     .ru_per_s = s->tenant->rate_limit_ru_per_s};
    for (int row = 0; row < TRACE_PRIORITIES; row++) {
        ts_class *rules = &s->rules[row];
        *rules = classify(catalog, s->container->settings, describe(s->tenant, row));
        if (isnan(own.ru_per_s)) continue;
        g_assert(rules->budget_count < TS_BUDGETS_MAX);
        rules->budgets[rules->budget_count++] = own;
    }
    s->copy_rules =
        (ts_class){s->rules->container, s->rules->tenant_keys, .priority = COPY_PRIORITY,
                   .budgets = {s->rules->budgets[0]}, .budget_count = 1};
}

static void add_stay(placer *p, const tenant_spec *tenant, const char *name, double from_s,
                     double to_s) {
    world *w = p->world;
    if (from_s >= MIN(to_s, w->scenario->duration_s)) return;
    stay *s = g_new(stay, 1);
    *s = (stay){tenant, container_called(p, name, from_s), from_s, .to_s = to_s};
    set_rules(w->scenario->catalog, s);
    *vector_push(w->stays) = s;
    *vector_push(s->container->stays) = s;
    if (from_s == 0) w->homes[tenant->index] = s;
}

static const char *home_of(const world *w, const tenant_spec *tenant) {
    ts_tenant described = describe(tenant, TRACE_TENANT_PRIORITY);
    return classify(w->scenario->catalog, &w->model->settings, described).container;
}

static bool claim_tenants(placer *p, const container_spec *spec, GHashTable *homes) {
    const scenario *s = p->world->scenario;
    g_autofree char *path =
        g_strdup_printf("models.%s.containers.%s", p->world->model->name, spec->name);
    bool namesake = spec->tenants.count == 0;
    /* An entry such as `shared` only changes the settings of a container that is there anyway. */
    if (namesake && !scenario_find_tenant(s, spec->name) &&
        g_hash_table_contains(homes, spec->name)) {
        return true;
    }
    const char *const *names = namesake ? &spec->name : spec->tenants.items;
    for (size_t i = 0; i < MAX(spec->tenants.count, 1); i++) {
        const tenant_spec *tenant = scenario_require_tenant(s, names[i], path, p->error);
        if (!tenant) return false;
        const container_spec *other = p->listed[tenant->index];
        if (other) {
            return fail_input(p->error, "%s: %s: tenant \"%s\" is already in container \"%s\"",
                              s->origin, path, tenant->name, other->name);
        }
        p->listed[tenant->index] = spec;
    }
    return true;
}

bool world_place_tenants(world *w, GError **error) {
    const scenario *s = w->scenario;
    g_autoptr(GHashTable) specs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) containers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) homes = g_hash_table_new(g_str_hash, g_str_equal);
    placer p = {w, specs, containers, g_new0(const container_spec *, s->tenant_count), error};
    for (size_t i = 0; i < s->tenant_count; i++) {
        g_hash_table_add(homes, (char *)home_of(w, s->tenants[i]));
    }
    bool placed = true;
    for (size_t i = 0; placed && i < w->model->container_count; i++) {
        container_spec *spec = &w->model->containers[i];
        g_hash_table_insert(specs, (char *)spec->name, spec);
        placed = claim_tenants(&p, spec, homes);
    }
    for (size_t i = 0; placed && i < s->tenant_count; i++) {
        const container_spec *spec = p.listed[i];
        const char *home = home_of(w, s->tenants[i]);
        double move_s = spec ? ceil(spec->from_s / MINUTE_S) * MINUTE_S : INFINITY;
        if (spec && g_str_equal(spec->name, home)) move_s = 0;
        add_stay(&p, s->tenants[i], home, 0, move_s);
        if (spec) add_stay(&p, s->tenants[i], spec->name, move_s, INFINITY);
    }
    g_free(p.listed);
    return placed;
}
