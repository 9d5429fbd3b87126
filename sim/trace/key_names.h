/* The text of every key in a trace. Few are ever asked for, so they are spooled, not indexed. */
#pragma once

#include "base/error.h"
#include <stdint.h>

typedef struct key_names key_names;

key_names *key_names_new(void);
void key_names_free(key_names *names);

/* Keys are hashed and filed in batches, in loops short enough for the processor to overlap. */
enum { KEY_BATCH_MAX = 512 };
void key_names_queue(key_names *names, const char *text, size_t length);

/* The positions of the queued keys, in their order, valid until the next call. */
const uint64_t *key_names_file(key_names *names);

bool key_names_finish(key_names *names, GError **error);

/* Where the copy of that number, from 1, lies when a trace is scaled by adding keys. */
uint64_t key_copy_position(uint64_t position, uint64_t copy);

/* The key at `position`, or KEY~N for one of its `copies`, or NULL. Safe on any thread. */
const char *key_names_find(key_names *names, uint64_t position, uint64_t copies);
