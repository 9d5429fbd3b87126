/* The models side by side: as wholes, and tenant by tenant. */
#include "report/summary.h"

#include "base/vector.h"
#include <math.h>

typedef enum { OF_MODEL, SUM_OF_CONTAINERS, LEAST_OF_CONTAINERS, CONTAINERS, OF_RESULT } source;

/* A row that no model has a figure for is left out. One with no path starts a group. */
typedef struct {
    const char *name, *path;
    formatter format;
    source source;
    bool skip_zero;
} figure_row;

static const figure_row MODEL_ROWS[] = {
    {.name = "Incidents"},
    {"SEV1 (a critical tenant)", "sev.sev1", .format = format_count},
    {"SEV2 (other tenants)", "sev.sev2", .format = format_count},
    {"SEV3 (a missed deadline)", "sev.sev3", format_count, .skip_zero = true},
    {"bad tenant-minutes", "sev.tenant_minutes", .format = format_count},
    {"chance of a SEV1", "chance.sev1", .format = format_percent},
    {"chance of a SEV2", "chance.sev2", .format = format_percent},
    {"chance of a SEV3", "chance.sev3", format_percent, .skip_zero = true},
    {.name = "Traffic"},
    {"requests", "requests", .format = format_count},
    {"failed", "failed", .format = format_count},
    {"still waiting at the end", "pending", format_count, .skip_zero = true},
    {"failure rate", "failure_rate", .format = format_percent},
    {"throttle rate", "throttle_rate", .format = format_percent},
    {"observed in the trace", "trace.observed_throttle_rate", format_percent, .source = OF_RESULT},
    {"retry wait, median", "wait_s.p50", format_time, .skip_zero = true},
    {"retry wait, p99", "wait_s.p99", .format = format_time},
    {"retry wait, longest", "wait_s.max", .format = format_time},
    {"Normalized RU, highest", "normalized_ru", .format = format_percent},
    {.name = "Least headroom (below 0 is overload)"},
    {"whole container", "headroom.aggregate", .format = format_percent},
    {"worst partition", "headroom.partition", .format = format_percent},
    {"busiest second", "headroom.second", .format = format_percent},
    {"without offline traffic", "headroom.high_priority", .format = format_percent},
    {.name = "Capacity at the start"},
    {"RU/s", "start.capacity", format_count, .source = SUM_OF_CONTAINERS},
    {"containers", "", format_count, .source = CONTAINERS},
    {"partitions", "start.partitions", format_count, .source = SUM_OF_CONTAINERS},
    {"lowest partition limit", "start.lowest_partition_limit", format_count,
     .source = LEAST_OF_CONTAINERS},
    {.name = "At the end"},
    {"partitions", "partitions", format_count, .source = SUM_OF_CONTAINERS},
    {"lowest partition limit", "lowest_partition_limit", format_count,
     .source = LEAST_OF_CONTAINERS},
    {"stored data", "storage_gb", format_size, SUM_OF_CONTAINERS, true},
    {.name = "Cost"},
    {"this run", "cost.usd", .format = format_money},
    {"of that, idle capacity", "cost.idle_usd", .format = format_money},
    {"of that, storage", "cost.storage_usd", format_money, .skip_zero = true},
    {"a month at this rate", "cost.monthly_usd", .format = format_money},
    {.name = "Toil"},
    {"capacity changes by hand", "toil.capacity_changes", .format = format_count},
    {"pages", "toil.pages", .format = format_count},
    {"total, with containers", "toil.total", .format = format_count},
};

static const figure_row TENANT_ROWS[] = {
    {"Failure rate", "failure_rate", .format = format_percent},
    {"Throttle rate", "throttle_rate", format_percent, .skip_zero = true},
    {"Failure rate on its worst partition, in the worst minute", "worst_partition.failure_rate",
     format_percent, .skip_zero = true},
    {"Retry wait, p99", "wait_s.p99", format_time, .skip_zero = true},
    {"Longest run of its bulk job", "job.longest_s", format_time, .skip_zero = true},
    {"Runs that missed their deadline", "job.late", format_count, .skip_zero = true},
    {"Cost of this run", "cost.usd", format_money, .skip_zero = true},
    {"Share of its container's starting spare that its growth used", "headroom_used",
     format_percent, .skip_zero = true},
};

void summary_add_cell(block *table, const cJSON *figures, const char *path, formatter format) {
    const cJSON *spread = json_find(figures, path);
    double mean = result_number(figures, path);
    double low = json_number(spread, "low"), high = json_number(spread, "high");
    /* A chance's interval is lopsided. Any other is even, unless a bound cuts it off. */
    g_autofree char *text = !(high > low) ? g_strdup(format(mean).text)
                            : !json_get(spread, "sd")
                                ? g_strdup_printf("%s (%.0f-%.0f)", format(mean).text,
                                                  floor(100 * low), ceil(100 * high))
                                : g_strdup_printf("%s ±%s", format(mean).text,
                                                  format(fmax(high - mean, mean - low)).text);
    table_cell(table, text);
}

static double value_of(const figure_row *row, const cJSON *result, const cJSON *model) {
    if (row->source == OF_MODEL) return result_number(result_figures(model), row->path);
    if (row->source == OF_RESULT) return result_number(result, row->path);
    double all = NAN;
    EACH(container, result_members(model, "containers")) {
        double value = row->source == CONTAINERS ? 1 : result_number(container, row->path);
        if (isnan(value)) continue;
        all = isnan(all)                           ? value
              : row->source == LEAST_OF_CONTAINERS ? fmin(all, value)
                                                   : all + value;
    }
    return all;
}

static bool is_worth_showing(const figure_row *row, double value) {
    return !isnan(value) && (value != 0 || !row->skip_zero);
}

static block *start_table(document *d, const cJSON *models, const char *corner) {
    block *table = document_add(d, BLOCK_TABLE, "kf");
    table_row(table, corner);
    EACH(model, models) table_cell(table, model->string);
    return table;
}

static void add_causes(block *table, const cJSON *models) {
    g_autoptr(cJSON) all = cJSON_CreateObject();
    g_autoptr(cJSON) by_model = cJSON_CreateArray();
    EACH(model, models) {
        cJSON *causes = result_minutes_by_cause(model, NULL);
        cJSON_AddItemToArray(by_model, causes);
        json_merge(all, causes);
    }
    EACH(cause, all->child) {
        g_autofree char *name = g_strconcat("  ", cause->string, NULL);
        table_row(table, name);
        EACH(causes, by_model->child) {
            table_cell(table, format_count(fmax(json_number(causes, cause->string), 0)).text);
        }
    }
}

void summary_add_comparison(document *d, const cJSON *result) {
    const cJSON *models = result_members(result, "models");
    block *table = start_table(d, models, "Model");
    const char *group = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(MODEL_ROWS); i++) {
        const figure_row *row = &MODEL_ROWS[i];
        if (!row->path) {
            group = row->name;
            continue;
        }
        bool shown = false;
        EACH(model, models) shown |= is_worth_showing(row, value_of(row, result, model));
        if (!shown) continue;
        if (group) table_row(table, g_steal_pointer(&group));
        table_row(table, row->name);
        EACH(model, models) {
            if (row->source == OF_MODEL) {
                summary_add_cell(table, result_figures(model), row->path, row->format);
            } else {
                table_cell(table, row->format(value_of(row, result, model)).text);
            }
        }
        if (g_str_equal(row->path, "sev.tenant_minutes") && result_seeds(result) == 1)
            add_causes(table, models);
    }
}

typedef struct {
    GHashTable *tenants, *figures;
} model_index;

typedef struct {
    const char *name, *tier;
    size_t order;
    double highest;
} tenant_row;

static int compare_rows(const void *left, const void *right) {
    const tenant_row *a = left, *b = right;
    return a->highest != b->highest ? COMPARE(b->highest, a->highest) : COMPARE(a->order, b->order);
}

/* The first figure keeps the order of `names` and lists them all; the others, their highest. */
static void add_tenant_group(block *table, const figure_row *figure, const GPtrArray *names,
                             const model_index *models, size_t limit) {
    size_t model_count = table_columns(table) - 1;
    VECTOR(tenant_row) rows = {0};
    for (size_t i = 0; i < names->len; i++) {
        tenant_row row = {names->pdata[i], .order = i, .highest = NAN};
        for (size_t m = 0; m < model_count; m++) {
            const cJSON *tenant = g_hash_table_lookup(models[m].figures, row.name);
            row.highest = fmax(row.highest, result_number(tenant, figure->path));
            if (!row.tier)
                row.tier = json_text(g_hash_table_lookup(models[m].tenants, row.name), "tier");
        }
        if (is_worth_showing(figure, row.highest)) *vector_push(rows) = row;
    }
    if (figure->skip_zero) vector_sort(rows, compare_rows);
    g_autofree char *title = rows.count <= limit
                                 ? g_strdup(figure->name)
                                 : g_strdup_printf("%s (the %zu %s of %s)", figure->name, limit,
                                                   figure->skip_zero ? "highest" : "worst hit",
                                                   units_count((double)rows.count).text);
    if (rows.count) table_row(table, title);
    for (const tenant_row *row = rows.at; row && row < rows.at + MIN(rows.count, limit); row++) {
        bool marked = !figure->skip_zero && row->tier && !g_str_equal(row->tier, "standard");
        g_autofree char *name = g_strconcat(row->name, marked ? " (" : NULL, row->tier, ")", NULL);
        table_row(table, name);
        for (size_t m = 0; m < model_count; m++) {
            summary_add_cell(table, g_hash_table_lookup(models[m].figures, row->name), figure->path,
                             figure->format);
        }
    }
    vector_free(rows);
}

void summary_add_tenants(document *d, const cJSON *result, const summary_limits *limits) {
    const cJSON *models = result_members(result, "models");
    g_autoptr(GPtrArray) names = result_tenants_by_harm(models, SIZE_MAX);
    if (names->len == 0) return;
    g_autofree model_index *indexes = g_new0(model_index, result_count(models));
    size_t count = 0;
    EACH(model, models) {
        indexes[count++] = (model_index){result_index(json_get(model, "tenants")),
                                         result_index(json_get(result_figures(model), "tenants"))};
    }
    block *table = start_table(d, models, "Tenant");
    for (size_t i = 0; i < G_N_ELEMENTS(TENANT_ROWS); i++) {
        add_tenant_group(table, &TENANT_ROWS[i], names, indexes,
                         i ? limits->tenants_in_brief : limits->tenants);
    }
    summary_add_rest(d, BLOCK_ASIDE, names->len - MIN(names->len, limits->tenants), "tenant",
                     limits);
    while (count--) {
        g_hash_table_unref(indexes[count].tenants);
        g_hash_table_unref(indexes[count].figures);
    }
}
