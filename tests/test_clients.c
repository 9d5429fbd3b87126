/* Launches, growth, jobs, costs and the ways in which clients retry. */
#include "both_resolutions.h"

#include "base/random.h"

#define MANUAL(ru, partitions)                                                                     \
    "'models': {'m': {'type': 'phase1', 'throughput': " #ru ", 'partitions': " #partitions "}}"
#define SIZED "'models': {'m': {'type': 'phase1'}}"

START_TEST(a_launch_is_not_foreseen) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '30m', 'tenants': {'a': {'rate': 700, 'launches': "
            "[{'at': '10m', 'ramp': '2m', 'until': '20m', 'rate': 3300, 'forget': 1}]}}, " SIZED);
    assert_figure(r, "containers.shared.throughput", 1000, 0);
    assert_figure(r, "requests", 700 * 1800 + 3300 * 540, 9000);
    assert_figure(r, "tenants.a.peak_demand", 4000, 50);
    assert_figure(r, "sev.sev2", 1, 0);
}

START_TEST(growth_compounds) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '3h', 'tenants': {'a': {'rate': 1000, 'growth': "
            "{'factor': 2, 'every': '1h'}, 'storage': [[0, 1], ['6h', 3]], 'storage_growth': "
            "{'factor': 2, 'every': '1h'}}}, " SIZED);
    assert_figure(r, "requests", 1000 * 3600 * 7 / M_LN2, 3e4);
    assert_figure(r, "containers.shared.storage_gb", 2 * 8, 1e-6);
    assert_figure(r, "containers.shared.throughput", 11400, 0);
}

START_TEST(hot_keys_come_and_go) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '1d', 'keyspaces': {'u': {'keys': 1e6}}, 'tenants': "
                   "{'a': {'keyspace': 'u', 'ru': 10, 'retries': 0, 'hot_keys': {'every': '1h', "
                   "'lasts': '1m', "
                   "'rate': 2000}}}, " MANUAL(1e6, 100));
    double keys = test_number(r, "models.m.requests") / (2000 * 60);
    ck_assert_double_eq_tol(keys, round(keys), 0.1);
    ck_assert_double_eq_tol(keys, 24, 15);
    assert_figure(r, "failure_rate", 0.5, 0.01);
}

START_TEST(costs_have_their_mean_and_spread) {
    double failure_rates[2];
    for (int spread = 0; spread < 2; spread++) {
        g_autoptr(cJSON) r =
            run_at(_i,
                   "'duration': '2h', 'tenants': {'a': {'rate': 800, 'ru': 10, 'retries': 0, "
                   "'ru_spread': %d}}, " MANUAL(10000, 1),
                   3 * spread);
        assert_figure(r, "ru_offered", 8000 * 7200, 3e5);
        failure_rates[spread] = test_number(r, "models.m.failure_rate");
    }
    /* The margin of 2,000 RU is 7 standard deviations of a second, and then 2.2. */
    ck_assert_double_lt(failure_rates[0], 1e-6);
    ck_assert_double_gt(failure_rates[1], 2e-4);
}

START_TEST(a_job_takes_what_its_throughput_allows) {
    g_autoptr(cJSON) r = run_at(_i, "'duration': '1h', 'tenants': {'load': {'ru': 5.52, 'job': "
                                    "{'requests': 4000, 'workers': 10}}}, " MANUAL(400, 1));
    assert_figure(r, "tenants.load.jobs.0.finish_s", 55, 1);
    assert_figure(r, "requests", 4000, 0);
    assert_figure(r, "served", 4000, 0);
    assert_figure(r, "ru_served", 4000 * 5.52, 1e-3);
    assert_figure(r, "throttled", 550, 15);
    assert_figure(r, "sev.count", 0, 0);
}

START_TEST(a_job_takes_what_its_workers_allow) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '3h', 'tenants': {'load': {'job': {'requests': 45000, "
            "'workers': 5, 'latency': 0.05, 'start': '10m', 'every': '1h'}}}, " MANUAL(10000, 2));
    assert_figure(r, "tenants.load.jobs.0.finish_s", 600 + 450, 0.01);
    assert_figure(r, "tenants.load.jobs.2.finish_s", 7800 + 450, 0.01);
    assert_figure(r, "requests", 3 * 45000, 0);
    assert_figure(r, "throttled", 0, 0);
}

START_TEST(qos_makes_a_job_late) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '1h', 'tenants': {'chat': {'rate': 900, 'ru': 10}, "
            "'export': {'tier': 'offline', 'ru': 10, 'job': {'requests': 120000, 'workers': 100, "
            "'deadline': '10m'}}}, 'models': {'m': {'type': 'phase1', 'throughput': 10000, "
            "'partitions': 1, 'qos': true}, 'plain': {'type': 'phase1', 'throughput': 10000, "
            "'partitions': 1}}");
    assert_figure(r, "tenants.export.jobs.0.finish_s", 1200, 40);
    assert_figure(r, "tenants.chat.failed", 0, 0);
    assert_figure(r, "sev.sev3", 1, 0);
    ck_assert_double_lt(test_number(r, "models.plain.tenants.export.jobs.0.finish_s"), 300);
    ck_assert_double_gt(test_number(r, "models.plain.tenants.chat.failed"), 1e4);
}

START_TEST(runs_queue_and_may_stay_unfinished) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '25m', 'tenants': {'load': {'job': {'requests': 90000, "
                   "'workers': 1, 'every': '10m'}}}, " MANUAL(400, 1));
    assert_figure(r, "tenants.load.jobs.0.finish_s", 900, 0.01);
    assert_figure(r, "tenants.load.jobs.1.done_share", 2.0 / 3, 1e-6);
    assert_figure(r, "tenants.load.jobs.2.done_share", 0, 0);
    assert_figure(r, "pending", 0, 0);
}

START_TEST(sizing_foresees_a_deadline) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '1h', 'tenants': {'load': {'ru': 7, 'job': "
                   "{'requests': 600000, 'workers': 100, 'deadline': '10m'}}}, " SIZED);
    assert_figure(r, "containers.shared.throughput", 10000, 0);
    assert_figure(r, "tenants.load.jobs.0.finish_s", 420, 3);
}

START_TEST(a_short_job_is_short_for_its_neighbours) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '10m', 'tenants': {'chat': {'rate': 100, 'retries': 0}, "
                   "'load': {'job': {'requests': 4500, 'workers': 9, 'latency': 0.001, 'start': "
                   "'5m'}}}, " MANUAL(910, 1));
    assert_figure(r, "tenants.load.jobs.0.duration_s", 5, 0.6);
    assert_figure(r, "tenants.chat.failed", 450, 120);
}

/* At twice the limit half must fail, whatever the retries. */
START_TEST(a_retry_budget_bounds_the_attempts) {
    g_autoptr(cJSON) r = run_at(_i, "'duration': '20m', 'tenants': {'a': {'rate': 2000, "
                                    "'retry_budget': 0.1}}, " MANUAL(1000, 1));
    assert_figure(r, "attempts", 1.1 * test_number(r, "models.m.requests"), 2e4);
    assert_figure(r, "failure_rate", 0.5, 0.005);
}

START_TEST(a_retry_budget_spares_a_few_retries) {
    g_autoptr(cJSON) r = run_at(_i, "'duration': '20m', 'tenants': {'a': {'rate': 950, "
                                    "'retry_budget': 0.2}}, " MANUAL(1000, 1));
    ck_assert_double_gt(test_number(r, "models.m.throttled"), 100);
    assert_figure(r, "failed", 0, 1);
}

/* Waits of 1, 2, 4 and 8 s fit in the timeout, and the next does not. */
START_TEST(backoff_spaces_the_retries) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '1h', 'tenants': {'a': {'rate': [[0, 1e6], ['30m', 1e6], "
                   "['30m', 0]], 'backoff': {'jitter': 0}}}, " MANUAL(400, 1));
    assert_figure(r, "attempts", 5 * test_number(r, "models.m.requests"), 3e7);
    assert_figure(r, "wait_s.max", 15, 0);
}

START_TEST(a_rate_limit_spares_the_neighbours) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '20m', 'tenants': {'login': {'rate': 2000}, 'agent': "
            "{'rate': 2000, 'ru': 10, 'rate_limit': 5000, 'retries': 0}}, " MANUAL(12000, 2));
    assert_figure(r, "tenants.login.throttled", 0, 0);
    assert_figure(r, "tenants.agent.failure_rate", 0.75, 0.005);
}

START_TEST(priorities_go_in_order) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '20m', 'tenants': {'a': {'rate': 600, 'priority': 7, "
            "'retries': 0}, 'b': {'rate': 600, 'priority': 2, 'retries': 0}, 'c': {'rate': 600}}, "
            "'models': {'m': {'type': 'phase1', 'throughput': 900, 'qos': true}}");
    assert_figure(r, "tenants.c.throttled", 0, 0);
    assert_figure(r, "tenants.b.failure_rate", 0.5, 0.01);
    assert_figure(r, "tenants.a.failure_rate", 1, 0.001);
}

START_TEST(contradictions_are_refused) {
    assert_scenario_refused(
        "'keyspaces': {'u': {'keys': 999}}, 'regions': {'a': {}, 'b': {}}, 'tenants': {'a': "
        "{'keyspace': 'u', 'ru_spread': 1, 'salt': {'keys': 2, 'hottest': 100}, 'hot_keys': "
        "{'every': 1, 'lasts': 1, 'rate': 1}}}",
        "the limit is 2,000,000");
    assert_scenario_refused("'tenants': {'a': {'launches': [{'at': 9, 'rate': 1, 'until': 5}]}}",
                            "tenants.a.launches.0.until: is before");
    assert_scenario_refused("'tenants': {'a': {'rate': 1, 'growth': {'factor': 2, 'every': 60}}}",
                            "tenants.a.growth: comes to 1.15e+18 times");
    assert_scenario_refused("'tenants': {'a': {'job': {'requests': 5}}}",
                            "job.workers: is missing");
    assert_scenario_refused("'tenants': {'a': {'operation': 'cross-partition-query', 'job': "
                            "{'requests': 5, 'workers': 1}}}",
                            "cannot send requests that fan out");
}

static void add_some(GString *tenant, const char *const *choices, size_t count, rng *draws) {
    g_string_append(tenant, choices[random_bits(draws) % count]);
}

static void add_random_tenant(GString *tenants, char name, rng *draws) {
    static const char *const WORK[] = {
        "'rate': 300, 'burstiness': 0.5, 'operation': 'query'",
        "'rate': 20, 'operation': 'cross-partition-query'",
        "'launches': [{'at': 130, 'rate': 400}], 'operation': 'create'",
        "'hot_keys': {'every': 100, 'lasts': 45, 'rate': 900}, 'ru_spread': 1",
        "'job': {'requests': 9000, 'workers': 3, 'every': 150}, 'operation': 'replace'"};
    static const char *const KEYS[] = {
        "", ", 'key': [7, 'x'], 'subkeys': true", ", 'keyspace': 'u', 'salt': {'keys': 3}",
        ", 'keyspace': 'u', 'subkeys': true", ", 'key': 7, 'storage_skew': 0.5"};
    static const char *const CLIENTS[] = {"", ", 'retry_budget': 0.1", ", 'backoff': true",
                                          ", 'rate_limit': 500", ", 'regions': 'eu'"};
    g_string_append_printf(tenants, "'%c': {'storage': [[0, 9], [300, 70]], ", name);
    add_some(tenants, WORK, G_N_ELEMENTS(WORK), draws);
    add_some(tenants, KEYS, G_N_ELEMENTS(KEYS), draws);
    add_some(tenants, CLIENTS, G_N_ELEMENTS(CLIENTS), draws);
    g_string_append(tenants, "}, ");
}

START_TEST(any_combination_keeps_its_counts) {
    rng draws = {(uint64_t)_i / BOTH};
    g_autoptr(GString) tenants = g_string_new(NULL);
    for (int i = 0; i < 3; i++) add_random_tenant(tenants, (char)('a' + i), &draws);
    g_autoptr(cJSON) r = run_at(
        _i % BOTH,
        "'duration': 430, 'write_failover': 60, 'multi_write': %s, 'regions': {'us': {'down': "
        "[{'from': 120, 'until': 300}]}, 'eu': {}}, 'keyspaces': {'u': {'keys': 999, 'zipf': 1}}, "
        "'tenants': {%s'd': {'rate': 9}}, 'models': {'m': {'type': 'phase1', 'split_time': 25, "
        "'partition_key': 'platform', 'containers': {'a': {'from': 200}}}, 'phase3': "
        "{'split_time': 9}}",
        _i / BOTH % 2 ? "true" : "false", tenants->str);
    const cJSON *tenant;
    cJSON_ArrayForEach (tenant, json_find(r, "models.m.tenants")) {
        double requests = json_number(tenant, "requests");
        ck_assert_double_le(json_number(tenant, "served") + json_number(tenant, "failed"),
                            requests);
        if (json_get(tenant, "job")) {
            ck_assert_double_eq(json_number(tenant, "served"), requests);
            ck_assert_double_le(requests, 3 * 9000);
        } else {
            ck_assert_double_eq(
                requests, test_number(r, "models.phase3.tenants.%s.requests", tenant->string));
        }
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_combination_keeps_its_counts, 0, 8 * BOTH);
    tcase_add_loop_test(tests, a_launch_is_not_foreseen, 0, BOTH);
    tcase_add_loop_test(tests, growth_compounds, 0, BOTH);
    tcase_add_loop_test(tests, hot_keys_come_and_go, 0, BOTH);
    tcase_add_loop_test(tests, costs_have_their_mean_and_spread, 0, BOTH);
    tcase_add_loop_test(tests, a_job_takes_what_its_throughput_allows, 0, BOTH);
    tcase_add_loop_test(tests, a_job_takes_what_its_workers_allow, 0, BOTH);
    tcase_add_loop_test(tests, qos_makes_a_job_late, 0, BOTH);
    tcase_add_loop_test(tests, runs_queue_and_may_stay_unfinished, 0, BOTH);
    tcase_add_loop_test(tests, sizing_foresees_a_deadline, 0, BOTH);
    tcase_add_loop_test(tests, a_short_job_is_short_for_its_neighbours, 0, BOTH);
    tcase_add_loop_test(tests, a_retry_budget_bounds_the_attempts, 0, BOTH);
    tcase_add_loop_test(tests, a_retry_budget_spares_a_few_retries, 0, BOTH);
    tcase_add_loop_test(tests, backoff_spaces_the_retries, 0, BOTH);
    tcase_add_loop_test(tests, a_rate_limit_spares_the_neighbours, 0, BOTH);
    tcase_add_loop_test(tests, priorities_go_in_order, 0, BOTH);
    tcase_add_test(tests, contradictions_are_refused);
}
