/* The settings of expectations: bounds on the result, by path. */
#pragma once

#include "scenario/settings.h"

typedef struct {
    const char *path;
    double min, max; /* NAN where unset */
    double equals;
} expect_spec;

extern const ts_setting EXPECT_SETTINGS[];

bool expect_specs_check(settings_reader *reader, ts_list expect);

/* Drops, here and from `resolved`, the expectations about any of `models` that is not `kept`. */
void expect_specs_keep_models(ts_list *expect, cJSON *resolved, const cJSON *models,
                              const char *const *kept);
