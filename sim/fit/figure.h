/* Fitted figures are estimates, and are written as briefly as such. */
#pragma once

#include <glib.h>

static inline double to_four_digits(double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.4g", value), NULL);
}
