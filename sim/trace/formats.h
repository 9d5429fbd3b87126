/* A format's reader cuts the text of the file in hand into rows, and gives each to intake_row. */
#pragma once

#include "trace/intake.h"

/* Text with a header, delimited by commas, tabs, semicolons or bars. */
bool format_table_read(intake *in, GError **error);

/* JSON objects: one a line, in an array, or in the `records` of other objects. */
bool format_json_matches(const source *text);
bool format_json_read(intake *in, GError **error);
