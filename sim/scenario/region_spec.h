/* The settings of regions. */
#pragma once

#include "scenario/settings.h"

enum { REGIONS_MAX = 200 };

/* Both are rounded up to a minute once the region is finished. */
typedef struct {
    double from_s, until_s;
} outage_spec;

typedef struct {
    const char *name;
    double share, utc_offset_h;
    ts_list failover; /* of names */
    ts_list down;     /* of outage_spec */
} region_spec;

extern const ts_setting REGION_SETTINGS[];

bool region_specs_finish(settings_reader *reader, ts_list regions);

/* Checks that each of `names`, the value of `setting`, is a region. */
bool regions_require(settings_reader *reader, ts_list regions, const char *setting, ts_list names);

/* The index of a region, or `regions.count`. */
size_t regions_find(ts_list regions, const char *name);

bool region_is_down(const region_spec *region, double time_s);
