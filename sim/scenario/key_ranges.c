/* The service's list of partition key ranges, as its REST API and its SDKs give it. */
#include "scenario/layout_spec.h"

#include "base/key_hash.h"
#include "base/vector.h"
#include <stdlib.h>

static uint64_t byte_at(const char *hex, size_t length, size_t index) {
    if (2 * index + 1 >= length) return 0;
    return g_ascii_strtoull((char[]){hex[2 * index], hex[2 * index + 1], 0}, NULL, 16);
}

/* Hash V1 writes a 32-bit hash as a double with its sign flipped: after the marker 05, eight bits,
 * and then seven in each byte whose last bit says that more follow. */
static uint64_t version_1_position(const char *hex, size_t length) {
    uint64_t bits = (byte_at(hex, length, 1) ^ 0x80) << 56;
    for (size_t i = 2; i < 10; i++) {
        bits |= byte_at(hex, length, i) >> 1 << (63 - 7 * i);
        if (!(byte_at(hex, length, i) & 1)) break;
    }
    double hash;
    memcpy(&hash, &bits, sizeof hash);
    return (uint64_t)(MIN(hash, 0x1p32) * 0x1p30);
}

bool key_ranges_position(const char *hex, uint64_t *position) {
    enum { VERSION_2_DIGITS = 32 };
    size_t length = strlen(hex);
    if (length % 2 || strspn(hex, "0123456789ABCDEFabcdef") != length) return false;
    *position = 0;
    if (length % VERSION_2_DIGITS && g_ascii_strncasecmp(hex, "05C1", 4) == 0) {
        *position = version_1_position(hex, length);
        return true;
    }
    for (size_t i = 0; i < 8; i++) *position = *position << 8 | byte_at(hex, length, i);
    *position = MIN(*position, POSITION_END);
    return true;
}

typedef struct {
    const char *start, *end;
    uint64_t low, high;
} key_range;

typedef VECTOR(key_range) key_ranges;

/* The SDKs differ in the case of names. */
static const char *member_text(const cJSON *range, const char *name) {
    return cJSON_GetStringValue(cJSON_GetObjectItem(range, name));
}

/* A list may still hold a range that has split, which its children then name as a parent. */
static GHashTable *parents_in(const cJSON *list) {
    GHashTable *parents = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *range = list->child; range; range = range->next) {
        const cJSON *parent;
        cJSON_ArrayForEach (parent, cJSON_GetObjectItem(range, "parents")) {
            if (parent->valuestring) g_hash_table_add(parents, parent->valuestring);
        }
    }
    return parents;
}

static bool list_live(const cJSON *list, const char *path, key_ranges *live, GError **error) {
    g_autoptr(GHashTable) parents = parents_in(list);
    size_t index = 0;
    for (const cJSON *range = list->child; range; range = range->next, index++) {
        const char *id = member_text(range, "id");
        key_range r = {member_text(range, "minInclusive"),
                       .end = member_text(range, "maxExclusive")};
        if (!r.start || !r.end || !key_ranges_position(r.start, &r.low) ||
            !key_ranges_position(r.end, &r.high)) {
            return fail_input(error, "%s: range %zu: needs minInclusive and maxExclusive, in hex",
                              path, index);
        }
        if (!id || !g_hash_table_contains(parents, id)) *vector_push(*live) = r;
    }
    return true;
}

static int by_position(const void *left, const void *right) {
    const key_range *a = left, *b = right;
    return a->low != b->low ? COMPARE(a->low, b->low) : COMPARE(a->high, b->high);
}

static cJSON *list_ends(const key_ranges *live, const char *path, GError **error) {
    g_autoptr(cJSON) ends = cJSON_CreateArray();
    key_range last = {.end = ""};
    for (size_t i = 0; i < live->count && live->at[i].low == last.high; i++) {
        last = live->at[i];
        /* Ranges inside one prefix of a hierarchical key differ only past a position's bits. */
        if (last.high == last.low) continue;
        cJSON *range = cJSON_CreateObject();
        cJSON_AddStringToObject(range, "end", last.end);
        cJSON_AddItemToArray(ends, range);
    }
    if (last.high == POSITION_END && last.end == live->at[live->count - 1].end) {
        return g_steal_pointer(&ends);
    }
    error_set(error, EXIT_BAD_INPUT,
              "%s: the ranges have a gap or an overlap at \"%s\"; is a page of the list missing?",
              path, last.end);
    return NULL;
}

cJSON *key_ranges_read(const char *path, GError **error) {
    g_autoptr(cJSON) file = json_read_file(path, error);
    if (!file) return NULL;
    const cJSON *list =
        cJSON_IsArray(file) ? file : cJSON_GetObjectItem(file, "PartitionKeyRanges");
    if (!cJSON_IsArray(list) || !list->child) {
        error_set(error, EXIT_BAD_INPUT, "%s: holds no list of PartitionKeyRanges", path);
        return NULL;
    }
    key_ranges live = {0};
    cJSON *ends = NULL;
    if (list_live(list, path, &live, error)) {
        vector_sort(live, by_position);
        ends = list_ends(&live, path, error);
    }
    vector_free(live);
    return ends;
}
