/* A way of writing that a trace follows throughout, but that one cell may not show: the decimal
 * mark, or whether the month or the day comes first. Cells that show it settle those that do not,
 * wherever in the trace they stand. */
#pragma once

#include "trace/cell.h"
#include "trace/source.h"

/* The values of the setting: `auto`, then the two ways. */
enum { HABIT_UNKNOWN, HABIT_USUAL, HABIT_OTHER, HABIT_WAYS };

typedef struct {
    int given;
    bool shown[HABIT_WAYS], guessed[HABIT_WAYS];
    bool must_be_shown;
    char *first_doubt; /* its place and text */
} habit;

/* Notes a cell that can be read only that way. False if that is against the given one. */
static inline bool habit_show(habit *h, int way) {
    h->shown[way] = true;
    return !h->given || h->given == way;
}

/* The way to read a cell that could be read in both. With `usual_will_do`, it is no error if no
 * other cell settles it. */
int habit_guess(habit *h, const source *place, cell c, bool usual_will_do);

/* Once all is read: the way that the doubtful cells go, or HABIT_UNKNOWN if they are ambiguous. */
int habit_verdict(const habit *h);
bool habit_guessed_right(const habit *h);
