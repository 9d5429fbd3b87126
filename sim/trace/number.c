#include "trace/number.h"

#include <math.h>

enum { NUMBER_MAX_BYTES = 64, GROUP_DIGITS = 3 };

/* Copies the text with every kind of space, and the Swiss apostrophe, as one plain space. */
static bool copy_plain(cell c, char *to) {
    static const char *const SPACES[] = {"'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
    if (c.length == 0 || c.length >= NUMBER_MAX_BYTES) return false;
    for (size_t i = 0; i < c.length; i++) {
        *to = c.text[i];
        for (size_t k = 0; k < G_N_ELEMENTS(SPACES) && !g_ascii_isdigit(*to); k++) {
            size_t length = strlen(SPACES[k]);
            if (i + length > c.length || memcmp(c.text + i, SPACES[k], length) != 0) continue;
            *to = ' ';
            i += length - 1;
            break;
        }
        if (!*to || !strchr("0123456789.,+-eE ", *to)) return false;
        to++;
    }
    *to = '\0';
    return true;
}

static size_t count_digits(const char *text) {
    return strspn(text, "0123456789");
}

/* The end of digits in groups, such as 1,234,567, or of plain ones. */
static char *skip_groups(char *digits) {
    size_t leading = count_digits(digits);
    char *at = digits + leading, separator = *at;
    if (leading == 0 || leading > GROUP_DIGITS || *digits == '0' || !separator ||
        !strchr("., ", separator)) {
        return at;
    }
    while (*at == separator && count_digits(at + 1) == GROUP_DIGITS) at += 1 + GROUP_DIGITS;
    return at;
}

static int way_of(char mark) {
    return mark == '.' ? HABIT_USUAL : HABIT_OTHER;
}

/* Where the whole part ends, or NULL if the marks contradict each other or the setting. */
static char *find_mark(number_reader *reader, cell c, char *digits) {
    char *first = digits + count_digits(digits), *end = skip_groups(digits);
    bool marked = *end == '.' || *end == ',';
    if (marked && end != first && *end == *first) return NULL;
    if (marked) return habit_show(&reader->mark, way_of(*end)) ? end : NULL;
    if (end == first || *first == ' ') return end;
    int as_groups = way_of(*first == '.' ? ',' : '.');
    if (end > first + 1 + GROUP_DIGITS) return habit_show(&reader->mark, as_groups) ? end : NULL;
    /* 1.234 or 1,234. A comma-separated file means the point unless it is told otherwise. */
    if (*end || (*first == '.' && reader->delimiter == ',' && !reader->mark.given)) {
        return habit_show(&reader->mark, way_of(*first)) ? first : NULL;
    }
    bool point_will_do = *first == '.' && reader->delimiter != ';';
    return habit_guess(&reader->mark, reader->place, c, point_will_do) == as_groups ? end : first;
}

bool number_read_any(number_reader *reader, cell c, double *value) {
    char text[NUMBER_MAX_BYTES];
    if (!copy_plain(c, text)) return false;
    char *digits = text + (*text == '-' || *text == '+');
    /* A cell that is no number, such as a date with points, must leave no trace in the habit. */
    char *after = skip_groups(digits);
    if (*after == '.' || *after == ',') after += 1 + count_digits(after + 1);
    if (*after && *after != 'e' && *after != 'E') return false;
    char *mark = find_mark(reader, c, digits), *to = digits;
    if (!mark) return false;
    if (*mark == ',') *mark = '.';
    for (const char *from = digits; *from; from++) {
        if (from >= mark || g_ascii_isdigit(*from)) *to++ = *from;
    }
    *to = '\0';
    char *end;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}
