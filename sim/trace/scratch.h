/* Bytes that are appended and read back. They stay in memory while they are few, and otherwise go
 * to a temporary file with no name, which even a killed process does not leave behind. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include <stdint.h>

/* Starts as {0}. */
typedef struct {
    VECTOR(char) recent;
    uint64_t written;
    int file;
    GError *failure; /* of a write; once it is set, nothing may be read */
} scratch;

static inline uint64_t scratch_size(const scratch *s) {
    return s->written + s->recent.count;
}

void scratch_append(scratch *s, const void *bytes, size_t length);
bool scratch_check(const scratch *s, GError **error);

/* Any number of threads may read at once. */
void scratch_read(const scratch *s, uint64_t offset, void *bytes, size_t length);
void scratch_clear(scratch *s);
