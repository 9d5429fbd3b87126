/* Bad input and failures of the machine travel as GError; a broken invariant aborts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* An error's code is the program's exit status. */
enum { EXIT_CHECK_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_OTHER_FAILURE = 3 };

/* Both set the error and yield false, so that a caller can `return fail_input(...)`. */
#define fail_input(error, ...) (error_set(error, EXIT_BAD_INPUT, __VA_ARGS__), false)
#define fail_other(error, ...) (error_set(error, EXIT_OTHER_FAILURE, __VA_ARGS__), false)

void error_set(GError **error, int status, const char *format, ...) G_GNUC_PRINTF(3, 4);
int error_exit_status(const GError *error);
