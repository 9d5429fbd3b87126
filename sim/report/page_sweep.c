/* The verdict and the tables of a sweep's report. */
#include "report/page.h"

#include "base/vector.h"
#include "report/summary.h"
#include <math.h>

enum { ROWS_MAX = 400 };

typedef struct {
    const cJSON *point, *model;
    size_t order;
    double usd, minutes;
} choice;

typedef VECTOR(choice) choices;

static int cheapest_first(const void *left, const void *right) {
    const choice *a = left, *b = right;
    return a->usd != b->usd ? COMPARE(a->usd, b->usd) : COMPARE(a->order, b->order);
}

static void add_table(document *d, const cJSON *sweep, const choices *rows) {
    static const struct {
        const char *name, *path;
        formatter format;
    } COLUMNS[] = {{"Failure rate", "failure_rate", format_percent},
                   {"Throttle rate", "throttle_rate", format_percent},
                   {"SEV1", "sev.sev1", format_count},
                   {"All SEVs", "sev.count", format_count},
                   {"Bad tenant-minutes", "sev.tenant_minutes", format_count},
                   {"Cost a month", "cost.monthly_usd", format_money}};
    const cJSON *settings = result_items(sweep, "vary");
    size_t count = result_count(settings);
    g_autofree char *texts = g_strnfill(count + 1, COLUMN_TEXT);
    block *table = document_add(d, BLOCK_TABLE, "%sf", texts);
    table_row(table, "Model");
    EACH(setting, settings) table_cell(table, json_text(setting, "path"));
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) table_cell(table, COLUMNS[i].name);
    for (size_t row = 0; row < MIN(rows->count, ROWS_MAX); row++) {
        const cJSON *typed = result_items(rows->at[row].point, "labels");
        table_row(table, rows->at[row].model->string);
        for (size_t i = 0; i < count; i++, typed = typed ? typed->next : NULL) {
            table_cell(table, cJSON_GetStringValue(typed));
        }
        for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
            summary_add_cell(table, rows->at[row].model, COLUMNS[i].path, COLUMNS[i].format);
        }
    }
    summary_add_rest(d, BLOCK_ASIDE, rows->count - MIN(rows->count, ROWS_MAX), "row",
                     &(summary_limits){.rest = "summary.csv has them"});
}

static void add_verdict(document *d, const choices *all) {
    const choice *best = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const choice *c = &all->at[i];
        if (!best || c->minutes < best->minutes ||
            (c->minutes == best->minutes && c->usd < best->usd)) {
            best = c;
        }
    }
    if (!best) return;
    g_autofree char *name = sweep_point_name(best->point, SIZE_MAX);
    g_autofree char *sevs = summary_sev_counts(best->model);
    label cost = format_money(result_number(best->model, "cost.monthly_usd"));
    if (best->minutes == 0) {
        document_add(d, BLOCK_VERDICT,
                     "The cheapest choice with no outage on any seed is %s at %s, for %s a month.",
                     best->model->string, name, cost.text);
    } else {
        document_add(d, BLOCK_VERDICT,
                     "Every choice has outages. The least harm is done by %s at %s: %s (%s), for "
                     "%s a month.",
                     best->model->string, name, sevs,
                     format_several(best->minutes, "bad tenant-minute").text, cost.text);
    }
}

void page_add_sweep(document *d, const cJSON *sweep) {
    choices all = {0}, best = {0};
    const cJSON *points = result_items(sweep, "points");
    EACH(point, points) {
        EACH(model, result_members(point, "models")) {
            choice c = {point, model, all.count, fmin(result_number(model, "cost.usd"), INFINITY),
                        fmin(result_number(model, "sev.tenant_minutes"), INFINITY)};
            *vector_push(all) = c;
            if (cJSON_IsTrue(json_get(model, "pareto"))) *vector_push(best) = c;
        }
    }
    g_autoptr(GString) varied = g_string_new(NULL);
    EACH(setting, result_items(sweep, "vary")) {
        const char *path = json_text(setting, "path");
        g_string_append_printf(varied, "%s%s", varied->len ? ", " : " over ", path ? path : "-");
    }
    document_add(d, BLOCK_TITLE, "%s", result_name(sweep));
    document_add(d, BLOCK_ASIDE, "A sweep%s: %s, %s at each%s", varied->str,
                 format_several((double)result_count(points), "point").text,
                 format_several(result_seeds(sweep), "seed").text,
                 result_seeds(sweep) > 1 ? "; means ± their 95% intervals" : "");
    add_verdict(d, &all);
    document_add(d, BLOCK_HEADING, "Comparison");
    vector_sort(best, cheapest_first);
    document_add(d, BLOCK_SUBHEADING,
                 "Choices that no other beats on both cost and bad tenant-minutes");
    add_table(d, sweep, &best);
    document_add(d, BLOCK_SUBHEADING, "Every point");
    add_table(d, sweep, &all);
    vector_free(all);
    vector_free(best);
}
