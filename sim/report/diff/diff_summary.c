/* The changes that a comparison found, counted and laid out. */
#include "report/diff/diff.h"

#include "report/format.h"
#include "scenario/scenario.h"

static bool has_verdict(const cJSON *change, diff_verdict verdict) {
    return g_str_equal(json_text(change, "verdict"), DIFF_VERDICT_NAMES[verdict]);
}

cJSON *diff_summary(cJSON *changes, size_t results_compared) {
    cJSON *summary = cJSON_CreateObject();
    cJSON_AddNumberToObject(summary, "version", FORMAT_VERSION);
    cJSON_AddNumberToObject(summary, "results", (double)results_compared);
    for (diff_verdict verdict = 0; verdict < DIFF_VERDICTS; verdict++) {
        double count = 0;
        EACH(change, changes->child) count += has_verdict(change, verdict);
        cJSON_AddNumberToObject(summary, DIFF_VERDICT_NAMES[verdict], count);
    }
    cJSON_AddItemToObject(summary, "changes", changes);
    return summary;
}

/* A table for each file, from `first` on. Returns the first change of the next file. */
static const cJSON *add_file(document *d, const cJSON *first, const size_t room[DIFF_VERDICTS],
                             size_t shown[DIFF_VERDICTS]) {
    static const char *const COLUMNS[][2] = {{"model", "Model"},
                                             {"tenant", "Tenant"},
                                             {"what", "What"},
                                             {"old_text", "Old"},
                                             {"new_text", "New"}};
    const char *file = json_text(first, "file");
    const cJSON *end = first;
    while (end && !g_strcmp0(json_text(end, "file"), file)) end = end->next;
    block *table = NULL;
    for (diff_verdict verdict = 0; verdict < DIFF_VERDICTS; verdict++) {
        for (const cJSON *change = first; change != end; change = change->next) {
            if (!has_verdict(change, verdict) || shown[verdict] == room[verdict]) continue;
            if (!table) {
                if (file) document_add(d, BLOCK_SUBHEADING, "%s", file);
                table = document_add(d, BLOCK_TABLE, "ktttf");
                table_row(table, "Change");
                for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) table_cell(table, COLUMNS[i][1]);
            }
            shown[verdict]++;
            table_row(table, verdict == DIFF_WORSE ? "WORSE" : DIFF_VERDICT_NAMES[verdict]);
            for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
                table_cell(table, json_text(change, COLUMNS[i][0]));
            }
        }
    }
    return end;
}

document *diff_document(const cJSON *summary, size_t rows_max) {
    size_t counts[DIFF_VERDICTS], room[DIFF_VERDICTS], shown[DIFF_VERDICTS] = {0}, left_out = 0;
    for (size_t i = 0; i < DIFF_VERDICTS; i++) {
        counts[i] = (size_t)json_number(summary, DIFF_VERDICT_NAMES[i]);
        room[i] = MIN(counts[i], rows_max);
        rows_max -= room[i];
        left_out += counts[i] - room[i];
    }
    document *d = document_new();
    const cJSON *change = result_items(summary, "changes");
    document_add(d, BLOCK_TITLE, "tenantsim diff: %s",
                 counts[DIFF_WORSE] ? "the new results are worse"
                 : change           ? "nothing is worse"
                                    : "no change beyond the tolerances and chance");
    document_add(d, BLOCK_ASIDE, "%s compared: %zu worse, %zu better, %zu added.",
                 format_several(json_number(summary, "results"), "result").text, counts[DIFF_WORSE],
                 counts[DIFF_BETTER], counts[DIFF_ADDED]);
    while (change) change = add_file(d, change, room, shown);
    if (left_out)
        document_add(d, BLOCK_TEXT, "%zu more are left out here; the JSON has them all.", left_out);
    return d;
}
