#include "study/move_out.h"

#include "study/goal.h"
#include <math.h>

static move_out measure(const cJSON *result, const char *tenant, const char *container) {
    const cJSON *model = json_get(result, "models")->child;
    const cJSON *left = json_get(json_get(model, "containers"), container);
    g_autofree char *unsafe = goal_unsafe(result, NULL);
    return (move_out){tenant,
                      container,
                      json_number(json_get(model, "sev"), "tenant_minutes"),
                      json_number(json_get(model, "cost"), "monthly_usd"),
                      json_number(json_get(left, "headroom"), "partition"),
                      !unsafe};
}

/* The new container is like the old one, but for its size. */
static void add_container(cJSON *listed, const char *old_name, const char *tenant) {
    cJSON *old = json_get(listed, old_name), *members = json_get(old, "tenants");
    for (cJSON *member = members ? members->child : NULL; member; member = member->next) {
        if (!g_str_equal(member->valuestring, tenant)) continue;
        cJSON_Delete(cJSON_DetachItemViaPointer(members, member));
        break;
    }
    g_autoptr(GString) name = g_string_new(tenant);
    while (json_get(listed, name->str)) g_string_append(name, "-own");
    cJSON *own = cJSON_Duplicate(old, true);
    json_set(own, "tenants", cJSON_CreateStringArray(&tenant, 1));
    json_set(own, "throughput", cJSON_CreateNull());
    json_set(own, "partitions", cJSON_CreateNull());
    json_set(own, "layout", cJSON_CreateFalse());
    cJSON_AddItemToObject(listed, name->str, own);
}

bool move_out_try(const run_request *request, const cJSON *model, const cJSON *tenant,
                  move_out *out, GError **error) {
    const char *container = json_text(tenant, "container");
    const cJSON *shared = json_get(json_get(model, "containers"), container);
    if (cJSON_GetArraySize(json_get(shared, "tenants")) < 2) return true;
    g_autoptr(cJSON) document = cJSON_Duplicate(request->document, true);
    add_container(json_get(json_get(document, "models")->child, "containers"), container,
                  tenant->string);
    run_request moved = *request;
    moved.document = document;
    g_autoptr(cJSON) result = run_scenario(&moved, error);
    if (result) *out = measure(result, tenant->string, container);
    return result != NULL;
}

/* Moving a victim out can end its SEV as well, but moving the culprit also leaves more headroom. */
static bool is_better(const move_out *a, const move_out *b) {
    if (a->tenant_minutes != b->tenant_minutes) return a->tenant_minutes < b->tenant_minutes;
    if (a->safe != b->safe) return a->safe;
    return a->headroom > b->headroom;
}

static cJSON *describe(const move_out *state) {
    cJSON *out = cJSON_CreateObject();
    cJSON_AddBoolToObject(out, "safe", state->safe);
    json_add_number(out, "tenant_minutes", state->tenant_minutes);
    json_add_number(out, "headroom_partition", state->headroom);
    json_add_number(out, "monthly_usd", state->monthly_usd);
    return out;
}

cJSON *move_out_best(const cJSON *result, const move_out *moves, size_t count) {
    const move_out *best = NULL;
    for (const move_out *move = moves; move < moves + count; move++) {
        if (move->tenant && (!best || is_better(move, best))) best = move;
    }
    if (!best) return cJSON_CreateNull();
    move_out before = measure(result, best->tenant, best->container);
    if (!is_better(best, &before)) return cJSON_CreateNull();
    cJSON *out = cJSON_CreateObject();
    cJSON_AddStringToObject(out, "tenant", best->tenant);
    cJSON_AddStringToObject(out, "container", best->container);
    json_set(out, "before", describe(&before));
    json_set(out, "after", describe(best));
    return out;
}
