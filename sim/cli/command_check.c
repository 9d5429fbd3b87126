#include "cli/cli.h"

#include "base/output.h"
#include "cli/files.h"
#include "report/format.h"
#include "report/junit.h"
#include "report/result_file.h"
#include "report/text.h"
#include "study/seeds.h"
#include <stdio.h>

extern const command COMMAND_check;

typedef struct {
    const shared_options *shared;
    const char *junit_path, *folder;
    unsigned seeds;
    FILE *out;
    junit *junit;
    size_t files, passed;
    int status;
    bool junit_is_input;
} checker;

/* The scenarios to check, and where each one's result goes within -o. */
typedef struct {
    GPtrArray *paths, *names;
} file_list;

static void say(FILE *out, const char *lead, const char *text) {
    g_autofree char *visible = text_visible(text);
    fprintf(out, "%-6s%s\n", lead, visible);
}

static int judge(checker *c, const char *suite, const cJSON *result) {
    g_autoptr(GPtrArray) outcomes = expect_judge(result);
    const expect_outcome *worst = expect_worst(outcomes);
    junit_add_outcomes(c->junit, suite, outcomes);
    if (!worst) return 0;
    say(c->out, worst->state == EXPECT_FAILED ? "FAIL" : "ERROR", suite);
    for (size_t i = 0; i < outcomes->len; i++) {
        const expect_outcome *outcome = outcomes->pdata[i];
        if (outcome->state != EXPECT_MET) say(c->out, "", outcome->text);
    }
    return worst->state == EXPECT_FAILED ? EXIT_CHECK_FAILED : EXIT_BAD_INPUT;
}

static bool save(cJSON *result, const char *path, GError **error) {
    result_drop_series(result);
    return output_write_json(path, result, error);
}

/* Returns the exit status, unless it sets the error. */
static int check_file(checker *c, const char *path, const char *saved, GError **error) {
    g_auto(cli_scenario) s = {0};
    if (!cli_scenario_open(&s, path, c->shared, error)) return EXIT_BAD_INPUT;
    c->junit_is_input |= !cli_scenario_check_output(&s, c->junit_path, error);
    g_autoptr(scenario) read = *error ? NULL : run_read_scenario(&s.request, error);
    if (!read || !cli_scenario_check_output(&s, saved, error)) return EXIT_BAD_INPUT;
    if (read->expect.count == 0) {
        return fail_input(error, "%s: expect: is empty%s, so there is nothing to check", path,
                          c->shared->models ? " for the models chosen" : "");
    }
    /* The first seed is judged from the run that is saved. */
    int status = 0;
    for (unsigned i = 0; i < c->seeds; i++) {
        if (i > 0) json_set(s.document, "seed", cJSON_CreateNumber(read->seed + i));
        g_autoptr(cJSON) result = saved && i == 0 && c->seeds > 1
                                      ? seeds_run(&s.request, c->seeds, error)
                                      : run_scenario(&s.request, error);
        if (!result) return EXIT_OTHER_FAILURE;
        g_autofree char *suite =
            c->seeds > 1 ? g_strdup_printf("%s, seed %.0f", path, read->seed + i) : g_strdup(path);
        int own = judge(c, suite, result);
        status = MAX(status, own);
        if (saved && i == 0 && !save(result, saved, error)) return EXIT_OTHER_FAILURE;
    }
    g_autofree char *line = g_strdup_printf(
        "%s (%s)", path, format_several((double)read->expect.count, "expectation").text);
    if (status == 0) say(c->out, "ok", line);
    return status;
}

static void check_and_count(checker *c, const char *path, const char *saved) {
    g_autoptr(GError) problem = NULL;
    int status = check_file(c, path, saved, &problem);
    if (problem) {
        status = error_exit_status(problem);
        junit_add_error(c->junit, path, problem->message);
        say(c->out, "ERROR", path);
    }
    fflush(c->out);
    if (problem) cli_complain("%s", problem->message);
    c->files++;
    c->passed += status == 0;
    c->status = MAX(c->status, status);
}

static bool list_files(const checker *c, char **places, file_list list, GError **error) {
    const char *models = c->shared->models_file;
    for (char **place = places; *place; place++) {
        if (!g_file_test(*place, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(list.paths, g_strdup(*place));
            g_ptr_array_add(list.names, g_path_get_basename(*place));
            continue;
        }
        g_autoptr(GPtrArray) names = files_list_json(*place, error);
        if (!names) return false;
        if (c->folder && files_lies_in(c->folder, *place)) {
            return fail_input(error, "%s: lies in %s, which is an input; name another output",
                              c->folder, *place);
        }
        for (size_t i = 0; i < names->len; i++) {
            g_autofree char *path = g_build_filename(*place, names->pdata[i], NULL);
            if (models && files_lies_in(path, models)) continue;
            g_ptr_array_add(list.paths, g_steal_pointer(&path));
            g_ptr_array_add(list.names, g_strdup(names->pdata[i]));
        }
    }
    return list.paths->len > 0 || fail_input(error, "%s: holds no scenario", places[0]);
}

/* Turns the names into paths within -o, and makes their folders. */
static bool prepare_outputs(const checker *c, char **places, file_list list, GError **error) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; c->folder && i < list.names->len; i++) {
        g_autofree char *name = list.names->pdata[i];
        char *path = list.names->pdata[i] = g_build_filename(c->folder, name, NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        if (!g_hash_table_add(taken, path)) {
            return fail_input(error, "%s: would hold the results of two scenarios", path);
        }
        if (!files_make_folder(folder, error) ||
            !files_outputs_differ((const char *[]){path, c->junit_path}, 2, error)) {
            return false;
        }
        for (char **place = places; *place; place++) {
            if (!output_check(path, *place, error)) return false;
        }
    }
    for (size_t i = 0; i < list.paths->len; i++) {
        if (!output_check(c->junit_path, list.paths->pdata[i], error)) return false;
    }
    return output_check(c->junit_path, c->shared->models_file, error);
}

static int check(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_autofree char *junit_path = NULL, *folder = NULL, *seeds = NULL;
    const GOptionEntry own[] = {{"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit_path,
                                 "Write the outcomes as JUnit XML", "FILE"},
                                {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
                                 "Keep the results, without series, for diff", "DIR"},
                                {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &seeds,
                                 "Demand that they hold on each of N seeds", "N"},
                                {0}};
    g_auto(shared_options) shared = {0};
    g_auto(GStrv) places = cli_parse(&COMMAND_check, own, &shared, argv, 1, SIZE_MAX, error);
    g_auto(junit) outcomes = {0};
    checker c = {&shared,
                 junit_path,
                 folder,
                 1,
                 files_is_standard_output(junit_path) ? stderr : stdout,
                 .junit = &outcomes};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    file_list list = {paths, names};
    if (files_is_standard_output(folder)) return fail_input(error, "check: -o must name a folder");
    if (!places || !cli_whole_number("--seeds", seeds, 1, SEEDS_MAX, &c.seeds, error) ||
        !list_files(&c, places, list, error) || !prepare_outputs(&c, places, list, error)) {
        return EXIT_BAD_INPUT;
    }
    for (size_t i = 0; i < paths->len; i++) {
        check_and_count(&c, paths->pdata[i], folder ? names->pdata[i] : NULL);
    }
    fprintf(c.out, "%zu of %s passed\n", c.passed,
            format_several((double)c.files, "scenario").text);
    g_autofree char *xml = junit_path && !c.junit_is_input ? junit_document(&outcomes) : NULL;
    return !xml || output_write(junit_path, xml, strlen(xml), error) ? c.status
                                                                     : EXIT_OTHER_FAILURE;
}

const command COMMAND_check = {
    "check", "SCENARIO...", "Run scenarios, or folders of them, and judge their expectations",
    "Exit status: 0 if all are met, 1 if one fails, 2 if a file is bad or a path matches nothing.",
    check};
