/* Flow against exact. `make accuracy` sets FULL_ACCURACY for the published table; otherwise a few
 * cases of each kind run. */
#include "accuracy.h"
#include "base/units.h"
#include "random_scenario.h"
#include "support.h"
#include <math.h>

static const struct {
    const char *title;
    size_t full_count, quick_count;
    random_scenario_size size;
} KINDS[] = {
    {"Random, 10 minutes, up to 8 partitions", 80, 5, {600, 8, 300}},
    {"Random, 30 minutes, small requests", 30, 1, {1800, 4, 20000}},
    {"Random, 20 minutes, up to 200 partitions", 30, 1, {1200, 200, 5000}},
    {"Random, 4 hours (steady states and steps)", 40, 1, {4 * HOUR_S, 3, 200}},
    {"Random, 12 hours (steady states)", 20, 0, {12 * HOUR_S, 2, 3000}},
};

enum { FULL_SEEDS = 30, QUICK_SEEDS = 10 };

static bool is_full(void) {
    return g_getenv("FULL_ACCURACY") != NULL;
}

/* Adds a row of the table to the total. */
static void end_row(accuracy *row, const char *title, accuracy *total) {
    if (is_full()) accuracy_print(row, title);
    ck_assert_int_gt(row->rates, 0);
    total->means_off += row->means_off;
    total->sev_cases += row->sev_cases;
    total->sev_off += row->sev_off;
    accuracy_clear(row);
}

static void judge(const accuracy *total) {
    ck_assert_int_eq(total->means_off, 0);
    ck_assert_int_le(total->sev_off, total->sev_cases / 100);
}

START_TEST(random_scenarios_agree) {
    accuracy total = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        accuracy row = {0};
        for (size_t n = 0; n < (is_full() ? KINDS[i].full_count : KINDS[i].quick_count); n++) {
            size_t number = 1000 * (i + 1) + n;
            g_autofree char *name = g_strdup_printf("scenario %zu", number);
            accuracy_add(&row, random_scenario(number, KINDS[i].size),
                         is_full() ? FULL_SEEDS : QUICK_SEEDS, name);
        }
        if (row.errors) end_row(&row, KINDS[i].title, &total);
    }
    judge(&total);
}

static void divide(cJSON *number, double by) {
    if (cJSON_IsNumber(number)) cJSON_SetNumberHelper(number, number->valuedouble / by);
}

static void divide_curve(cJSON *curve, double time_by, double value_by) {
    divide(curve, value_by);
    for (cJSON *point = curve->child; point; point = point->next) {
        divide(point->child, time_by);
        divide(point->child->next, value_by);
    }
}

/* Runaway keys keep their rates, since a partition keeps its limit. The day keeps its length. */
static cJSON *shrunk_quarter(double by) {
    g_autofree char *path = g_build_filename(g_getenv("ROOT"), "scripts/bench/quarter.json", NULL);
    cJSON *brief = json_read_file(path, NULL);
    json_set(brief, "duration", cJSON_CreateNumber(1));
    g_autoptr(cJSON) result = test_run(brief, NULL);
    cJSON *s = cJSON_DetachItemFromObject(result, "scenario");
    json_set(s, "duration", cJSON_CreateNumber(90 * DAY_S / by));
    for (cJSON *space = json_get(s, "keyspaces")->child; space; space = space->next) {
        divide(json_get(space, "keys"), by);
    }
    for (cJSON *tenant = json_get(s, "tenants")->child; tenant; tenant = tenant->next) {
        divide_curve(json_get(tenant, "rate"), by, json_get(tenant, "key") ? 1 : by);
        divide_curve(json_get(tenant, "storage"), by, by);
        divide(json_get(tenant, "repeat"), by);
    }
    for (cJSON *model = json_get(s, "models")->child; model; model = model->next) {
        divide(json_get(model, "throughput"), by);
        divide(json_get(model, "partitions"), by);
        divide(json_get(model, "split_time"), by);
        divide(json_find(model, "sync.every"), by);
    }
    return s;
}

START_TEST(shrunk_quarter_agrees) {
    accuracy row = {0}, total = {0};
    accuracy_add(&row, shrunk_quarter(100), FULL_SEEDS, "quarter");
    end_row(&row, "The quarter, shrunk a hundredfold", &total);
    judge(&total);
}

void add_tests(TCase *tests) {
    if (is_full()) tcase_set_timeout(tests, 0);
    tcase_add_test(tests, random_scenarios_agree);
    if (is_full()) tcase_add_test(tests, shrunk_quarter_agrees);
}
