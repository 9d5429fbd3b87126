/* For the commands that take a trace in place of a scenario. */
#pragma once

#include "cli/cli.h"

/* A default scenario around the files at `paths`, which must outlive it. */
bool cli_trace_open(cli_scenario *s, char *const *paths, const shared_options *options,
                    GError **error);
