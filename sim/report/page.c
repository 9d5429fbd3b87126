#include "report/page.h"

#include "report/graphs/graphs.h"
#include "report/summary.h"
#include "report/text.h"
#include "result/expect.h"

enum { GRAPHED_MODELS_MAX = 12, GRAPHED_PARTS_MAX = 6, SCENARIO_MAX_BYTES = 500000 };

/* The graphs of the models side by side go with the comparison, and the others after it. */
static void add_pictures(document *d, const GPtrArray *graphs, bool comparison) {
    for (size_t i = 0; graphs && i < graphs->len; i++) {
        graph *g = graphs->pdata[i];
        if ((bool)g_str_has_prefix(g->name, "comparison") != comparison) continue;
        document_add(d, BLOCK_PICTURE, "%s", g->title)->body = g_steal_pointer(&g->picture);
    }
}

static void add_graphs(document *d, const cJSON *result, const GPtrArray *graphs,
                       const GError *failure) {
    document_add(d, BLOCK_HEADING, "Graphs");
    if (failure) {
        document_add(d, BLOCK_TEXT, "There are none: %s.", failure->message);
        return;
    }
    add_pictures(d, graphs, false);
    document_add(d, BLOCK_ASIDE,
                 "tenantsim plot draws these as files for slides, and goes on past the first %d "
                 "models%s.",
                 GRAPHED_MODELS_MAX,
                 result_is_sweep(result) ? " and the first sets of curves" : "");
}

static void add_unmet_expectations(document *d, const cJSON *result) {
    g_autoptr(GPtrArray) outcomes = expect_judge(result);
    size_t unmet = 0, limit = SUMMARY_ON_PAGE.notes;
    for (size_t i = 0; i < outcomes->len && result_seeds(result) == 1; i++) {
        const expect_outcome *outcome = outcomes->pdata[i];
        if (outcome->state != EXPECT_MET && unmet++ < limit)
            document_add(d, BLOCK_ITEM, "%s", outcome->text);
    }
    if (unmet > limit) document_add(d, BLOCK_ITEM, "and %zu more", unmet - limit);
}

static void add_result(document *d, const cJSON *result, const GPtrArray *graphs) {
    summary_add_title(d, result);
    summary_add_verdict(d, result);
    add_unmet_expectations(d, result);
    const char *description = result_text(result, "scenario.description");
    if (description) document_add(d, BLOCK_TEXT, "%s", description);
    document_add(d, BLOCK_HEADING, "Comparison");
    add_pictures(d, graphs, true);
    summary_add_comparison(d, result);
    summary_add_tenants(d, result, &SUMMARY_ON_PAGE);
    summary_add_notes(d, result, &SUMMARY_ON_PAGE);
    document_add(d, BLOCK_HEADING, "Incidents");
    size_t before = d->len;
    summary_add_incidents(d, result, &SUMMARY_ON_PAGE);
    document_add(d, d->len > before ? BLOCK_ASIDE : BLOCK_TEXT, "%s",
                 d->len > before ? "Times count from the start of the run." : "No model had one.");
}

static void add_reproduction(document *d, const cJSON *result, const char *command_line) {
    const char *program = json_text(result, "program");
    document_add(d, BLOCK_HEADING, "Reproduce it");
    document_add(d, BLOCK_TEXT, "With tenantsim %s, this gives the same figures again:",
                 program ? program : "of the same version");
    document_add(d, BLOCK_CODE, "%s", command_line);
    const cJSON *scenario = json_get(result, "scenario");
    if (json_find(scenario, "trace.file")) {
        document_add(d, BLOCK_ASIDE,
                     "It needs the trace too. A relative path to one starts from "
                     "the folder of the file that is run.");
    }
    g_autofree char *text = scenario ? json_print(scenario) : NULL;
    if (!text || strlen(text) > SCENARIO_MAX_BYTES) return;
    document_add(d, BLOCK_FILE, "The scenario with every default written out, which runs as it is")
        ->body = g_steal_pointer(&text);
}

char *page_html(const cJSON *result, const char *command_line, const ts_catalog *catalog,
                GError **no_graphs) {
    graph_request request = {GRAPH_SVG, .models_max = GRAPHED_MODELS_MAX,
                             .parts_max = GRAPHED_PARTS_MAX};
    g_autoptr(GPtrArray) graphs = graphs_draw(result, request, no_graphs);
    g_autoptr(document) d = document_new();
    result_is_sweep(result) ? page_add_sweep(d, result) : add_result(d, result, graphs);
    add_graphs(d, result, graphs, *no_graphs);
    page_add_assumptions(d, result, catalog);
    add_reproduction(d, result, command_line);
    return document_html(d);
}

char *page_command_again(const cJSON *result, const char *file) {
    bool sweep = result_is_sweep(result);
    GString *line = g_string_new(sweep ? "tenantsim sweep" : "tenantsim run");
    text_append_shell_word(line, file);
    EACH(setting, result_items(result, "vary")) {
        g_autoptr(GString) word = g_string_new(json_text(setting, "path"));
        EACH(value, result_items(setting, "values")) {
            g_string_append_printf(word, "%c%s", value->prev->next ? ',' : '=',
                                   cJSON_IsString(value) ? value->valuestring : "");
        }
        g_string_append(line, " --vary");
        text_append_shell_word(line, word->str);
    }
    if (result_seeds(result) > 1)
        g_string_append_printf(line, " --seeds %.0f", result_seeds(result));
    if (sweep) g_string_append(line, " -o sweep-again");
    return g_string_free(line, false);
}
