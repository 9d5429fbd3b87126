#include "base/key_hash.h"

#include <glib.h>
#include <murmurhash.h>

enum { UNDEFINED_MARK, NULL_MARK, FALSE_MARK, TRUE_MARK, NUMBER_MARK = 5, TEXT_MARK = 8 };
enum { TEXT_END = 0xFF };

static key_hash hash_bytes(const unsigned char *bytes, size_t length) {
    uint64_t halves[2];
    lmmh_x64_128(bytes, (unsigned)length, 0, halves);
    return (key_hash){.high = halves[1] & (POSITION_END - 1), .low = halves[0]};
}

key_hash key_hash_text(const char *text, size_t length) {
    unsigned char small[256];
    unsigned char *bytes = length + 2 <= sizeof small ? small : g_malloc(length + 2);
    bytes[0] = TEXT_MARK;
    memcpy(bytes + 1, text, length);
    bytes[length + 1] = TEXT_END;
    key_hash hash = hash_bytes(bytes, length + 2);
    if (bytes != small) g_free(bytes);
    return hash;
}

key_hash key_hash_value(const cJSON *value) {
    if (cJSON_IsString(value)) return key_hash_text(value->valuestring, strlen(value->valuestring));
    unsigned char bytes[1 + sizeof(double)] = {NUMBER_MARK};
    if (cJSON_IsNumber(value)) {
        uint64_t bits;
        memcpy(&bits, &value->valuedouble, sizeof bits);
        bits = GUINT64_TO_LE(bits);
        memcpy(bytes + 1, &bits, sizeof bits);
        return hash_bytes(bytes, sizeof bytes);
    }
    bytes[0] = cJSON_IsNull(value) ? NULL_MARK : UNDEFINED_MARK;
    if (cJSON_IsBool(value)) bytes[0] = cJSON_IsTrue(value) ? TRUE_MARK : FALSE_MARK;
    return hash_bytes(bytes, 1);
}

uint64_t key_prefix_width(size_t levels) {
    static const int BITS_LEFT[KEY_LEVELS_MAX + 1] = {62, 30, 12, 0};
    return UINT64_C(1) << BITS_LEFT[MIN(levels, KEY_LEVELS_MAX)];
}

uint64_t key_position_of(const cJSON *key) {
    if (!cJSON_IsArray(key)) return key_hash_value(key).high;
    uint64_t position = 0;
    size_t levels = 0;
    for (const cJSON *level = key->child; level; level = level->next) {
        uint64_t width = key_prefix_width(levels++);
        position += key_hash_value(level).high / (POSITION_END / width) - position % width;
    }
    return position;
}
