/* Reads JSON into structs by their tables of settings, and writes down what it resolved. */
#pragma once

#include "base/json.h"
#include "tenantsim.h"

typedef struct {
    const char *origin; /* the file that errors name */
    GString *path;      /* of the value being read */
    GPtrArray *owned;   /* memory that the structs point into; frees with g_free */
    GError **error;
} settings_reader;

/* Several tables can share one JSON object. */
typedef struct {
    const ts_setting *rows;
    void *target;
} settings_part;

/* Fills every target from `object` (NULL is empty) and the presets, and adds each value, in plain
 * seconds and GB, to `resolved`. A cJSON_Raw value is text from the command line, which is read as
 * its setting's type; null stands for the default. */
bool settings_read(settings_reader *reader, const cJSON *object, const settings_part *parts,
                   size_t part_count, cJSON *resolved);

/* Reads one value by its row into `field`. Returns it as resolved, or NULL on an error. */
cJSON *settings_read_value(settings_reader *reader, const ts_setting *row, const cJSON *value,
                           void *field);

/* Sets the error to "FILE: PATH: cause". */
#define settings_fail(reader, ...) (settings_set_error(reader, __VA_ARGS__), false)
void settings_set_error(settings_reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a name to the path. Truncate the path to the returned length to leave it again. */
size_t settings_enter(settings_reader *reader, const char *name);

/* Zeroed memory that lives as long as the scenario. */
void *settings_allocate(settings_reader *reader, size_t count, size_t size);
const char *settings_keep_text(settings_reader *reader, const char *text);
