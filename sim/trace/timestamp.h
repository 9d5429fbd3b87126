/* Dates and times in their usual spellings. One with no zone is taken as UTC. */
#pragma once

#include "trace/habit.h"
#include <stdint.h>

enum { TIMESTAMP_MAX_BYTES = 96 };

typedef struct {
    habit order;    /* the usual one is the month first */
    bool us_clocks; /* AM or PM in capitals is reason enough to put the month first */
    const source *place;
    char zone[8];       /* a zone's name, which needs no offset as long as it never changes */
    size_t date_format; /* the one that worked last */

    /* Rows mostly share their minute with the one before, and differ only in the seconds. */
    char last[TIMESTAMP_MAX_BYTES];
    size_t head_length, tail_length;
    int64_t last_minute_s;
} timestamp_reader;

/* Gives whole seconds since 1970. */
bool timestamp_read(timestamp_reader *reader, cell c, int64_t *second);

/* For a cell that is in the same minute as the last one read, and spelled alike. */
bool timestamp_read_again(const timestamp_reader *reader, cell c, int64_t *second);
