/* The bill, against arithmetic, at both resolutions. */
#include "one_model.h"

START_TEST(each_hour_costs_its_highest_throughput) {
    g_autoptr(cJSON) result =
        run(_i,
            "'throughput': [[0, 400], ['9h30m', 1000], ['10h45m', 400], ['20h', 2000], "
            "['21h', 400]]",
            "'duration': '1d', 'tenants': {'app': {'rate': [['1m', 1], ['1m', 0]]}}");
    ck_assert_double_eq(figure("cost.billed_ru_hours"), 21 * 400 + 2 * 1000 + 2000);
    ck_assert_double_eq_tol(figure("cost.usd"), 124 * 0.008, 1e-9);
    ck_assert_double_eq_tol(figure("cost.monthly_usd"), 30 * 124 * 0.008, 1e-9);
}

START_TEST(part_of_an_hour_is_billed_whole_but_not_extrapolated) {
    g_autoptr(cJSON) result =
        run(_i, "'throughput': 10000",
            "'duration': '10m', 'prices': {'manual': 0.01, 'storage': 0.5}, 'tenants': {"
            "'big': {'rate': 3000}, 'small': {'rate': 1000, 'storage': 72}}");
    ck_assert_double_eq_tol(figure("cost.throughput_usd"), 1, 1e-9);
    ck_assert_double_eq_tol(figure("cost.monthly_usd"), 720 + 36, 1e-6);
    ck_assert_double_eq_tol(figure("cost.idle_usd"), 0.6, 0.003);
    ck_assert_double_eq_tol(figure("tenants.big.cost.usd"), 0.75, 0.003);
    ck_assert_double_eq_tol(figure("tenants.small.cost.storage_usd"), 36.0 / 720 / 6, 1e-9);
}

START_TEST(serverless_pays_for_what_is_served) {
    const char *const rest = "'duration': '10m', 'prices': {'serverless': 1}, "
                             "'tenants': {'app': {'rate': 400, 'ru': 50, 'retries': 0}}";
    cJSON *result = run(_i, "'capacity': 'serverless-legacy', 'partitions': 1", rest);
    ck_assert_double_eq_tol(figure("cost.usd"), 5000 * 600 * 0.25e-6, 0.002);
    cJSON_Delete(result);
    result = run(_i, "'capacity': 'serverless', 'partitions': 1", rest);
    ck_assert_double_eq_tol(figure("cost.usd"), 10000 * 600 * 1e-6, 0.02);
    ck_assert_double_eq(figure("cost.idle_usd"), 0);
    cJSON_Delete(result);
}

/* For an hour one of 4 partitions uses 8,000 RU/s and the others nothing; then all are idle for 2.
 * The highest of 720 intervals is 3.2 standard deviations of 40 RU/s over the mean. */
START_TEST(autoscale_bills_the_hottest_partition_or_each_its_own) {
    for (int dynamic = 0; dynamic < 2; dynamic++) {
        g_autofree char *model = g_strdup_printf(
            "'capacity': 'autoscale', 'throughput': 40000, 'partitions': 4, 'dynamic_scaling': %s",
            dynamic ? "true" : "false");
        g_autoptr(cJSON) result = run(
            _i, model,
            "'duration': '3h', 'tenants': {'k': {'key': 'x', 'rate': [['1h', 8000], ['1h', 0]]}}");
        double busy = dynamic ? 8127 + 3 * 1000 : 4 * 8127, hours = figure("cost.billed_ru_hours");
        ck_assert_double_eq_tol(hours, busy + 2 * 4000, dynamic ? 50 : 200);
        ck_assert_double_eq_tol(figure("cost.usd"), hours / 100 * 0.012, 1e-6);
    }
}

START_TEST(the_parts_add_up_when_a_tenant_moves) {
    g_autoptr(cJSON) result =
        run(_i,
            "'throughput': 5000, 'containers': {'b': {'from': '2h', 'throughput': 2000}, "
            "'quiet': {'throughput': 400}}",
            "'duration': '4h', 'tenants': {'a': {'rate': 100, 'storage': 10}, "
            "'b': {'rate': 100, 'storage': 30}, 'quiet': {'rate': 0}}");
    ck_assert_double_eq(figure("containers.b.cost.billed_ru_hours"), 2 * 2000);
    ck_assert_double_eq_tol(figure("tenants.b.cost.billed_ru_hours"), 4000 + 20000.0 / 3, 40);
    ck_assert_double_eq_tol(figure("tenants.quiet.cost.idle_usd"), 16 * 0.008, 1e-9);
    ck_assert_double_eq_tol(figure("tenants.a.cost.usd") + figure("tenants.b.cost.usd") +
                                figure("tenants.quiet.cost.usd"),
                            figure("cost.usd"), 1e-9);
}

START_TEST(every_region_is_billed_in_full) {
    for (int multi_write = 0; multi_write < 2; multi_write++) {
        g_autofree char *rest = g_strdup_printf(
            "'duration': '1h', 'regions': {'a': {}, 'b': {}, 'c': {}, 'd': {}}, 'multi_write': %s, "
            "'tenants': {'app': {'rate': 4000, 'storage': 250}}",
            multi_write ? "true" : "false");
        g_autoptr(cJSON) result = run(_i, "'throughput': 10000", rest);
        ck_assert_double_eq_tol(figure("cost.monthly_usd"), (1 + multi_write) * 2304 + 250, 1e-6);
        ck_assert_double_eq_tol(figure("tenants.app.cost.usd"), figure("cost.usd"), 1e-9);
        ck_assert_double_eq_tol(figure("cost.idle_usd") / figure("cost.throughput_usd"), 0.9, 1e-3);
        ck_assert_double_eq(figure("toil.containers"), 1);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_hour_costs_its_highest_throughput, 0, 2);
    tcase_add_loop_test(tests, part_of_an_hour_is_billed_whole_but_not_extrapolated, 0, 2);
    tcase_add_loop_test(tests, serverless_pays_for_what_is_served, 0, 2);
    tcase_add_loop_test(tests, autoscale_bills_the_hottest_partition_or_each_its_own, 0, 2);
    tcase_add_loop_test(tests, every_region_is_billed_in_full, 0, 2);
    tcase_add_loop_test(tests, the_parts_add_up_when_a_tenant_moves, 0, 2);
}
