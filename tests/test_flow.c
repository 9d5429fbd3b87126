/* Flow against arithmetic, on runs far too long or large for exact. */
#include "both_resolutions.h"

#define ONE_PARTITION "'models': {'m': {'type': 'phase1', 'throughput': 10000, 'partitions': 1}}"

/* 20 s at 120% leave a backlog of 8,000 requests, most of which are served afterwards. */
#define SPIKE(at, end)                                                                             \
    "'tenants': {'app': {'ru': 5, 'rate': [[" at ", 1400], [" at ", 2400], [" end ", 2400], [" end \
    ", 1400]]}}, " ONE_PARTITION

START_TEST(a_short_spike_in_a_quarter_is_kept) {
    double failed = 0, throttled = 0;
    for (int seed = 1; seed <= 20; seed++) {
        g_autoptr(cJSON) one =
            run_at(EXACT, "'seed': %d, 'duration': 300, " SPIKE("110", "130"), seed);
        failed += test_number(one, "models.m.failed") / 20;
        throttled += test_number(one, "models.m.throttled") / 20;
    }
    g_autoptr(cJSON) result = run_at(FLOW, "'duration': '90d', " SPIKE("4000010", "4000030"));
    ck_assert_double_gt(failed, 500);
    assert_figure(result, "failed", failed, 0.1 * failed);
    assert_figure(result, "throttled", throttled, 0.05 * throttled);
    assert_figure(result, "requests", 1400.0 * 90 * 86400 + 20000, 1);
    assert_figure(result, "pending", 0, 0);
}

/* The limit passes 600 of 1,000 requests, wherever its tenant stands among the others. */
START_TEST(a_rate_limit_holds_beside_other_tenants) {
    g_autoptr(cJSON) result =
        run_at(FLOW,
               "'duration': '1d', 'tenants': {'other': {'rate': 500, 'retries': %d}, "
               "'app': {'rate': 1000, 'rate_limit': 600, 'retries': 0}}, "
               "'models': {'m': {'type': 'phase1', 'throughput': 20000, 'partitions': 4}}",
               _i);
    assert_figure(result, "tenants.app.failure_rate", 0.4, 0.005);
    assert_figure(result, "tenants.other.throttled", 0, 0);
}

/* Without the budget these bursts are retried over three times as often, and hardly any fail. */
START_TEST(a_retry_budget_holds_where_retries_would_succeed) {
    g_autoptr(cJSON) result =
        run_at(FLOW, "'duration': '1d', 'tenants': {'app': {'rate': 850, 'ru': 10, "
                     "'burstiness': 0.5, 'retry_budget': 0.1}}, " ONE_PARTITION);
    double requests = test_number(result, "models.m.requests");
    assert_figure(result, "attempts", 1.1 * requests, 0.01 * requests);
}

/* On average the retries fit the budget, but not in the ten seconds around a burst. */
START_TEST(a_retry_budget_runs_out_in_bursts) {
    double failure_rates[BOTH];
    for (int resolution = EXACT; resolution < BOTH; resolution++) {
        g_autoptr(cJSON) result =
            run_at(resolution, "'duration': '8h', 'tenants': {'app': {'rate': 450, 'ru': 10, "
                               "'burstiness': 1, 'retry_budget': 0.1}}, " ONE_PARTITION);
        failure_rates[resolution] = test_number(result, "models.m.failure_rate");
    }
    ck_assert_double_gt(failure_rates[EXACT], 0.02);
    ck_assert_double_eq_tol(failure_rates[FLOW], failure_rates[EXACT], 0.5 * failure_rates[EXACT]);
}

/* Over a month most spikes are served by one group that stands in for the others. */
START_TEST(a_frequent_spike_costs_the_same_each_time) {
    const char *members =
        "'keyspaces': {'k': {'keys': 1e6, 'zipf': 0.5}}, 'tenants': {'app': {"
        "'keyspace': 'k', 'ru': 5, 'repeat': '30m', 'retries': 1, 'rate': [[100, 3e4], [100, 6e4], "
        "[120, 6e4], [120, 3e4]]}}, 'models': {'m': {'type': 'phase1', 'throughput': 260000}}";
    g_autoptr(cJSON) few = run_at(EXACT, "'duration': '5h', %s", members);
    g_autoptr(cJSON) many = run_at(FLOW, "'duration': '30d', %s", members);
    double failure_rate = test_number(few, "models.m.failure_rate");
    ck_assert_double_gt(failure_rate, 0.002);
    assert_figure(many, "failure_rate", failure_rate, 0.02 * failure_rate);
}

/* A minute has 1,140 requests, of which a share of 0.068 fails, give or take 0.015. So 1 in 5 is
 * over a threshold of 0.08, though the mean never is. */
START_TEST(chance_makes_bad_minutes_under_the_threshold) {
    double minutes[BOTH];
    for (int resolution = EXACT; resolution < BOTH; resolution++) {
        g_autoptr(cJSON) result =
            run_at(resolution, "'duration': '2d', 'tenants': {'app': {'rate': 19, 'ru': 500, "
                               "'retries': 0, 'sev_threshold': 0.08}}, " ONE_PARTITION);
        minutes[resolution] = test_number(result, "models.m.sev.tenant_minutes");
    }
    ck_assert_double_gt(minutes[EXACT], 400);
    ck_assert_double_eq_tol(minutes[FLOW], minutes[EXACT], 0.2 * minutes[EXACT]);
}

/* Each day has 12 hours at 108%: an excess of 3,456 s of the limit, of which the bank pays 300. */
START_TEST(a_long_overload_first_spends_the_burst_bank) {
    g_autoptr(cJSON) result =
        run_at(FLOW, "'duration': '10d', 'tenants': {'app': {'retries': 0, 'repeat': '1d', "
                     "'rate': [['12h', 300], ['12h', 1080], ['1d', 1080]]}}, "
                     "'models': {'m': {'type': 'phase1', 'throughput': 1000, 'burst': true}}");
    assert_figure(result, "failed", 10 * (3456 - 300) * 1000.0, 0.02 * 3156e4);
}

#define HALF_BUCKET(scope)                                                                         \
    "'duration': '1d', 'tenants': {'app': {'rate': 30000}}, 'models': {'m': {'type': 'phase1', "   \
    "'capacity': 'autoscale', 'throughput': 40000, 'buckets': {'app': {'share': 0.5}}, "           \
    "'bucket_scope': '" scope "'}}"

START_TEST(autoscale_bills_only_what_a_bucket_lets_through) {
    g_autoptr(cJSON) result =
        run_at(FLOW, _i ? HALF_BUCKET("container") : HALF_BUCKET("partition"));
    assert_figure(result, "cost.billed_ru_hours", 24 * 20000, 0.03 * 24 * 20000);
    assert_figure(result, "normalized_ru", 0.5, 0.03);
    ck_assert_str_eq(test_text(result, "models.m.sev.incidents.0.tenants.app.cause"),
                     "under_provisioned");
}

/* E[max(N - 20, 0)] / 19 for a Poisson N of mean 19. */
START_TEST(chance_peaks_are_kept) {
    g_autoptr(cJSON) result = run_at(FLOW, "'duration': '30d', 'tenants': {'app': {'rate': 19, "
                                           "'ru': 500, 'retries': 0}}, " ONE_PARTITION);
    assert_figure(result, "throttle_rate", 0.0680, 0.002);
}

/* With an exponential multiplier and a mean of half the limit, e^-2 of the load lies above it. */
START_TEST(bursts_are_kept) {
    g_autoptr(cJSON) result = run_at(FLOW, "'duration': '30d', 'tenants': {'app': {'rate': 5000, "
                                           "'burstiness': 1, 'retries': 0}}, " ONE_PARTITION);
    assert_figure(result, "failure_rate", exp(-2), 0.004);
}

/* A third fails, so each of ten attempts is refused with the chance q, where q^10 = 1/3. */
START_TEST(retries_are_kept) {
    g_autoptr(cJSON) result = run_at(
        FLOW, "'duration': '30d', 'tenants': {'app': {'rate': 75, 'ru': 200}}, " ONE_PARTITION);
    assert_figure(result, "failure_rate", 1.0 / 3, 0.004);
    assert_figure(result, "throttle_rate", 0.896, 0.004);
    assert_figure(result, "wait_s.max", 9, 0);
}

START_TEST(debt_is_kept) {
    g_autoptr(cJSON) result = run_at(FLOW, "'duration': '30d', 'tenants': {'app': {'rate': 20, "
                                           "'ru': 30000, 'retries': 0}}, " ONE_PARTITION);
    assert_figure(result, "served", 30 * 86400 / 3.0, 30 * 86400 / 3.0 * 0.05);
}

/* The top key of 10^12 at exponent 2 gets 6 / pi^2 of 20,000 RU/s, alone among 1,000 partitions. */
START_TEST(a_huge_keyspace_keeps_its_hot_key) {
    g_autoptr(cJSON) result = run_at(
        FLOW,
        "'duration': '10d', 'keyspaces': {'k': {'keys': 1e12, 'zipf': 2}}, 'tenants': {'app': "
        "{'keyspace': 'k', 'rate': 20000, 'retries': 0}}, 'models': {'m': {'type': 'phase1', "
        "'throughput': 1e7, 'partitions': 1000}}");
    assert_figure(result, "failure_rate", 6 / (M_PI * M_PI) - 0.5, 0.002);
}

START_TEST(counts_past_2_to_the_53_are_rounded_and_add_up) {
    g_autoptr(cJSON) result = run_at(
        FLOW, "'duration': '30d', 'tenants': {'app': {'rate': 1e11, 'ru': 0.001, 'retries': 0}}, "
              "'models': {'m': {'type': 'phase1', 'throughput': 5e7, 'partitions': 5000}}");
    double requests = 1e11 * 30 * 86400;
    assert_figure(result, "requests", requests, requests * 1e-11);
    assert_figure(result, "failure_rate", 0.5, 0.004);
    assert_figure(result, "served",
                  test_number(result, "models.m.requests") - test_number(result, "models.m.failed"),
                  requests * 1e-15);
    assert_figure(result, "pending", 0, 0);
}

START_TEST(every_model_has_the_same_requests) {
    g_autoptr(cJSON) result = run_at(
        FLOW,
        "'duration': '2d', 'tenants': {'a': {'rate': 3000.7, 'ru': 3, 'daily': {'swing': 0.4}}, "
        "'b': {'rate': [[50, 0], [50, 900], [75, 900], [75, 0]], 'repeat': '5h', 'ru': 40}}");
    double requests = test_number(result, "models.phase1.requests");
    ck_assert_double_eq_tol(requests, 3000.7 * 2 * 86400 + 10 * 25 * 900, 1);
    ck_assert_double_eq(test_number(result, "models.phase2.requests"), requests);
    ck_assert_double_eq(test_number(result, "models.phase3.requests"), requests);
}

/* The keys lie in different halves of the range, and both are hot within the first step. */
START_TEST(the_heat_map_keeps_a_lesser_hot_key) {
    g_autoptr(cJSON) result = run_at(
        FLOW,
        "'duration': '30d', 'tenants': {"
        "'first': {'key': 'a', 'rate': [['1h', 9000], ['1h', 0]]}, "
        "'second': {'key': 'd', 'rate': [['2h', 0], ['2h', 4000], ['3h', 4000], ['3h', 0]]}}, "
        "'models': {'m': {'type': 'phase1', 'throughput': 20000, 'partitions': 2}}");
    double low = test_number(result, "models.m.series.heat.load.0.0");
    double high = test_number(result, "models.m.series.heat.load.31.0");
    ck_assert_double_eq_tol(fmax(low, high), 0.9, 1e-3);
    ck_assert_double_eq_tol(fmin(low, high), 0.4, 1e-3);
}

START_TEST(auto_is_exact_where_that_is_cheap) {
    g_autoptr(cJSON) small =
        test_run(test_json("{'duration': '1h', 'tenants': {'a': {'rate': 500}}}"), NULL);
    ck_assert_str_eq(test_text(small, "resolution"), "exact");
    g_autoptr(cJSON) large =
        test_run(test_json("{'duration': '9d', 'tenants': {'a': {'rate': 5e7}}}"), NULL);
    ck_assert_str_eq(test_text(large, "resolution"), "flow");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_retry_budget_runs_out_in_bursts);
    tcase_add_test(tests, chance_makes_bad_minutes_under_the_threshold);
    tcase_add_test(tests, a_long_overload_first_spends_the_burst_bank);
    tcase_add_loop_test(tests, autoscale_bills_only_what_a_bucket_lets_through, 0, 2);
    tcase_add_test(tests, a_frequent_spike_costs_the_same_each_time);
    tcase_add_loop_test(tests, a_rate_limit_holds_beside_other_tenants, 0, 6);
    tcase_add_test(tests, a_retry_budget_holds_where_retries_would_succeed);
    tcase_add_test(tests, a_short_spike_in_a_quarter_is_kept);
    tcase_add_test(tests, chance_peaks_are_kept);
    tcase_add_test(tests, bursts_are_kept);
    tcase_add_test(tests, retries_are_kept);
    tcase_add_test(tests, debt_is_kept);
    tcase_add_test(tests, a_huge_keyspace_keeps_its_hot_key);
    tcase_add_test(tests, counts_past_2_to_the_53_are_rounded_and_add_up);
    tcase_add_test(tests, every_model_has_the_same_requests);
    tcase_add_test(tests, the_heat_map_keeps_a_lesser_hot_key);
    tcase_add_test(tests, auto_is_exact_where_that_is_cheap);
}
