/* The outcomes of `check` as JUnit XML: a suite for each run, a case for each expectation. */
#pragma once

#include "result/expect.h"

/* Declare it as g_auto(junit) = {0}. */
typedef struct {
    size_t tests, failures, errors;
    GString *suites;
} junit;

void junit_clear(junit *j);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(junit, junit_clear)

void junit_add_outcomes(junit *j, const char *suite, const GPtrArray *outcomes);

/* For a file that could not be judged. */
void junit_add_error(junit *j, const char *suite, const char *message);

char *junit_document(const junit *j);
