#include "support.h"

static test_outcome validate(const char *options, const char *tenants, const char *model) {
    g_autoptr(cJSON) scenario = test_json(
        "{'duration': '10m', 'keyspaces': {'user': {'keys': 2}}, 'tenants': {%s}, 'models': {%s}}",
        tenants, model);
    g_autofree char *text = json_print(scenario);
    test_write("s.json", text);
    return test_shell("tenantsim validate s.json %s", options);
}

#define PAIR "'a': {'rate': 6000, 'key': 'user-1'}, 'b': {'rate': 9000, 'keyspace': 'user'}"
#define SMALL "'a': {'rate': 100}"

/* Tenants, a model, and the warning, or NULL for none. */
static const char *const CASES[][3] = {
    {PAIR, "'phase1': {}", "key \"user-1\" wants 10,500 RU/s at 0s, and one key can get at most"},
    {PAIR, "'phase1': {}, 'phase3': {}", "under phase1, phase3: container shared: key"},
    {PAIR, "'phase1': {'partition_key': 'platform'}, 'phase2': {}", NULL},
    {PAIR, "'phase2': {'capacity': 'serverless-legacy'}", "at most 5,000"},
    {PAIR, "'phase2': {'key_cap': {'share': 0.55}}", "at most 5,500"},
    {"'a': {'rate': [[0, 9000], ['5m', 0]], 'key': 'k'},"
     "'b': {'rate': [['5m', 0], ['6m', 9000]], 'key': 'k'}",
     "'phase1': {}", NULL},
    {"'a': {'rate': 500}", "'phase1': {'throughput': 400}", "peak demand of 500 RU/s is more than"},
    {"'a': {'rate': 500}", "'phase1': {'throughput': [[0, 400], [60, 600]]}", NULL},
    {"'a': {'rate': 1, 'storage': 900}", "'phase1': {'throughput': 400}", "floor of 900"},
    {SMALL, "'phase3': {}", NULL},
    {SMALL, "'phase1': {'capacity': 'serverless', 'qos': true}", "priority (`qos`) on serverless"},
    {SMALL, "'phase3': {'burst': true}", "no burst capacity on serverless"},
    {SMALL, "'phase3': {'buckets': {'a': {'share': 0.5}}}", "no throughput buckets on serverless"},
    {SMALL, "'phase1': {'burst': true, 'buckets': {'a': {'share': 0.5}}}", "throughput bucket"},
    {SMALL, "'phase1': {'capacity': 'autoscale', 'throughput': 1500}", "steps of 1,000"}};

START_TEST(it_warns_of_the_doomed_and_the_undocumented) {
    const char *warning = CASES[_i][2];
    g_auto(test_outcome) run = validate("--strict", CASES[_i][0], CASES[_i][1]);
    assert_contains(run.out, (warning ? warning : "s.json: valid\n"));
    ck_assert_int_eq(run.status, warning != NULL);
}

START_TEST(a_warning_is_no_failure_but_bad_input_is) {
    g_auto(test_outcome) warned = validate("", PAIR, "'phase1': {}");
    ck_assert_int_eq(warned.status, 0);
    assert_contains(warned.out, "valid, with 1 warning\n");
    g_auto(test_outcome) bad = validate("", SMALL, "'phase3': {'throughput': 400}");
    ck_assert_int_eq(bad.status, 2);
    assert_contains(bad.err, "s.json: models.phase3.throughput: a serverless container");
}

START_TEST(it_finds_a_doomed_key_in_a_trace) {
    test_write("t.csv", "time,tenant,key,ru\n0,a,cold,500000\n70,a,hot,400000\n110,a,hot,320000\n"
                        "130,a,cold,500000\n");
    test_write("s.json", "{\"trace\": {\"file\": \"t.csv\"}}");
    g_auto(test_outcome) run = test_shell("tenantsim validate s.json");
    assert_contains(run.out, "tenant a: key \"hot\" wants 12,000 RU/s at 1m");
    ck_assert_ptr_null(strstr(run.out, "cold"));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, it_warns_of_the_doomed_and_the_undocumented, 0, G_N_ELEMENTS(CASES));
    tcase_add_test(tests, a_warning_is_no_failure_but_bad_input_is);
    tcase_add_test(tests, it_finds_a_doomed_key_in_a_trace);
}
