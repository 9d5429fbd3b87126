#include "trace/timestamp.h"

#include "base/units.h"
#include <time.h>

enum { YEAR_MIN = 1000, MONTHS = 12 };

/* For strptime, in which a space matches any number of spaces. Those that start %m may as well
 * start with the day. */
static const char *const DATE_FORMATS[] = {
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",  "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y",
    "%d/%b/%Y", "%b %d %Y", "%b %d, %Y", "%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%Y%m%d"};

static const char *read_format(const char *text, const char *format, struct tm *parts) {
    const char *end = strptime(text, format, parts);
    bool packed = format[2] == '%';
    if (!end || (packed ? strspn(text, "0123456789") < 8 : g_ascii_isdigit(*end))) return NULL;
    return parts->tm_year + 1900 >= YEAR_MIN ? end : NULL;
}

static const char *read_either_order(timestamp_reader *reader, cell c, const char *text,
                                     const char *format, struct tm *parts) {
    char swapped[16];
    g_strlcpy(swapped, format, sizeof swapped);
    swapped[1] = 'd';
    swapped[4] = 'm';
    struct tm other = *parts;
    const char *end = read_format(text, format, parts);
    const char *other_end = read_format(text, swapped, &other);
    if (!end && !other_end) return NULL;
    int way = end ? HABIT_USUAL : HABIT_OTHER;
    if (end && other_end) {
        if (parts->tm_mon == other.tm_mon) return end;
        bool american = reader->us_clocks && (strstr(end, "AM") || strstr(end, "PM"));
        way = habit_guess(&reader->order, reader->place, c, american);
    } else if (!habit_show(&reader->order, way)) {
        return NULL;
    }
    if (way == HABIT_OTHER) *parts = other;
    return end ? end : other_end;
}

static const char *read_date(timestamp_reader *reader, cell c, const char *text, struct tm *parts) {
    const char *after_weekday = g_ascii_isalpha(*text) ? strptime(text, "%a", parts) : NULL;
    if (after_weekday) text = after_weekday + strspn(after_weekday, ", ");
    for (size_t tried = 0; tried < G_N_ELEMENTS(DATE_FORMATS); tried++) {
        size_t index = (reader->date_format + tried) % G_N_ELEMENTS(DATE_FORMATS);
        const char *format = DATE_FORMATS[index];
        const char *end = format[1] == 'm' ? read_either_order(reader, c, text, format, parts)
                                           : read_format(text, format, parts);
        if (!end) continue;
        reader->date_format = index;
        return end;
    }
    return NULL;
}

static bool take_pair(const char **at, int most, int *value) {
    const char *text = *at;
    if (!g_ascii_isdigit(text[0]) || !g_ascii_isdigit(text[1])) return false;
    *value = (text[0] - '0') * 10 + text[1] - '0';
    *at += 2;
    return *value <= most;
}

static const char *skip_fraction(const char *at, const char *end) {
    if (end - at < 2 || (*at != '.' && *at != ',') || !g_ascii_isdigit(at[1])) return at;
    for (at++; at < end && g_ascii_isdigit(*at);) at++;
    return at;
}

/* Reads up to the minutes. */
static const char *read_clock(const char *at, struct tm *parts) {
    if (g_ascii_isdigit(*at) && at[1] == ':') {
        parts->tm_hour = *at++ - '0';
    } else if (!take_pair(&at, 24, &parts->tm_hour)) {
        return NULL;
    }
    at += *at == ':';
    return take_pair(&at, 59, &parts->tm_min) ? at : NULL;
}

static const char *read_half_day(const char *at, struct tm *parts) {
    static const char *const HALVES[] = {"am", "pm", "a.m.", "p.m."};
    at += strspn(at, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(HALVES); i++) {
        if (g_ascii_strncasecmp(at, HALVES[i], strlen(HALVES[i])) != 0) continue;
        if (parts->tm_hour > 12) return NULL;
        parts->tm_hour = parts->tm_hour % 12 + (i % 2 ? 12 : 0);
        return at + strlen(HALVES[i]);
    }
    return at;
}

static bool read_zone(timestamp_reader *reader, const char *at, long *offset_s) {
    static const char *const UNIVERSAL[] = {"", "Z", "UTC", "GMT"};
    cell name = {at + strspn(at, " "), 0};
    while (g_ascii_isalpha(name.text[name.length])) name.length++;
    at = name.text + name.length;
    struct tm zone = {0};
    if (!cell_is_one_of(name, UNIVERSAL, G_N_ELEMENTS(UNIVERSAL))) {
        if (name.length >= sizeof reader->zone) return false;
        if (!*reader->zone) memcpy(reader->zone, name.text, name.length);
        if (!cell_is(name, reader->zone)) return false;
    } else if (*at == '+' || *at == '-') {
        at = strptime(at, "%z", &zone);
        if (!at) return false;
        at += strspn(at, " " G_CSET_A_2_Z); /* +0100 CET */
    }
    *offset_s = zone.tm_gmtoff;
    return !at[strspn(at, " ]")];
}

/* Copies the text with the narrow and no-break spaces that browsers use as plain ones. */
static void copy_plain(cell c, char *to) {
    memcpy(to, c.text, c.length);
    to[c.length] = '\0';
    for (char *at; (at = strstr(to, "\xE2\x80\xAF"));) memset(at, ' ', 3);
    for (char *at; (at = strstr(to, "\xC2\xA0"));) memset(at, ' ', 2);
}

bool timestamp_read(timestamp_reader *reader, cell c, int64_t *second) {
    char text[TIMESTAMP_MAX_BYTES];
    if (!c.length || c.length >= sizeof text || memchr(c.text, '\0', c.length)) return false;
    copy_plain(c, text);
    struct tm parts = {0};
    const char *at = read_date(reader, c, text + (*text == '['), &parts), *head = NULL,
               *tail = NULL;
    if (!at || !g_date_valid_dmy((GDateDay)parts.tm_mday, (GDateMonth)(parts.tm_mon + 1),
                                 (GDateYear)(parts.tm_year + 1900))) {
        return false;
    }
    at += strspn(at, "Tt ,:_@");
    if (*at) at = read_clock(at, &parts);
    int seconds = 0;
    if (at && (*at == ':' || g_ascii_isdigit(*at))) {
        head = at += *at == ':';
        tail = at = take_pair(&at, 60, &seconds) ? skip_fraction(at, text + c.length) : NULL;
    }
    long offset_s;
    if (at) at = read_half_day(at, &parts);
    if (!at || !read_zone(reader, at, &offset_s)) return false;
    reader->last_minute_s = timegm(&parts) - offset_s;
    reader->head_length = tail ? (size_t)(head - text) : 0;
    reader->tail_length = tail ? c.length - (size_t)(tail - text) : 0;
    memcpy(reader->last, c.text, reader->head_length);
    memcpy(reader->last + reader->head_length, c.text + c.length - reader->tail_length,
           reader->tail_length);
    *second = reader->last_minute_s + seconds;
    return true;
}

bool timestamp_read_again(const timestamp_reader *reader, cell c, int64_t *second) {
    size_t head = reader->head_length, tail = reader->tail_length;
    if (!head || c.length < head + 2 + tail || memcmp(c.text, reader->last, head) != 0)
        return false;
    const char *at = c.text + head, *end = c.text + c.length - tail;
    int seconds;
    if (!take_pair(&at, 60, &seconds) || skip_fraction(at, end) != end) return false;
    *second = reader->last_minute_s + seconds;
    return memcmp(end, reader->last + head, tail) == 0;
}
