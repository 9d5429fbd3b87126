/* Numbers as exports and spreadsheets write them: 1234.5, 1.2e3, 1,234.5, 1.234,5 or 1 234,5. */
#pragma once

#include "trace/habit.h"
#include <stdint.h>

typedef struct {
    habit mark;     /* the usual one is the point */
    char delimiter; /* of the file in hand, which says how far to trust a point; ',' for JSON */
    const source *place;
} number_reader;

bool number_read_any(number_reader *reader, cell c, double *value);

/* False unless it is a finite number. */
static inline bool number_read(number_reader *reader, cell c, double *value) {
    /* Up to 15 digits are exact, so one division rounds as strtod would. */
    static const double TENS[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (c.length == 0 || c.length > 15) return number_read_any(reader, c, value);
    int64_t digits = 0;
    size_t point = 0;
    for (size_t i = 0; i < c.length; i++) {
        unsigned digit = (unsigned)(c.text[i] - '0');
        if (digit <= 9) {
            digits = digits * 10 + digit;
        } else if (c.text[i] == '.' && !point && i > 0 && reader->mark.shown[HABIT_USUAL] &&
                   reader->mark.given != HABIT_OTHER) {
            point = i + 1;
        } else {
            return number_read_any(reader, c, value);
        }
    }
    bool may_be_thousands = point && point <= 4 && c.length - point == 3;
    if (reader->delimiter != ',' && may_be_thousands) return number_read_any(reader, c, value);
    *value = point ? (double)digits / TENS[c.length - point] : (double)digits;
    return true;
}
