/* The files that a scenario's trace is made of. */
#pragma once

#include "scenario/scenario.h"

/* Their paths, with each folder replaced by the files in and under it that are not hidden, in order
 * of name. "-" is standard input. */
GPtrArray *trace_files(const scenario *s, GError **error);
