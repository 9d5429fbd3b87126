/* Times and sizes as people write them. */
#pragma once

#include <stdbool.h>

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400 };

/* "90", "90s", "5m", "1.5h", "1h30m", "90d" or "2w". */
bool units_parse_time(const char *text, double *seconds);

/* "80", "80GB", "2TB" or "500PB", in powers of 1,000. */
bool units_parse_size(const char *text, double *gb);

/* Short text by value, so that it can stand in an argument list: units_count(x).text. */
typedef struct {
    char text[48];
} label;

label units_time(double seconds); /* "45s", "2h30m", "3d4h5m"; units_parse_time reads it */
label units_count(double value);  /* rounded and grouped: "17,000" */
