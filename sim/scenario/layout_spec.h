/* A container's starting partitions, typed in or read from the service's own list of them. */
#pragma once

#include "scenario/settings.h"

/* The last two are NAN in all of a layout's ranges or in none. */
typedef struct {
    uint64_t high; /* the position where it ends */
    double gb, ru_per_s;
} layout_range;

typedef struct {
    bool on;
    const char *file;
    ts_list typed;

    /* Set by layout_spec_finish. */
    layout_range *ranges; /* in hash order; NULL if it is off */
    size_t count;
    double gb, ru_per_s; /* the sums */
} layout_spec;

extern const ts_setting LAYOUT_SETTINGS[];

/* Works out the ranges. A file's are written into `resolved`, the layout's own object, so that a
 * result runs again without it. */
bool layout_spec_finish(settings_reader *reader, layout_spec *layout, const char *folder,
                        cJSON *resolved);

/* ---- In key_ranges.c */

/* Reads a boundary as the service writes it, in hex: "" is the start and "FF" the end. */
bool key_ranges_position(const char *hex, uint64_t *position);

/* The ends of the partition key ranges in a file, in order, as a list of {"end": HEX}. */
cJSON *key_ranges_read(const char *path, GError **error);
