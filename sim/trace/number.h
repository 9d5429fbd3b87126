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

/* Digits, with or without a decimal point that the trace is known to use. */
typedef struct {
    int64_t whole, digits; /* before the point; all of them */
    size_t decimals;
} plain_number;

static inline const char *number_take_digits(const char *at, const char *end, int64_t *digits) {
    for (unsigned digit; at < end && (digit = (unsigned)(*at - '0')) <= 9; at++) {
        *digits = *digits * 10 + digit;
    }
    return at;
}

static inline bool number_is_plain(const number_reader *reader, cell c, plain_number *out) {
    enum { PLAIN_MAX_BYTES = 18 };
    if (c.length - 1 >= PLAIN_MAX_BYTES) return false;
    *out = (plain_number){0};
    const char *end = c.text + c.length, *point = number_take_digits(c.text, end, &out->digits);
    out->whole = out->digits;
    if (point == end) return true;
    out->decimals = (size_t)(end - point - 1);
    bool may_be_thousands = reader->delimiter != ',' && out->decimals == 3 && point - c.text <= 3;
    return *point == '.' && point > c.text && reader->mark.shown[HABIT_USUAL] &&
           reader->mark.given != HABIT_OTHER && !may_be_thousands &&
           number_take_digits(point + 1, end, &out->digits) == end;
}

/* False unless it is a finite number. */
static inline bool number_read(number_reader *reader, cell c, double *value) {
    static const double TENS[] = {1,   1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7, 1e8,
                                  1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16};
    plain_number plain;
    if (!number_is_plain(reader, c, &plain) || plain.digits >> 53) {
        return number_read_any(reader, c, value);
    }
    /* Both sides are exact, so the division rounds as strtod would. */
    *value = plain.decimals ? (double)plain.digits / TENS[plain.decimals] : (double)plain.digits;
    return true;
}
