/* What a result rests on: the settings that no source documents, and where the models differ. */
#include "report/page.h"

#include "report/format.h"
#include "report/result_file.h"
#include "report/text.h"
#include "scenario/scenario.h"

enum { VALUE_COLUMNS_MAX = 80, VALUES_MAX = 4, MODELS_SHOWN_MAX = 12 };

static char *value_text(const ts_setting *row, const cJSON *value) {
    if (!value || cJSON_IsNull(value)) return g_strdup("-");
    if (cJSON_IsString(value)) return g_strdup(value->valuestring);
    if (cJSON_IsNumber(value) && row->type == TS_TIME)
        return g_strdup(format_time(value->valuedouble).text);
    if (cJSON_IsBool(value)) return g_strdup(cJSON_IsTrue(value) ? "on" : "off");
    if (row->type == TS_OPTIONAL) return g_strdup("on");
    g_autofree char *printed = json_print(value);
    g_autofree char *line = g_strdelimit(g_strdup(g_strchomp(printed)), "\n", ' ');
    return text_fit(line, VALUE_COLUMNS_MAX);
}

static void add_assumed(block *table, const ts_setting *rows, const char *prefix,
                        const GPtrArray *owners);

/* One row for a setting, with the values that it has in any of `owners`. */
static void add_setting(block *table, const ts_setting *row, const char *path,
                        const GPtrArray *owners) {
    g_autoptr(GPtrArray) below = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    bool several = row->type == TS_MAP || row->type == TS_LIST;
    for (size_t i = 0; i < owners->len; i++) {
        cJSON *value = json_get(owners->pdata[i], row->name);
        if (!value) continue;
        for (cJSON *item = several ? value->child : NULL; item; item = item->next)
            g_ptr_array_add(below, item);
        if (!several) g_ptr_array_add(below, value);
        if (!row->assumed || row->rows || values->len > VALUES_MAX) continue;
        g_autofree char *text = values->len < VALUES_MAX ? value_text(row, value) : g_strdup("…");
        if (!g_ptr_array_find_with_equal_func(values, text, g_str_equal, NULL)) {
            g_ptr_array_add(values, g_steal_pointer(&text));
        }
    }
    g_autofree char *prefix = g_strconcat(path, several ? ".*." : ".", NULL);
    if (row->rows) add_assumed(table, row->rows, prefix, below);
    if (values->len == 0) return;
    g_ptr_array_add(values, NULL);
    g_autofree char *joined = g_strjoinv(", ", (char **)values->pdata);
    table_row(table, path);
    table_cell(table, joined);
    table_cell(table, row->help);
}

static void add_assumed(block *table, const ts_setting *rows, const char *prefix,
                        const GPtrArray *owners) {
    for (const ts_setting *row = rows; row && row->name; row++) {
        g_autofree char *path = g_strconcat(prefix, row->name, NULL);
        add_setting(table, row, path, owners);
    }
}

static void add_differences(block *table, const ts_setting *rows, const GPtrArray *models) {
    for (const ts_setting *row = rows; row && row->name; row++) {
        g_autofree char *first = value_text(row, json_get(models->pdata[0], row->name));
        bool differs = false;
        for (size_t i = 1; i < MIN(models->len, MODELS_SHOWN_MAX); i++) {
            g_autofree char *text = value_text(row, json_get(models->pdata[i], row->name));
            differs |= !g_str_equal(text, first);
        }
        if (differs) table_row(table, row->name);
        for (size_t i = 0; differs && i < MIN(models->len, MODELS_SHOWN_MAX); i++) {
            g_autofree char *text = value_text(row, json_get(models->pdata[i], row->name));
            table_cell(table, text);
        }
    }
}

void page_add_assumptions(document *d, const cJSON *result, const ts_catalog *catalog) {
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new();
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    g_ptr_array_add(scenarios, json_get(result, "scenario"));
    EACH(model, result_members(result, "scenario.models")) g_ptr_array_add(models, (cJSON *)model);

    g_autoptr(GPtrArray) people = g_ptr_array_copy(models, NULL, NULL);
    g_ptr_array_insert(people, 0, json_find(result, "scenario.people"));

    document_add(d, BLOCK_HEADING, "Assumptions");
    document_add(
        d, BLOCK_TEXT,
        "These figures are simulated. Unless the scenario says otherwise, each model starts "
        "with the capacity that a team with perfect foresight would give it. No source "
        "documents the settings below: they are assumed, and --set changes any of them.");
    block *table = document_add(d, BLOCK_TABLE, "t");
    table_row(table, "Setting");
    table_cell(table, "Value");
    table_cell(table, "Meaning");
    add_assumed(table, SCENARIO_SETTINGS, "", scenarios);
    add_assumed(table, STORE_SETTINGS, "models.*.", models);
    for (size_t i = 0; i < catalog->policy_count; i++) {
        const ts_policy *policy = catalog->policies[i];
        add_assumed(table, policy->settings, policy->people ? "people." : "models.*.",
                    policy->people ? people : models);
    }
    if (models->len < 2) return;

    document_add(d, BLOCK_SUBHEADING, "Where the models' settings differ");
    table = document_add(d, BLOCK_TABLE, "t");
    table_row(table, "Setting");
    for (size_t i = 0; i < MIN(models->len, MODELS_SHOWN_MAX); i++) {
        table_cell(table, ((const cJSON *)models->pdata[i])->string);
    }
    for (size_t i = 0; i < catalog->policy_count; i++) {
        add_differences(table, catalog->policies[i]->settings, models);
    }
    add_differences(table, STORE_SETTINGS, models);
    document_add(d, BLOCK_ASIDE, "What single containers override is in the scenario below.");
}
