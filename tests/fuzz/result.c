/* Reads a result, and makes its table, its page without graphs, and a diff. */
#include "fuzz.h"

#include "catalog.h"
#include "report/diff/diff.h"
#include "report/page.h"
#include "report/result_file.h"
#include "report/summary.h"
#include "scenario/settings.h"

static void compare(const cJSON *old, const cJSON *new) {
    diff_tolerances tolerances;
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(cJSON) resolved = cJSON_CreateObject();
    settings_read(&(settings_reader){"fuzz", path, owned, NULL}, NULL,
                  &(settings_part){DIFF_TOLERANCE_SETTINGS, &tolerances}, 1, resolved);
    cJSON *changes = cJSON_CreateArray();
    diff_results((diff_place){&tolerances, .changes = changes}, old, new);
    g_autoptr(cJSON) summary = diff_summary(changes, 1);
    g_autoptr(document) d = diff_document(summary, 20);
    g_free(document_markdown(d));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    g_setenv("PATH", "/nonexistent", true); /* no gnuplot */
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) result = result_read(fuzz_file(bytes, length), &error);
    g_assert(!result != !error);
    if (!result) return 0;
    g_autofree char *again = page_command_again(result, "fuzz");
    g_free(page_html(result, again, &BUILT_IN_CATALOG, &error));
    if (result_is_sweep(result)) return 0;
    g_autoptr(document) table = summary_document(result, &SUMMARY_ON_SCREEN);
    document_print(table);
    /* Under each other's names, its first two models differ as two runs would. */
    g_autoptr(cJSON) swapped = cJSON_Duplicate(result, true);
    cJSON *first = json_get(swapped, "models")->child;
    if (first && first->next) {
        char *name = first->string;
        first->string = first->next->string;
        first->next->string = name;
    }
    compare(result, swapped);
    return 0;
}
