#include "base/units.h"

#include <glib.h>
#include <math.h>

typedef struct {
    const char *suffix;
    double factor;
} unit;

static const unit TIME_UNITS[] = {{"ms", 1e-3},
                                  {"s", 1},
                                  {"sec", 1},
                                  {"second", 1},
                                  {"seconds", 1},
                                  {"m", MINUTE_S},
                                  {"min", MINUTE_S},
                                  {"minute", MINUTE_S},
                                  {"minutes", MINUTE_S},
                                  {"h", HOUR_S},
                                  {"hour", HOUR_S},
                                  {"hours", HOUR_S},
                                  {"d", DAY_S},
                                  {"day", DAY_S},
                                  {"days", DAY_S},
                                  {"w", 7.0 * DAY_S},
                                  {"week", 7.0 * DAY_S},
                                  {"weeks", 7.0 * DAY_S},
                                  {NULL, 0}};
static const unit SIZE_UNITS[] = {{"B", 1e-9}, {"KB", 1e-6}, {"MB", 1e-3}, {"GB", 1},
                                  {"TB", 1e3}, {"PB", 1e6},  {"EB", 1e9},  {NULL, 0}};

/* Adds up terms such as "1h" and "30m". A number with no unit must stand alone. */
static bool parse_terms(const char *text, const unit *units, double *total) {
    *total = 0;
    const char *at = text + strspn(text, " ");
    for (bool first = true; first || *at; first = false) {
        char *end;
        if ((!g_ascii_isdigit(*at) && *at != '.') || g_str_has_prefix(at, "0x")) return false;
        double value = g_ascii_strtod(at, &end);
        if (end == at) return false;
        at = end + strspn(end, " ");
        size_t length = 0;
        while (g_ascii_isalpha(at[length])) length++;
        /* A capital M could be months or millions, so it is not taken for minutes. */
        if (length == 1 && *at == 'M') return false;
        const unit *u = units;
        while (u->suffix &&
               (strlen(u->suffix) != length || g_ascii_strncasecmp(at, u->suffix, length) != 0)) {
            u++;
        }
        if (!u->suffix && (*at || !first)) return false;
        *total += value * (u->suffix ? u->factor : 1);
        at += length + strspn(at + length, " ");
    }
    return isfinite(*total);
}

bool units_parse_time(const char *text, double *seconds) {
    if (!parse_terms(text, TIME_UNITS, seconds)) return false;
    *seconds = round(*seconds * 1e6) / 1e6; /* 1.1h is 3960 s, not a hair more */
    return true;
}

bool units_parse_size(const char *text, double *gb) {
    return parse_terms(text, SIZE_UNITS, gb);
}

label units_time(double seconds) {
    static const unit PARTS[] = {{"d", DAY_S}, {"h", HOUR_S}, {"m", MINUTE_S}, {"s", 1}};
    label out = {"0s"};
    size_t length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS) && length < sizeof out.text; i++) {
        double amount = PARTS[i].factor > 1 ? floor(seconds / PARTS[i].factor) : seconds;
        if (amount <= 0) continue;
        length += (size_t)g_snprintf(out.text + length, sizeof out.text - length, "%.6g%s", amount,
                                     PARTS[i].suffix);
        seconds -= amount * PARTS[i].factor;
    }
    return out;
}

label units_count(double value) {
    label out = {""};
    if (!(fabs(value) < 1e21)) {
        g_snprintf(out.text, sizeof out.text, "%.3g", value);
        return out;
    }
    char digits[24];
    size_t count = (size_t)g_snprintf(digits, sizeof digits, "%.0f", fabs(value)), length = 0;
    if (value < -0.5) out.text[length++] = '-';
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) out.text[length++] = ',';
        out.text[length++] = digits[i];
    }
    return out;
}
