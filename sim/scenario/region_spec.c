#include "scenario/region_spec.h"

#include "base/nearest.h"
#include "base/units.h"
#include <math.h>

static const ts_setting OUTAGE_SETTINGS[] = {
    {"from", TS_TIME, offsetof(outage_spec, from_s),
     .help = "when it is lost, rounded up to a minute", .max = TS_DURATION_MAX_S, .required = true},
    {"until", TS_TIME, offsetof(outage_spec, until_s),
     .help = "when it is back, rounded up to a minute; by default never", .max = TS_DURATION_MAX_S},
    {0}};

const ts_setting REGION_SETTINGS[] = {
    {"share", TS_NUMBER, offsetof(region_spec, share), "1",
     .help = "its part of the clients, relative to the other shares", .max = 1e12},
    {"utc_offset", TS_NUMBER, offsetof(region_spec, utc_offset_h), "0",
     .help = "how far its clocks, and so its daily peaks, are ahead of the simulation's",
     .unit = "h", .min = -24, .max = 24},
    {"failover", TS_NAMES, offsetof(region_spec, failover),
     .help = "the regions that its clients try while it is down, before the rest in order"},
    {"down", TS_LIST, offsetof(region_spec, down), .help = "the times in which it is lost",
     .max = 100, .rows = OUTAGE_SETTINGS, .item_size = sizeof(outage_spec)},
    {0}};

size_t regions_find(ts_list regions, const char *name) {
    const region_spec *all = regions.items;
    size_t index = 0;
    while (index < regions.count && !g_str_equal(all[index].name, name)) index++;
    return index;
}

bool regions_require(settings_reader *reader, ts_list regions, const char *setting, ts_list names) {
    const region_spec *all = regions.items;
    for (size_t i = 0; i < names.count; i++) {
        nearest best = {.word = ((const char *const *)names.items)[i]};
        if (regions_find(regions, best.word) < regions.count) continue;
        for (size_t j = 0; j < regions.count; j++) nearest_offer(&best, all[j].name);
        settings_enter(reader, setting);
        if (!best.name)
            return settings_fail(reader, "\"%s\" is not declared in regions", best.word);
        return settings_fail(reader, "no region is called \"%s\"; the nearest is \"%s\"", best.word,
                             best.name);
    }
    return true;
}

static bool finish_outages(settings_reader *reader, ts_list down) {
    outage_spec *outages = down.items;
    for (size_t i = 0; i < down.count; i++) {
        outage_spec *o = &outages[i];
        o->from_s = ceil(o->from_s / MINUTE_S) * MINUTE_S;
        o->until_s = isnan(o->until_s) ? INFINITY : ceil(o->until_s / MINUTE_S) * MINUTE_S;
        if (o->until_s > o->from_s) continue;
        g_string_append_printf(reader->path, ".down.%zu.until", i);
        return settings_fail(reader, "must be at least a minute after `from`");
    }
    return true;
}

bool region_specs_finish(settings_reader *reader, ts_list regions) {
    const region_spec *all = regions.items;
    for (size_t i = 0; i < regions.count; i++) {
        size_t outer = settings_enter(reader, "regions");
        settings_enter(reader, all[i].name);
        if (!regions_require(reader, regions, "failover", all[i].failover) ||
            !finish_outages(reader, all[i].down)) {
            return false;
        }
        g_string_truncate(reader->path, outer);
    }
    return true;
}

bool region_is_down(const region_spec *region, double time_s) {
    const outage_spec *outages = region->down.items;
    for (size_t i = 0; i < region->down.count; i++) {
        if (outages[i].from_s <= time_s && time_s < outages[i].until_s) return true;
    }
    return false;
}
