/* What the libFuzzer targets share. Each is a file NAME.c here, and runs as `make fuzz-NAME`. */
#pragma once

#include "base/json.h"
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* The path of a file in memory that holds these bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t length);
