#include "report/format.h"

#include <glib.h>
#include <math.h>

static label printed(const char *format, ...) G_GNUC_PRINTF(1, 2);
static label printed(const char *format, ...) {
    label out;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

static label scaled(double value, const char *const *suffixes) {
    if (!isfinite(value)) return printed("-");
    double left = value + 0.0; /* no minus zero */
    for (size_t i = 0; suffixes[i]; i++, left /= 1000) {
        if (fabs(left) < 999.5) return printed("%.3g%s", left, suffixes[i]);
    }
    return printed("%.3g%s", value, suffixes[0]);
}

label format_compact(double value) {
    return scaled(value, (const char *const[]){"", "K", "M", "B", "T", NULL});
}

label format_size(double gb) {
    return scaled(gb, (const char *const[]){" GB", " TB", " PB", " EB", NULL});
}

label format_count(double value) {
    return fabs(value) >= 99.5 && fabs(value) < 1e9 ? units_count(value) : format_compact(value);
}

label format_percent(double share) {
    double percent = 100 * share, size = fabs(percent);
    if (!isfinite(percent)) return printed("-");
    if (size == 0) return printed("0%%");
    if (percent > 0 && percent < 1e-4) return printed("<0.0001%%");
    if (percent >= 99.95 && percent < 100) return printed(">99.9%%");
    if (size >= 99.95) return printed("%s%%", format_count(percent).text);
    return size < 1 ? printed("%.2g%%", percent) : printed("%.1f%%", percent);
}

label format_tick_percent(double share) {
    return printed("%g%%", 100 * share + 0.0);
}

label format_money(double usd) {
    if (!isfinite(usd)) return printed("-");
    if (usd > 0 && usd < 0.005) return printed("<$0.01");
    if (usd != 0 && fabs(usd) < 99.995) return printed("$%.2f", usd);
    return printed("$%s", (fabs(usd) < 1e6 ? units_count(usd) : format_compact(usd)).text);
}

label format_time(double seconds) {
    return isfinite(seconds) ? units_time(seconds < 10 ? seconds : round(seconds)) : printed("-");
}

label format_several(double count, const char *noun) {
    return printed("%s %s%s", format_count(count).text, noun, count == 1 ? "" : "s");
}
