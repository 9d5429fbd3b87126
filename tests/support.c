#include "support.h"

#include "catalog.h"
#include "run/run.h"
#include <ftw.h>
#include <stdio.h>
#include <sys/wait.h>

enum { TIMEOUT_S = 600 };

/* Check forks for each test, so each has its own. */
static char *folder;

#define FORMAT_INTO(text, format)                                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *(text) = g_strdup_vprintf(format, arguments);                                 \
    va_end(arguments)

cJSON *test_json(const char *format, ...) {
    FORMAT_INTO(text, format);
    g_autoptr(GError) error = NULL;
    cJSON *json = json_parse(g_strdelimit(text, "'", '"'), "test", &error);
    ck_assert_msg(json, "%s", error->message);
    return json;
}

static cJSON *run(cJSON *document, const ts_catalog *catalog, GError **error) {
    run_request request = {document, "test.json", folder,
                           .catalog = catalog ? catalog : &BUILT_IN_CATALOG, .jobs = 1};
    cJSON *result = run_scenario(&request, error);
    cJSON_Delete(document);
    return result;
}

cJSON *test_run(cJSON *document, const ts_catalog *catalog) {
    g_autoptr(GError) error = NULL;
    cJSON *result = run(document, catalog, &error);
    ck_assert_msg(result, "%s", error->message);
    return result;
}

char *test_refusal(cJSON *document) {
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) result = run(document, NULL, &error);
    ck_assert_msg(!result, "the scenario was accepted");
    ck_assert_int_eq(error_exit_status(error), EXIT_BAD_INPUT);
    return g_strdup(error->message);
}

double test_number(const cJSON *root, const char *format, ...) {
    FORMAT_INTO(path, format);
    const cJSON *value = json_find(root, path);
    ck_assert_msg(cJSON_IsNumber(value), "no number at %s", path);
    return cJSON_GetNumberValue(value);
}

const char *test_text(const cJSON *root, const char *format, ...) {
    FORMAT_INTO(path, format);
    const char *text = cJSON_GetStringValue(json_find(root, path));
    ck_assert_msg(text, "no text at %s", path);
    return text;
}

test_outcome test_shell(const char *format, ...) {
    FORMAT_INTO(script, format);
    const char *argv[] = {"sh", "-c", script, NULL};
    test_outcome outcome = {0};
    ck_assert(g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                           &outcome.out, &outcome.err, &outcome.status, NULL));
    outcome.status = WIFEXITED(outcome.status) ? WEXITSTATUS(outcome.status) : -1;
    return outcome;
}

void test_outcome_clear(test_outcome *outcome) {
    g_free(outcome->out);
    g_free(outcome->err);
}

const char *test_path(const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *test_write(const char *name, const char *text) {
    ck_assert(g_file_set_contents_full(
        test_path(name), text, -1,
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, NULL));
    return test_path(name);
}

const char *test_shared(const char *name) {
    g_autofree char *path = g_build_filename(g_getenv("ROOT"), "..", "shared", name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) return g_intern_string(path);
    fprintf(stderr, "skipped: a test that needs ../shared/%s\n", name);
    return NULL;
}

static void make_folder(void) {
    folder = g_dir_make_tmp("tenantsim-test-XXXXXX", NULL);
    ck_assert_ptr_nonnull(folder);
}

static int remove_entry(const char *path, const struct stat *info G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_clear_pointer(&folder, g_free);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    g_autofree char *root = g_get_current_dir();
    const char *program = g_getenv("TENANTSIM");
    g_autofree char *file = g_canonicalize_filename(program ? program : "build/tenantsim", NULL);
    g_autofree char *programs = g_path_get_dirname(file);
    g_autofree char *path = g_strjoin(":", programs, g_getenv("PATH"), NULL);
    g_setenv("ROOT", root, true);
    g_setenv("PATH", path, true);

    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_S);
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    add_tests(tests);
    g_autofree char *name = g_path_get_basename(argv[0]);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed > 0;
}
