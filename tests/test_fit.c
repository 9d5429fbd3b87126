/* generate, and fit: a trace, fitted and run, must fare as its replay does. */
#include "trace_support.h"

#include <math.h>

static cJSON *read_json(const char *name) {
    cJSON *json = json_read_file(test_path(name), NULL);
    ck_assert_ptr_nonnull(json);
    return json;
}

static void succeed(const char *script) {
    g_auto(test_outcome) outcome = test_shell("set -e; %s", script);
    ck_assert_msg(outcome.status == 0, "%s: %s", script, outcome.err);
}

static void write_scenario(const char *members) {
    g_autoptr(cJSON) document = test_json("{%s}", members);
    g_autofree char *text = json_print(document);
    test_write("s.json", text);
}

static const char *const CASES[] = {
    /* skewed */
    "'keyspaces': {'k': {'keys': 100000, 'zipf': 1.1}},"
    "'tenants': {'a': {'keyspace': 'k', 'rate': 600, 'ru': 60}}",
    /* bursty, with a mix of costs and a step */
    "'tenants': {'a': {'rate': [[120, 300], [120, 900]], 'burstiness': 0.9,"
    " 'mix': [{'share': 9, 'ru': 5}, {'share': 1, 'ru': 200}]}}",
    /* keys that are too hot only when shared */
    "'keyspaces': {'k': {'keys': 2000, 'zipf': 1.3}}, 'tenants': {"
    "'a': {'keyspace': 'k', 'rate': 300, 'ru': 70}, 'b': {'keyspace': 'k', 'rate': 200, 'ru': 100},"
    "'c': {'key': 'k-2', 'rate': [[100, 0], [100, 50], [200, 50], [200, 0]], 'ru': 150}}"};

/* Each case runs again with keys whose names do not give their ranks away. Five
 * minutes of bursts differ by more than the tolerance from seed to seed, so the fit runs several.
 */
START_TEST(a_fit_fails_as_much_as_its_replay) {
    g_autofree char *members = g_strconcat("'duration': 300, ", CASES[_i / 2], NULL);
    write_scenario(members);
    succeed(_i % 2 ? "tenantsim generate s.json | sed 's/,k-/,x/' >t.csv"
                   : "tenantsim generate s.json -o t.csv");
    succeed("set -- --set 'tenants.a.retries=0'; tenantsim replay t.csv \"$@\" -o replay.json;"
            "tenantsim fit t.csv \"$@\" -o fit.json;"
            "tenantsim run fit.json --seeds 8 -o run.json");
    g_autoptr(cJSON) replayed = read_json("replay.json"), fitted = read_json("run.json");
    ck_assert_double_gt(test_number(replayed, "models.phase1.failure_rate"), 0.03);
    for (int phase = 1; phase <= 3; phase++) {
        double expected = test_number(replayed, "models.phase%d.failure_rate", phase);
        ck_assert_double_eq_tol(
            test_number(fitted, "models.phase%d.seeds.failure_rate.mean", phase), expected,
            fmax(0.01, 0.15 * expected));
    }
}

START_TEST(a_fit_finds_what_made_the_trace) {
    write_scenario("'duration': 600, 'keyspaces': {'k': {'keys': 5000, 'zipf': 0.8}}, 'tenants': {"
                   "'a': {'keyspace': 'k', 'rate': [[200, 50], [200, 100]], 'burstiness': 0.3},"
                   "'b': {'keyspace': 'k', 'rate': 50, 'ru': 2.5, 'tier': 'offline'}}");
    succeed("tenantsim generate s.json -o t.jsonl; tenantsim fit t.jsonl -o fit.json");
    g_autoptr(cJSON) fit = read_json("fit.json");
    ck_assert_double_eq_tol(test_number(fit, "keyspaces.k.zipf"), 0.8, 0.02);
    ck_assert_double_eq_tol(test_number(fit, "keyspaces.k.keys"), 5000, 100);
    ck_assert_double_eq_tol(test_number(fit, "tenants.a.burstiness"), 0.3, 0.04);
    ck_assert_double_eq_tol(test_number(fit, "tenants.a.rate.0.1"), 50, 5);
    ck_assert_double_eq_tol(test_number(fit, "tenants.a.rate.1.1"), 100, 7);
    ck_assert_int_eq(cJSON_GetArraySize(json_find(fit, "tenants.a.rate")), 2);
    ck_assert_double_eq_tol(test_number(fit, "tenants.b.rate"), 50, 1.5);
    ck_assert_double_eq(test_number(fit, "tenants.b.ru"), 2.5);
    ck_assert_ptr_null(json_find(fit, "tenants.b.burstiness"));
    ck_assert_str_eq(test_text(fit, "tenants.b.keyspace"), "k");
    ck_assert_str_eq(test_text(fit, "tenants.b.tier"), "offline");
}

START_TEST(a_series_is_fitted_too) {
    write_log("time,tenant,rate\n0,a,10\n60,a,10.1\n120,a,50\n180,b,7\n");
    succeed("tenantsim fit log.csv --set tenants.a.scale=2 --set tenants.a.key=k -o fit.json;"
            "tenantsim run fit.json --resolution flow -o run.json");
    g_autoptr(cJSON) run = read_json("run.json");
    ck_assert_double_eq_tol(test_number(run, "models.phase1.tenants.a.requests"), 120 * 70.1, 5);
    ck_assert_double_eq_tol(test_number(run, "models.phase1.tenants.b.requests"), 420, 1);
}

START_TEST(typed_keys_come_back_from_a_round_trip) {
    write_scenario("'duration': 5, 'tenants': {'a': {'rate': 9, 'key': 42}, 'b': {'rate': 9, "
                   "'key': ['x', 1]}}");
    succeed("tenantsim generate s.json | tenantsim fit - -o fit.json");
    g_autoptr(cJSON) fit = read_json("fit.json");
    ck_assert_double_eq(test_number(fit, "tenants.a.key"), 42);
    ck_assert_str_eq(test_text(fit, "tenants.b.key.0"), "x");
}

START_TEST(a_tenant_that_was_only_throttled_has_no_rate) {
    write_log("time,status\n0,429\n");
    succeed("tenantsim fit log.csv -o fit.json; tenantsim run fit.json");
    g_autoptr(cJSON) fit = read_json("fit.json");
    ck_assert_double_eq(test_number(fit, "tenants.trace.rate"), 0);
}

static const double EXPONENTS[] = {0, 0.7, 1, 2.5};

/* At the low rate ranks are drawn one by one, and at the high one mostly by binomials. */
START_TEST(generated_keys_follow_zipf) {
    double zipf = EXPONENTS[_i / 2], weights = 0, requests = 0, counts[21] = {0};
    g_autofree char *members =
        g_strdup_printf("'duration': %d, 'keyspaces': {'k': {'keys': 20, 'zipf': %g}},"
                        "'tenants': {'a': {'keyspace': 'k', 'rate': %d}}",
                        _i % 2 ? 1000 : 50000, zipf, _i % 2 ? 50 : 1);
    write_scenario(members);
    g_auto(test_outcome) sums = test_shell("tenantsim generate s.json | awk -F '[-,]' 'NR > 1 "
                                           "{n[$4] += $6} END {for (r in n) print r, n[r]}'");
    for (char *at = sums.out; *at && at[1];) {
        size_t rank = strtoul(at, &at, 10);
        ck_assert(rank >= 1 && rank <= 20);
        requests += counts[rank] = strtod(at, &at);
    }
    ck_assert_double_eq_tol(requests, 50000, 1000);
    for (int rank = 1; rank <= 20; rank++) weights += pow(rank, -zipf);
    for (int rank = 1; rank <= 20; rank++) {
        double expected = requests * pow(rank, -zipf) / weights;
        ck_assert_double_eq_tol(counts[rank], expected, 4.5 * sqrt(expected));
    }
}

START_TEST(a_generated_trace_has_the_runs_own_arrivals) {
    write_scenario(
        "'duration': 200, 'resolution': 'exact', 'keyspaces': {'k,\\\"': {'keys': 9}},"
        "'tenants': {'a, b': {'rate': [[50, 0], [60, 9], [70, 0]], 'keyspace': 'k,\\\"'},"
        "'c': {'rate': [[20, 0], [90, 30], [99, 0]], 'ru': 0.1}}");
    succeed("tenantsim run s.json -o run.json; tenantsim generate s.json | tenantsim replay - -o "
            "csv.json;"
            "tenantsim generate s.json -o t.jsonl; tenantsim replay t.jsonl -o json.json");
    g_autoptr(cJSON) run = read_json("run.json"), csv = read_json("csv.json"),
                     json = read_json("json.json");
    ck_assert(cJSON_Compare(json_get(csv, "models"), json_get(json, "models"), true));
    ck_assert_double_eq(test_number(csv, "scenario.duration"), 200);
    ck_assert_double_eq(test_number(csv, "trace.keys"), 9);
    ck_assert_double_eq(test_number(csv, "models.phase1.tenants.a, b.requests"),
                        test_number(run, "models.phase1.tenants.a, b.requests"));
    ck_assert_double_eq(test_number(csv, "trace.requests"),
                        test_number(run, "models.phase1.requests"));
}

START_TEST(generate_refuses_what_it_should_not_write) {
    write_scenario("'duration': 60, 'keyspaces': {'k': {'keys': 1e9}},"
                   "'tenants': {'a': {'rate': 1, 'key': '=1+1'}}");
    g_auto(test_outcome) formula = test_shell("tenantsim generate s.json -o t.csv; ls");
    assert_contains(formula.err, ".jsonl");
    ck_assert_str_eq(formula.out, "s.json\n");
    g_auto(test_outcome) huge = test_shell(
        "tenantsim generate s.json --set 'tenants.a={\"rate\": 1e9, \"keyspace\": \"k\"}'");
    assert_contains(huge.err, "limit");
    ck_assert_int_eq(huge.status, 2);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fit_fails_as_much_as_its_replay, 0, 2 * G_N_ELEMENTS(CASES));
    tcase_add_test(tests, a_fit_finds_what_made_the_trace);
    tcase_add_test(tests, a_series_is_fitted_too);
    tcase_add_test(tests, typed_keys_come_back_from_a_round_trip);
    tcase_add_test(tests, a_tenant_that_was_only_throttled_has_no_rate);
    tcase_add_loop_test(tests, generated_keys_follow_zipf, 0, 2 * G_N_ELEMENTS(EXPONENTS));
    tcase_add_test(tests, a_generated_trace_has_the_runs_own_arrivals);
    tcase_add_test(tests, generate_refuses_what_it_should_not_write);
}
