#include "cli/cli.h"

#include "report/text.h"
#include <stdio.h>

void cli_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A message may quote a name from a file, which must not steer the terminal. */
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *visible = text_visible(*line);
        fprintf(stderr, "%s%s\n", line == lines ? "tenantsim: " : "", visible);
    }
}
