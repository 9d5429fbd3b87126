#include "scenario/outline.h"

static cJSON *object_schema(const ts_setting *rows);

/* `types` are separated by spaces. */
static cJSON *typed(const char *types) {
    g_auto(GStrv) names = g_strsplit(types, " ", -1);
    cJSON *schema = cJSON_CreateObject();
    json_set(schema, "type",
             cJSON_CreateStringArray((const char **)names, (int)g_strv_length(names)));
    return schema;
}

static cJSON *bounded(const char *types, const ts_setting *row) {
    cJSON *schema = typed(types);
    json_add_number(schema, "minimum", row->min);
    json_add_number(schema, "maximum", row->max);
    return schema;
}

static cJSON *with(cJSON *schema, const char *name, cJSON *value) {
    json_set(schema, name, value);
    return schema;
}

static cJSON *curve_schema(const ts_setting *row) {
    bool sizes = row->type == TS_SIZE_CURVE;
    cJSON *pair = cJSON_CreateArray();
    cJSON_AddItemToArray(pair, typed("number string"));
    cJSON_AddItemToArray(pair, bounded(sizes ? "number string" : "number", row));
    cJSON *point = with(typed("array"), "items", pair);
    json_add_number(point, "minItems", 2);
    json_add_number(point, "maxItems", 2);
    return with(bounded(sizes ? "number string array" : "number array", row), "items", point);
}

static cJSON *choice_schema(const ts_setting *row) {
    cJSON *choices =
        cJSON_CreateStringArray(row->choices, (int)g_strv_length((char **)row->choices));
    cJSON_AddItemToArray(choices, cJSON_CreateNull());
    return with(typed("string"), "enum", choices);
}

static cJSON *value_schema(const ts_setting *row) {
    switch (row->type) {
    case TS_BOOL:
        return typed("boolean");
    case TS_INTEGER:
        return bounded("integer", row);
    case TS_NUMBER:
        return bounded("number", row);
    case TS_TIME:
    case TS_SIZE:
        return bounded("number string", row);
    case TS_TEXT:
        return typed("string");
    case TS_PLAIN:
        return typed(row->max > 0 ? "number string boolean array" : "number string boolean");
    case TS_CHOICE:
        return choice_schema(row);
    case TS_NAMES:
        return with(typed("string array"), "items", typed("string"));
    case TS_CURVE:
    case TS_SIZE_CURVE:
        return curve_schema(row);
    case TS_LIST:
        return with(typed("array"), "items", object_schema(row->rows));
    case TS_MAP:
        return with(typed("object"), "additionalProperties", object_schema(row->rows));
    default:
        return object_schema(row->rows);
    }
}

static cJSON *object_schema(const ts_setting *rows) {
    cJSON *schema = typed("object"), *properties = cJSON_AddObjectToObject(schema, "properties");
    cJSON *required = cJSON_AddArrayToObject(schema, "required");
    cJSON_AddFalseToObject(schema, "additionalProperties");
    for (const ts_setting *row = rows; row->name; row++) {
        cJSON *own = value_schema(row), *types = json_get(own, "type");
        if (row->type == TS_OPTIONAL) cJSON_AddItemToArray(types, cJSON_CreateString("boolean"));
        cJSON_AddItemToArray(row->required ? required : types,
                             cJSON_CreateString(row->required ? row->name : "null"));
        cJSON_AddStringToObject(own, "description", row->help);
        if (row->preset) json_set(own, "default", json_parse(row->preset, row->name, NULL));
        json_set(properties, row->name, own);
    }
    return schema;
}

cJSON *outline_schema(const ts_catalog *catalog) {
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    cJSON *schema = object_schema(outline_settings(catalog, owned));
    cJSON_AddStringToObject(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    cJSON_AddStringToObject(schema, "title", "tenantsim scenario");
    return schema;
}
