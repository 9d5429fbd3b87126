#include "scenario/outline.h"

typedef enum { ALL_POLICIES, PEOPLE_POLICIES } policy_choice;

static void append_rows(GArray *table, const ts_setting *rows) {
    for (; rows && rows->name; rows++) g_array_append_vals(table, rows, 1);
}

static ts_setting *joined(const ts_setting *own, const ts_catalog *catalog, policy_choice which,
                          GPtrArray *owned) {
    GArray *table = g_array_new(true, true, sizeof(ts_setting));
    append_rows(table, own);
    for (size_t i = 0; catalog && i < catalog->policy_count; i++) {
        const ts_policy *policy = catalog->policies[i];
        if (which == ALL_POLICIES || policy->people) append_rows(table, policy->settings);
    }
    if (catalog && which == ALL_POLICIES) append_rows(table, STORE_SETTINGS);
    ts_setting *rows = (ts_setting *)(void *)g_array_free(table, false);
    g_ptr_array_add(owned, rows);
    return rows;
}

static void open_up(ts_setting *rows, const char *name, ts_type type, const ts_setting *below) {
    while (!g_str_equal(rows->name, name)) rows++;
    rows->type = type;
    rows->rows = below;
}

const ts_setting *outline_settings(const ts_catalog *catalog, GPtrArray *owned) {
    ts_setting *top = joined(SCENARIO_SETTINGS, NULL, ALL_POLICIES, owned);
    ts_setting *model = joined(MODEL_SETTINGS, catalog, ALL_POLICIES, owned);
    open_up(model, "containers", TS_MAP, joined(CONTAINER_SETTINGS, catalog, ALL_POLICIES, owned));
    open_up(top, "models", TS_MAP, model);
    open_up(top, "people", TS_GROUP, joined(NULL, catalog, PEOPLE_POLICIES, owned));
    return top;
}
