#include "report/junit.h"

#include "report/text.h"

void junit_clear(junit *j) {
    if (j->suites) g_string_free(j->suites, true);
}

static void put_attribute(GString *out, const char *name, const char *value) {
    g_string_append_printf(out, " %s=\"", name);
    text_append_markup(out, value);
    g_string_append_c(out, '"');
}

static void put_counts(GString *out, const junit *j) {
    g_string_append_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n", j->tests,
                           j->failures, j->errors);
}

/* `outcomes` are all of one expectation. */
static void add_case(junit *cases, const char *suite, const GPtrArray *outcomes) {
    GString *out = cases->suites;
    const expect_outcome *worst = expect_worst(outcomes);
    cases->tests++;
    g_string_append(out, "    <testcase");
    put_attribute(out, "classname", suite);
    put_attribute(out, "name", ((const expect_outcome *)outcomes->pdata[0])->name);
    if (!worst) {
        g_string_append(out, "/>\n");
        return;
    }
    const char *tag = worst->state == EXPECT_FAILED ? "failure" : "error";
    ++*(worst->state == EXPECT_FAILED ? &cases->failures : &cases->errors);
    g_string_append_printf(out, ">\n      <%s", tag);
    put_attribute(out, "message", worst->text);
    g_string_append_c(out, '>');
    for (size_t i = 0; i < outcomes->len; i++) {
        const expect_outcome *outcome = outcomes->pdata[i];
        if (outcome->state == EXPECT_MET) continue;
        text_append_markup(out, outcome->text);
        g_string_append_c(out, '\n');
    }
    g_string_append_printf(out, "</%s>\n    </testcase>\n", tag);
}

void junit_add_outcomes(junit *j, const char *suite, const GPtrArray *outcomes) {
    g_auto(junit) cases = {.suites = g_string_new(NULL)};
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    for (size_t i = 0; i < outcomes->len; i++) {
        expect_outcome *outcome = outcomes->pdata[i];
        const expect_outcome *next = i + 1 < outcomes->len ? outcomes->pdata[i + 1] : NULL;
        g_ptr_array_add(alike, outcome);
        if (next && next->name == outcome->name) continue;
        add_case(&cases, suite, alike);
        g_ptr_array_set_size(alike, 0);
    }
    if (!j->suites) j->suites = g_string_new(NULL);
    g_string_append(j->suites, "  <testsuite");
    put_attribute(j->suites, "name", suite);
    put_counts(j->suites, &cases);
    g_string_append_printf(j->suites, "%s  </testsuite>\n", cases.suites->str);
    j->tests += cases.tests;
    j->failures += cases.failures;
    j->errors += cases.errors;
}

void junit_add_error(junit *j, const char *suite, const char *message) {
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new();
    expect_outcome outcome = {EXPECT_UNKNOWN, "the scenario runs", .text = (char *)message};
    g_ptr_array_add(outcomes, &outcome);
    junit_add_outcomes(j, suite, outcomes);
}

char *junit_document(const junit *j) {
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                "<testsuites name=\"tenantsim check\"");
    put_counts(out, j);
    g_string_append_printf(out, "%s</testsuites>\n", j->suites ? j->suites->str : "");
    return g_string_free(out, false);
}
