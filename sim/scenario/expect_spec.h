/* The settings of expectations: bounds on the result, by path. */
#pragma once

#include "base/units.h"
#include "scenario/settings.h"

/* Whole minutes over which a figure is bounded. Each part is NAN where unset. */
typedef struct {
    double length_s, from_s, to_s;
} expect_window;

typedef struct {
    const char *name, *path;
    double min, max;    /* NAN where unset */
    const char *equals; /* as JSON */
    expect_window window;
} expect_spec;

extern const ts_setting EXPECT_SETTINGS[];

/* The figures that can be bounded over a window, NULL-terminated. */
extern const char *const EXPECT_WINDOW_FIGURES[];

/* Also gives its name as its path to each that has none. */
bool expect_specs_check(settings_reader *reader, ts_list expect);

/* Drops, here and from `resolved`, the expectations about any of `models` that is not `kept`. */
void expect_specs_keep_models(ts_list *expect, cJSON *resolved, const cJSON *models,
                              const char *const *kept);

/* Adds `more` expectations (or NULL) to a scenario's JSON. Where a name is taken, both hold. */
void expect_specs_add(cJSON *document, const cJSON *more);

/* Whether the start of a dotted path, which may be a pattern with `*`, stands for `name`. If so,
 * `*rest` becomes what is left of the path. */
bool expect_path_takes(const char *path, const char *name, const char **rest);

/* The window's name in a result, such as "5m from 1h to 2h". Empty if no part of it is set. */
label expect_window_name(expect_window window);
