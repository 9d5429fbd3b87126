#include "scenario/layout_spec.h"

#include "base/key_hash.h"
#include <math.h>

enum { RANGES_MAX = 1000000 };

typedef struct {
    double width;
    const char *end;
    double gb, ru_per_s;
} range_spec;

static const ts_setting RANGE_SETTINGS[] = {
    {"width", TS_NUMBER, offsetof(range_spec, width),
     .help = "its part of the hash range, relative to the others; by default 1", .min = 1e-3,
     .max = 1e6},
    {"end", TS_TEXT, offsetof(range_spec, end),
     .help = "in place of widths, its `maxExclusive` in hex; the last is `FF`"},
    {"storage", TS_SIZE, offsetof(range_spec, gb),
     .help = "its data, or its share of what the tenants store", .max = 1e6},
    {"throughput", TS_NUMBER, offsetof(range_spec, ru_per_s),
     .help = "its budget, or its share of the container's `throughput`", .unit = "RU/s", .min = 1,
     .max = TS_PARTITION_MAX_RU_PER_S},
    {0}};

const ts_setting LAYOUT_SETTINGS[] = {
    {"file", TS_TEXT, offsetof(layout_spec, file),
     .help = "the service's list of partition key ranges, as JSON, relative to the scenario"},
    {"ranges", TS_LIST, offsetof(layout_spec, typed), .help = "or the partitions, in hash order",
     .max = RANGES_MAX, .rows = RANGE_SETTINGS, .item_size = sizeof(range_spec)},
    {0}};

static bool read_file(settings_reader *reader, layout_spec *layout, const char *folder,
                      cJSON *resolved) {
    g_autofree char *path =
        g_build_filename(g_path_is_absolute(layout->file) ? "" : folder, layout->file, NULL);
    g_autoptr(cJSON) typed = cJSON_CreateObject();
    if (!cJSON_AddItemToObject(typed, "ranges", key_ranges_read(path, reader->error))) return false;
    cJSON_DeleteItemFromObjectCaseSensitive(resolved, "file");
    return settings_read(reader, typed, &(settings_part){LAYOUT_SETTINGS, layout}, 1, resolved);
}

/* What is wrong with a range, beside the first, or NULL. */
static const char *mismatch(const range_spec *r, const range_spec *first) {
    if (!r->end != !first->end) return "end";
    if (isnan(r->gb) != isnan(first->gb)) return "storage";
    return isnan(r->ru_per_s) != isnan(first->ru_per_s) ? "throughput" : NULL;
}

static double width_of(const range_spec *r) {
    return isnan(r->width) ? 1 : r->width;
}

static bool place_ranges(settings_reader *reader, layout_spec *layout) {
    const range_spec *typed = layout->typed.items;
    double whole = 0, so_far = 0;
    for (size_t i = 0; i < layout->count; i++) whole += width_of(&typed[i]);
    for (size_t i = 0; i < layout->count; i++) {
        const range_spec *r = &typed[i];
        if (mismatch(r, typed)) {
            return settings_fail(reader, "range %zu: give `%s` in every range or in none", i,
                                 mismatch(r, typed));
        }
        so_far += width_of(r);
        uint64_t high = (uint64_t)(so_far / whole * (double)POSITION_END);
        if (r->end && (!isnan(r->width) || !key_ranges_position(r->end, &high))) {
            return settings_fail(reader, "range %zu: `end` must be hex, with no `width`", i);
        }
        if (high <= (i ? layout->ranges[i - 1].high : 0)) {
            return settings_fail(reader, "range %zu: it must end after the one before", i);
        }
        layout->ranges[i] = (layout_range){high, r->gb, r->ru_per_s};
        layout->gb += r->gb;
        layout->ru_per_s += r->ru_per_s;
    }
    return layout->ranges[layout->count - 1].high == POSITION_END ||
           settings_fail(reader, "the last range must end at \"FF\"");
}

bool layout_spec_finish(settings_reader *reader, layout_spec *layout, const char *folder,
                        cJSON *resolved) {
    if (!layout->on) return true;
    size_t outer = settings_enter(reader, "layout");
    if ((layout->file != NULL) == (layout->typed.count > 0)) {
        return settings_fail(reader, "needs either `file` or `ranges`");
    }
    if (layout->file && !read_file(reader, layout, folder, resolved)) return false;
    layout->count = layout->typed.count;
    layout->ranges = settings_allocate(reader, layout->count, sizeof *layout->ranges);
    if (!place_ranges(reader, layout)) return false;
    g_string_truncate(reader->path, outer);
    return true;
}
