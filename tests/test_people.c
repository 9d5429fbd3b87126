/* What the scenario files in policies/ cannot show: the people's random draws, and `people`. */
#include "support.h"
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { TEAMS = 600 };

/* Each team has 400 RU/s, and needs about 100,000 for its launch. */
static cJSON *teams(const char *people) {
    cJSON *scenario = test_json(
        "{'duration': '2m', 'resolution': 'flow', 'people': {%s}, 'tenants': {}, 'models': {"
        " 'phase2': {'split_time': 0},"
        " 'other': {'type': 'phase2', 'split_time': 0, 'partitions': 2, 'qos': true}}}",
        people);
    for (int i = 0; i < TEAMS; i++) {
        g_autofree char *name = g_strdup_printf("t%d", i);
        json_set(json_get(scenario, "tenants"), name,
                 test_json("{'rate': 0.1, 'launches': [{'at': 119, 'rate': 70000}]}"));
    }
    return scenario;
}

START_TEST(forecasts_and_forgetting_follow_their_settings_under_every_model) {
    g_autoptr(cJSON) result =
        test_run(teams("'launch_planning': {'forecast_error': 2, 'forget': 0.25}"), NULL);
    double log_errors[TEAMS];
    size_t planned = 0;
    const cJSON *other = json_find(result, "models.other.containers")->child, *c;
    cJSON_ArrayForEach (c, json_find(result, "models.phase2.containers")) {
        double throughput = json_number(c, "throughput");
        ck_assert_double_eq(throughput, json_number(other, "throughput"));
        if (throughput > 400) log_errors[planned++] = log2(throughput / 100000);
        other = other->next;
    }
    /* Each bound is four standard errors. */
    ck_assert_double_eq_tol((double)planned / TEAMS, 0.75, 0.071);
    ck_assert_double_eq_tol(gsl_stats_mean(log_errors, 1, planned), 0, 0.19);
    ck_assert_double_eq_tol(gsl_stats_sd(log_errors, 1, planned), 1, 0.134);
    ck_assert_double_eq(test_number(result, "models.phase2.toil.capacity_changes"),
                        (double)planned);
}

START_TEST(a_change_to_a_results_people_reaches_the_models_that_have_none_of_their_own) {
    g_auto(test_outcome) run = test_shell(
        "tenantsim run $ROOT/tests/policies/on-call.json --set models.phase3.on_call.raise=3 "
        "-o first.json >table && tenantsim run first.json --set people.on_call=false -o -");
    g_autoptr(cJSON) result = json_parse(run.out, "result", NULL);
    ck_assert_double_eq(test_number(result, "models.on.toil.capacity_changes"), 0);
    ck_assert_double_eq(test_number(result, "scenario.models.phase3.on_call.raise"), 3);
    ck_assert_double_eq(test_number(result, "scenario.models.phase3.on_call.delay"), 600);
}

START_TEST(people_holds_nothing_else) {
    g_autofree char *message = test_refusal(teams("'qos': true"));
    assert_contains(message, "people.qos: unknown setting");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, forecasts_and_forgetting_follow_their_settings_under_every_model);
    tcase_add_test(tests,
                   a_change_to_a_results_people_reaches_the_models_that_have_none_of_their_own);
    tcase_add_test(tests, people_holds_nothing_else);
}
