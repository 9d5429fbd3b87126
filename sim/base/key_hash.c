#include "base/key_hash.h"

#include <glib.h>
#include <murmurhash.h>

enum { TEXT_MARK = 0x08, TEXT_END = 0xFF };

key_hash key_hash_text(const char *text, size_t length) {
    unsigned char small[256];
    unsigned char *bytes = length + 2 <= sizeof small ? small : g_malloc(length + 2);
    bytes[0] = TEXT_MARK;
    memcpy(bytes + 1, text, length);
    bytes[length + 1] = TEXT_END;
    uint64_t halves[2];
    lmmh_x64_128(bytes, (unsigned)length + 2, 0, halves);
    if (bytes != small) g_free(bytes);
    return (key_hash){.high = halves[1] & (POSITION_END - 1), .low = halves[0]};
}
