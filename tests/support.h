/* What the suites share. Each suite defines add_tests; support.c holds main. */
#pragma once

#include "base/json.h"
#include "tenantsim.h"
#include <check.h>

void add_tests(TCase *tests);

/* JSON written with ' for ", formatted as by printf. */
cJSON *test_json(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Runs a scenario in this process, and frees it. test_run fails the test on an error;
 * test_refusal fails it on none, and returns the message. A NULL catalog is the built-in one. */
cJSON *test_run(cJSON *document, const ts_catalog *catalog);
char *test_refusal(cJSON *document);

/* The value at a dotted path, formatted as by printf; fails the test if there is none. */
double test_number(const cJSON *root, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *test_text(const cJSON *root, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Runs a shell command in an empty folder of the test's own, with `tenantsim` on the path and
 * $ROOT naming the checkout. Declare the outcome with g_auto. */
typedef struct {
    int status;
    char *out, *err;
} test_outcome;

test_outcome test_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
void test_outcome_clear(test_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(test_outcome, test_outcome_clear)

/* The path of a file in that folder; test_write also fills it. Valid until the test ends. */
const char *test_path(const char *name);
const char *test_write(const char *name, const char *text);

/* The path of a file under ../shared, or NULL after a notice that the test is skipped. */
const char *test_shared(const char *name);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "\"%s\" is not in: %.1500s", part, text)
