/* Independent tasks on a pool of threads. */
#pragma once

#include <stddef.h>

/* Calls task(context, i) for each i below `count`, at most `jobs` at a time (0: one a core), and
 * returns when all have. */
void parallel_for(size_t count, unsigned jobs, void (*task)(void *context, size_t index),
                  void *context);
