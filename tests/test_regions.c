/* Regions: their budgets, their peaks, replicated writes, and the loss of one. */
#include "both_resolutions.h"

#define MANUAL(ru) "'models': {'m': {'type': 'phase1', 'throughput': " #ru ", 'partitions': 2}}"
#define READS_AND_WRITES "'mix': [{'share': 9}, {'share': 1, 'operation': 'create'}]"

START_TEST(each_region_has_the_whole_budget) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '20m', 'regions': {'us': {'share': 3}, 'eu': {}}, "
                   "'tenants': {'a': {'rate': 16000, 'retries': 0}}, " MANUAL(10000));
    assert_figure(r, "requests", 16000 * 1200, 2e4);
    assert_figure(r, "containers.shared.headroom.aggregate", -0.2, 0.01);
    assert_figure(r, "containers.shared@eu.headroom.aggregate", 0.6, 0.01);
    assert_figure(r, "failure_rate", 2000.0 / 16000, 0.002);
}

/* Reads of 4,500 RU/s swing by half in each, and the writes' swings cancel: 6,750 + 5,000. */
START_TEST(peaks_are_local_and_writes_are_global) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '1d', 'regions': {'us': {'utc_offset': -5}, 'sg': "
                   "{'utc_offset': 7}}, 'tenants': {'a': {'rate': 10000, 'daily': {'swing': 0.5, "
                   "'peak': '14h'}, " READS_AND_WRITES "}}, 'models': {'m': {'type': 'phase1'}}");
    assert_figure(r, "containers.shared.throughput", 16800, 0);
    assert_figure(r, "containers.shared.peak_demand", 11750, 120);
    assert_figure(r, "containers.shared@sg.peak_demand", 11750, 120);
    assert_figure(r, "requests", 10000 * 86400.0, 2e5);
    assert_figure(r, "ru_served", (9000 + 2 * 5000) * 86400.0, 1e6);
}

START_TEST(a_peak_comes_earlier_in_the_east) {
    g_autoptr(cJSON) r = run_at(
        _i,
        "'duration': '10m', 'regions': {'uk': {}, 'cn': {'utc_offset': 6}}, "
        "'tenants': {'a': {'rate': 2000, 'daily': {'swing': 1, 'peak': '6h'}}}, " MANUAL(10000));
    assert_figure(r, "containers.shared@cn.peak_demand", 2000, 30);
}

START_TEST(copies_go_before_reads) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '20m', 'regions': {'us': {}, 'eu': {}}, 'tenants': "
            "{'w': {'rate': 1200, 'operation': 'create'}, 'r': {'rate': 8000, 'regions': 'eu', "
            "'retries': 0}}, " MANUAL(10000));
    assert_figure(r, "tenants.w.throttled", 0, 0);
    assert_figure(r, "tenants.r.failure_rate", 0.5, 0.005);
}

START_TEST(refused_writes_are_not_copied) {
    g_autoptr(cJSON) r = run_at(_i, "'duration': '1h', 'regions': {'us': {}, 'eu': {}}, 'tenants': "
                                    "{'w': {'rate': 2000, 'operation': 'create', 'retries': 0}, "
                                    "'r': {'rate': 18000, 'regions': "
                                    "'us', 'retries': 0}}, " MANUAL(10000));
    assert_figure(r, "tenants.w.ru_served", 2 * 5 * test_number(r, "models.m.tenants.w.served"),
                  5e5);
}

START_TEST(worldwide_writes_must_fit_each_write_region) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '4h', 'multi_write': true, 'regions': {'a': {}, 'b': {}, "
                   "'c': {}, 'd': {}}, 'tenants': {'w': {'rate': 2400, 'operation': 'create', "
                   "'retries': 0}}, " MANUAL(10000));
    assert_figure(r, "failure_rate", 1 - 10000 / 12000.0, 0.01);
}

START_TEST(a_job_s_writes_are_copied) {
    g_autoptr(cJSON) r = run_at(_i, "'duration': '1h', 'regions': {'us': {}, 'eu': {}}, 'tenants': "
                                    "{'load': {'operation': 'create', 'regions': 'eu', 'job': "
                                    "{'requests': 5e5, 'workers': 100}}}, " MANUAL(10000));
    assert_figure(r, "tenants.load.jobs.0.finish_s", 250, 2);
    assert_figure(r, "ru_served", 2 * 5 * 5e5, 5e4);
}

START_TEST(reads_fail_over_with_no_added_budget) {
    g_autoptr(cJSON) r = run_at(
        _i,
        "'duration': '1h', 'regions': {'us': {}, 'eu': {'failover': 'uk', "
        "'down': [{'from': '20m', 'until': '30m'}]}, 'uk': {}}, 'tenants': {'a': {'rate': 18000, "
        "'retries': 0}}, " MANUAL(10000));
    assert_figure(r, "containers.shared.peak_demand", 6000, 60);
    assert_figure(r, "containers.shared@uk.peak_demand", 12000, 80);
    assert_figure(r, "failed", 2000 * 600, 15000);
    assert_figure(r, "sev.incidents.0.start_s", 1200, 0);
    assert_figure(r, "sev.incidents.0.end_s", 1800, 0);
}

START_TEST(writes_fail_until_another_region_takes_over) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '2h', 'write_failover': '15m', 'regions': {'us': "
                   "{'down': [{'from': '10m', 'until': '40m'}]}, 'eu': {'down': [{'from': '1h', "
                   "'until': '65m'}]}}, "
                   "'tenants': {'a': {'rate': 1000, " READS_AND_WRITES "}}, " MANUAL(10000));
    /* Writes stay in the second region, and so fail again while that is down. */
    assert_figure(r, "failed", 100 * 60 * (15 + 5), 1500);
    assert_figure(r, "requests", 1000 * 7200, 12000);
    assert_figure(r, "pending", 0, 0);
}

START_TEST(regions_split_together_and_are_all_billed) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '2h', 'regions': {'us': {}, 'eu': {}}, 'tenants': {'a': "
            "{'rate': 100, 'storage': [[0, 80], ['1h', 120]]}}, 'models': {'m': {'type': 'phase1', "
            "'throughput': 10000, 'partitions': 2, 'split_time': '10m'}}");
    assert_figure(r, "containers.shared.partitions", 4, 0);
    assert_figure(r, "containers.shared@eu.partitions", 4, 0);
    assert_figure(r, "cost.throughput_usd", 2 * 2 * 100 * 0.008, 1e-9);
}

START_TEST(a_busy_region_splits_them_all) {
    g_autoptr(cJSON) r = run_at(
        _i,
        "'duration': '1h', 'regions': {'us': {}, 'eu': {}}, 'tenants': {'a': "
        "{'rate': 12000, 'regions': 'eu'}}, 'models': {'m': {'type': 'phase3', 'partitions': 1, "
        "'split_time': '10m'}}");
    assert_figure(r, "containers.shared.partitions", 2, 0);
    assert_figure(r, "sev.incidents.0.end_s", 900, 60);
}

START_TEST(every_model_gets_the_same_requests) {
    g_autoptr(cJSON) r = run_at(
        _i,
        "'duration': '16m', 'regions': {'us': {'down': [{'from': '13m'}]}, "
        "'eu': {}}, 'keyspaces': {'u': {'keys': 1000, 'zipf': 1}}, 'tenants': {'a': {'rate': 9000, "
        "'keyspace': 'u', 'salt': {'keys': 4}, 'burstiness': 0.3, 'retry_budget': "
        "0.1, " READS_AND_WRITES "}, 'b': {'rate': 50, 'operation': 'cross-partition-query', "
        "'launches': [{'at': 500, 'rate': 500}]}}, "
        "'models': {'m': {'type': 'phase1', 'containers': {'b': {'from': '10m'}}}, 'phase2': {}, "
        "'phase3': {}}");
    assert_figure(r, "requests", test_number(r, "models.phase2.requests"), 0);
    assert_figure(r, "requests", test_number(r, "models.phase3.requests"), 0);
}

START_TEST(contradictions_are_refused) {
    assert_scenario_refused(
        "'regions': {'us': {'failover': 'ue'}, 'eu': {}}, 'tenants': {'a': {'rate': 1}}",
        "regions.us.failover: no region is called \"ue\"");
    assert_scenario_refused("'tenants': {'a': {'rate': 1, 'regions': 'eu'}}",
                            "not declared in regions");
    assert_scenario_refused("'regions': {'us': {'share': 0}}, 'tenants': {'a': {'rate': 1}}",
                            "has no clients");
    assert_scenario_refused("'regions': {'us': {'down': [{'from': '5m', 'until': '2m'}]}}, "
                            "'tenants': {'a': {'rate': 1}}",
                            "regions.us.down.0.until");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_region_has_the_whole_budget, 0, BOTH);
    tcase_add_loop_test(tests, peaks_are_local_and_writes_are_global, 0, BOTH);
    tcase_add_loop_test(tests, a_peak_comes_earlier_in_the_east, 0, BOTH);
    tcase_add_loop_test(tests, copies_go_before_reads, 0, BOTH);
    tcase_add_loop_test(tests, refused_writes_are_not_copied, 0, BOTH);
    tcase_add_loop_test(tests, worldwide_writes_must_fit_each_write_region, 0, BOTH);
    tcase_add_loop_test(tests, a_job_s_writes_are_copied, 0, BOTH);
    tcase_add_loop_test(tests, reads_fail_over_with_no_added_budget, 0, BOTH);
    tcase_add_loop_test(tests, writes_fail_until_another_region_takes_over, 0, BOTH);
    tcase_add_loop_test(tests, regions_split_together_and_are_all_billed, 0, BOTH);
    tcase_add_loop_test(tests, a_busy_region_splits_them_all, 0, BOTH);
    tcase_add_loop_test(tests, every_model_gets_the_same_requests, 0, BOTH);
    tcase_add_test(tests, contradictions_are_refused);
}
