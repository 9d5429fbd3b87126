#include "scenario/expect_spec.h"

#include <float.h>
#include <math.h>

const ts_setting EXPECT_SETTINGS[] = {
    {"min", TS_NUMBER, offsetof(expect_spec, min), .help = "the least value allowed",
     .min = -DBL_MAX, .max = DBL_MAX},
    {"max", TS_NUMBER, offsetof(expect_spec, max), .help = "the greatest value allowed",
     .min = -DBL_MAX, .max = DBL_MAX},
    {"equals", TS_NUMBER, offsetof(expect_spec, equals), .help = "the only value allowed",
     .min = -DBL_MAX, .max = DBL_MAX},
    {0}};

bool expect_specs_check(settings_reader *reader, ts_list expect) {
    const expect_spec *all = expect.items;
    for (size_t i = 0; i < expect.count; i++) {
        bool empty = isnan(all[i].min) && isnan(all[i].max) && isnan(all[i].equals);
        if (!empty && !(all[i].min > all[i].max)) continue;
        settings_enter(reader, "expect");
        settings_enter(reader, all[i].path);
        return settings_fail(reader, empty ? "needs min, max or equals" : "min is above max");
    }
    return true;
}

void expect_specs_keep_models(ts_list *expect, cJSON *resolved, const cJSON *models,
                              const char *const *kept) {
    expect_spec *all = expect->items;
    size_t count = 0;
    for (size_t i = 0; i < expect->count; i++) {
        const char *rest = all[i].path;
        const cJSON *model = g_str_has_prefix(rest, "models.")
                                 ? json_step(models, rest + strlen("models."), &rest)
                                 : NULL;
        if (model && !g_strv_contains(kept, model->string)) {
            cJSON_DeleteItemFromObjectCaseSensitive(resolved, all[i].path);
        } else {
            all[count++] = all[i];
        }
    }
    expect->count = count;
}
