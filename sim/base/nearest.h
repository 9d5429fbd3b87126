/* Suggestions for a mistyped name. */
#pragma once

#include <stddef.h>

/* Start with {.word = ...}, offer every valid name, then read `name`, which is NULL if none was
 * offered. */
typedef struct {
    const char *word, *name;
    size_t distance;
} nearest;

void nearest_offer(nearest *best, const char *name);
