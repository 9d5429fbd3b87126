#include "cli/cli.h"

#include "base/output.h"
#include "cli/files.h"
#include "report/diff/diff.h"

extern const command COMMAND_diff;

/* A comment on a pull request may hold 65,536 characters. */
enum { ROWS_MAX = 300 };

static bool read_tolerances(char **assignments, diff_tolerances *tolerances, GError **error) {
    g_autoptr(cJSON) given = cJSON_CreateObject();
    g_autoptr(cJSON) resolved = cJSON_CreateObject();
    for (char **each = assignments; each && *each; each++) {
        g_auto(GStrv) parts = g_strsplit(*each, "=", 2);
        if (g_strv_length(parts) != 2) {
            return fail_input(error, "--tolerance %s: must have the form NAME=VALUE", *each);
        }
        json_set(given, parts[0], cJSON_CreateRaw(parts[1]));
    }
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    return settings_read(&(settings_reader){"--tolerance", path, owned, error}, given,
                         &(settings_part){DIFF_TOLERANCE_SETTINGS, tolerances}, 1, resolved);
}

static cJSON *read_run(const char *path, GError **error) {
    g_autoptr(cJSON) result = result_read(path, error);
    if (!result_is_sweep(result)) return g_steal_pointer(&result);
    error_set(error, EXIT_BAD_INPUT, "%s: is a sweep's summary; diff compares the results of runs",
              path);
    return NULL;
}

static bool diff_files(diff_place place, const char *old_path, const char *new_path,
                       GError **error) {
    g_autoptr(cJSON) old = read_run(old_path, error);
    g_autoptr(cJSON) new = old ? read_run(new_path, error) : NULL;
    if (new) diff_results(place, old, new);
    return new != NULL;
}

static bool diff_folders(diff_place place, char **folders, size_t *compared, GError **error) {
    g_autoptr(GPtrArray) olds = files_list_json(folders[0], error);
    g_autoptr(GPtrArray) news = olds ? files_list_json(folders[1], error) : NULL;
    if (!news) return false;
    for (size_t o = 0, n = 0; o < olds->len || n < news->len;) {
        int order = o == olds->len   ? 1
                    : n == news->len ? -1
                                     : strcmp(olds->pdata[o], news->pdata[n]);
        place.file = order <= 0 ? olds->pdata[o] : news->pdata[n];
        g_autofree char *old = g_build_filename(folders[0], place.file, NULL);
        g_autofree char *new = g_build_filename(folders[1], place.file, NULL);
        if (order != 0) {
            diff_note_lone(place, "file", order < 0);
        } else if (!diff_files(place, old, new, error)) {
            return false;
        }
        *compared += order == 0;
        o += order <= 0;
        n += order >= 0;
    }
    return true;
}

static bool check_output(const char *path, char **inputs, GError **error) {
    for (char **input = inputs; path && !files_is_standard_output(path) && *input; input++) {
        if (!output_check(path, *input, error)) return false;
        if (files_lies_in(path, *input) && g_str_has_suffix(path, ".json")) {
            return fail_input(error, "%s: lies in %s, which is an input; name another output", path,
                              *input);
        }
    }
    return true;
}

static int diff(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_autofree char *output = NULL, *markdown = NULL;
    g_auto(GStrv) assignments = NULL;
    const GOptionEntry own[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the changes as JSON", "FILE"},
        {"markdown", 0, 0, G_OPTION_ARG_FILENAME, &markdown, "Write them for a pull request",
         "FILE"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &assignments,
         "Change a tolerance, such as cost=0.1 (repeatable)", "NAME=VALUE"},
        {0}};
    g_auto(GStrv) paths = cli_parse(&COMMAND_diff, own, NULL, argv, 2, 2, error);
    diff_tolerances tolerances;
    if (!paths || !read_tolerances(assignments, &tolerances, error) ||
        !check_output(output, paths, error) || !check_output(markdown, paths, error) ||
        !files_outputs_differ((const char *[]){output, markdown}, 2, error)) {
        return EXIT_BAD_INPUT;
    }
    bool folders = g_file_test(paths[0], G_FILE_TEST_IS_DIR);
    if (folders != g_file_test(paths[1], G_FILE_TEST_IS_DIR)) {
        return fail_input(error, "%s: is a folder, but %s is not; diff takes two of a kind",
                          paths[!folders], paths[folders]);
    }
    g_autoptr(cJSON) changes = cJSON_CreateArray();
    diff_place place = {&tolerances, .changes = changes};
    size_t compared = !folders;
    if (folders ? !diff_folders(place, paths, &compared, error)
                : !diff_files(place, paths[0], paths[1], error)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(cJSON) summary = diff_summary(g_steal_pointer(&changes), compared);
    g_autoptr(document) d = diff_document(summary, ROWS_MAX);
    g_autofree char *text = document_markdown(d);
    if ((output && !output_write_json(output, summary, error)) ||
        (markdown && !output_write(markdown, text, strlen(text), error))) {
        return EXIT_OTHER_FAILURE;
    }
    if (!files_is_standard_output(output) && !files_is_standard_output(markdown)) document_print(d);
    return json_number(summary, "worse") > 0 ? EXIT_CHECK_FAILED : 0;
}

const command COMMAND_diff = {
    "diff", "OLD NEW", "Compare two results, or two folders of them; exit 1 if NEW is worse",
    "The tolerances are failure_rate, throttle_rate, sev_minutes and cost (shares of the old "
    "value),\n"
    "failure_floor, throttle_floor and headroom (absolute), and chance (0 allows for none).\n"
    "An output of - is standard output, in place of the table.",
    diff};
