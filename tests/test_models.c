/* The conformance suite, which every model passes at both resolutions, and the plug-ins. */
#include "support.h"
#include <math.h>

#define EXAMPLES "--plugin fair_shares.so --plugin global_admission.so"

static const char *const RESOLUTIONS[] = {"exact", "flow"};

static void build(const char *source, const char *library, const char *flags) {
    g_auto(test_outcome) cc =
        test_shell("cc -std=c11 -Wall -Wextra -Werror -shared -fPIC -I$ROOT/sim %s $ROOT/%s -o %s",
                   flags, source, library);
    ck_assert_msg(cc.status == 0, "%.1500s", cc.err);
}

static void build_examples(void) {
    build("models/examples/fair_shares.c", "fair_shares.so", "");
    build("models/examples/global_admission.c", "global_admission.so", "");
}

static void write_scenario(cJSON *scenario) {
    g_autofree char *text = json_print(scenario);
    test_write("s.json", text);
    cJSON_Delete(scenario);
}

static cJSON *run(const char *file, const char *plugins, const char *options) {
    g_auto(test_outcome) outcome =
        test_shell("tenantsim run %s -o - %s %s", file, plugins, options);
    ck_assert_msg(outcome.status == 0, "%.1500s", outcome.err);
    test_write("result.json", outcome.out);
    return json_parse(outcome.out, "result", NULL);
}

/* ---- Conformance */

#define PROVISIONED "'throughput': 8000, 'partitions': 4, "

static const char *const MODELS[] = {
    PROVISIONED "'type': 'phase1'",
    "'type': 'phase2', 'throughput': 4000, 'sync': {'every': '2m'}",
    "'type': 'phase3', 'partitions': 1, 'load_split': {'for': '1m'}",
    "'type': 'phase3', 'capacity': 'serverless-legacy', 'partitions': 2",
    PROVISIONED "'type': 'phase1', 'capacity': 'autoscale', 'burst': true",
    PROVISIONED "'type': 'phase1', 'qos': true, 'qos_slip': 0.2, 'hot_key': true, "
                "'hot_key_delay': 90",
    PROVISIONED "'type': 'phase1', 'key_cap': true, 'buckets': {'export': {'share': 0.3}}",
    PROVISIONED "'type': 'phase1', 'buckets': {'export': {'share': 0.3}}, "
                "'bucket_scope': 'container'",
    PROVISIONED "'type': 'phase1', 'split_budget': 'inherit', 'sync': {'every': '7m'}",
    PROVISIONED "'type': 'phase1', 'redistribute': [{'at': 200, 'key': 'user-1', "
                "'throughput': 15000}]",
    "'type': 'phase1', 'throughput': 8000, 'partitions': 16, 'merge': [{'at': 200}]",
    PROVISIONED "'type': 'phase1', 'containers': {'agent': {'from': '5m'}}, "
                "'on_call': {'delay': '1m'}",
    PROVISIONED "'type': 'fair', 'shares': {'login': {'weight': 3}}",
    PROVISIONED "'type': 'global'",
    PROVISIONED "'type': 'global', 'fair_shares': true, 'qos': true, 'key_cap': true"};

/* At scale 1 a hot key and then an export overload every model, while the data splits partitions.
 */
static void write_workload(const char *model, double scale) {
    write_scenario(test_json(
        "{'duration': '12m', 'keyspaces': {'user': {'keys': 5000, 'zipf': 0.5}}, 'tenants': {"
        " 'login': {'tier': 'critical', 'keyspace': 'user', 'rate': %g, 'ru': 4,"
        "           'storage': [[0, 40], ['12m', 330]]},"
        " 'agent': {'key': 'user-1', 'rate': [['2m', 0], ['2m', %g], ['8m', %g], ['8m', 0]],"
        "           'ru': 20, 'retries': 2},"
        " 'export': {'tier': 'offline', 'rate': [['4m', 0], ['5m', %g]], 'ru': 20}},"
        " 'models': {'m': {'split_time': '1m', %s}, 'plain': {'type': 'phase3'}}}",
        500 * scale, 600 * scale, 600 * scale, 400 * scale, model));
}

static void check_counts(const cJSON *counts) {
    double requests = json_number(counts, "requests"), served = json_number(counts, "served");
    ck_assert_double_eq(requests,
                        served + json_number(counts, "failed") + json_number(counts, "pending"));
    ck_assert_double_eq(json_number(counts, "attempts"), served + json_number(counts, "throttled"));
    ck_assert(served >= 0 && served <= requests && json_number(counts, "pending") >= 0);
    ck_assert_double_le(json_number(counts, "ru_served"),
                        json_number(counts, "ru_offered") * 1.0001);
}

static void check_books(const cJSON *result) {
    const cJSON *model = json_find(result, "models.m"), *tenant;
    check_counts(model);
    cJSON_ArrayForEach (tenant, json_get(model, "tenants")) check_counts(tenant);
    ck_assert_double_eq(json_number(model, "requests"),
                        test_number(result, "models.plain.requests"));
    ck_assert_double_gt(json_number(model, "failed"), 0);
    ck_assert_double_gt(test_number(model, "cost.usd"), 0);
    /* No model serves a key more than a partition can, in its 6 minutes and their retries. */
    ck_assert_double_le(test_number(model, "tenants.agent.ru_served"), 363 * 1e4);
}

START_TEST(a_model_keeps_its_books_and_runs_again_from_its_result) {
    build_examples();
    write_workload(MODELS[_i], 1);
    cJSON *results[2];
    for (size_t r = 0; r < 2; r++) {
        g_autofree char *options = g_strdup_printf("--jobs 2 --resolution %s", RESOLUTIONS[r]);
        results[r] = run("s.json", EXAMPLES, options);
        check_books(results[r]);
        g_autoptr(cJSON) again = run("result.json", EXAMPLES, "--jobs 1");
        ck_assert(cJSON_Compare(results[r], again, true));
    }
    const cJSON *tenant;
    cJSON_ArrayForEach (tenant, json_find(results[0], "models.m.tenants")) {
        double exact = json_number(tenant, "failure_rate");
        double flow = test_number(results[1], "models.m.tenants.%s.failure_rate", tenant->string);
        ck_assert_msg(fabs(exact - flow) <= 0.005 + 0.05 * exact, "%s: exact %g, flow %g",
                      tenant->string, exact, flow);
    }
    cJSON_Delete(results[0]);
    cJSON_Delete(results[1]);
}

START_TEST(a_model_throttles_nothing_under_a_light_load) {
    build_examples();
    write_workload(MODELS[_i / 2], 0.001);
    g_autofree char *options = g_strdup_printf("--resolution %s", RESOLUTIONS[_i % 2]);
    g_autoptr(cJSON) result = run("s.json", EXAMPLES, options);
    ck_assert_double_eq(test_number(result, "models.m.throttled"), 0);
    ck_assert_double_eq(test_number(result, "models.m.sev.count"), 0);
}

/* ---- Plug-ins */

START_TEST(fair_shares_go_by_weight) {
    build_examples();
    write_scenario(test_json(
        "{'duration': '5m', 'resolution': '%s', 'tenants': {'small': {'rate': 1000, 'retries': 0},"
        " 'light': {'rate': 9000, 'retries': 0}, 'heavy': {'rate': 9000, 'retries': 0}},"
        " 'models': {'fair': {'throughput': 10000, 'partitions': 1,"
        "                     'shares': {'heavy': {'weight': 2}}}}}",
        RESOLUTIONS[_i]));
    g_autoptr(cJSON) result = run("s.json", EXAMPLES, "");
    const cJSON *tenants = json_find(result, "models.fair.tenants");
    ck_assert_double_eq(test_number(tenants, "small.throttled"), 0);
    ck_assert_double_eq_tol(test_number(tenants, "light.ru_served") / 300, 3000, 15);
    ck_assert_double_eq_tol(test_number(tenants, "heavy.ru_served") / 300, 6000, 15);
}

/* 12,000 RU/s over 4 partitions: a key gets 3,000, or with one budget what a partition can serve.
 */
START_TEST(global_admission_lends_a_key_the_rest_in_sweep_and_plan) {
    build_examples();
    write_scenario(test_json(
        "{'duration': '10m', 'resolution': '%s', 'tenants': {'hot': {'rate': 8000, 'key': 'k',"
        " 'retries': 0}}, 'models': {'global': {'throughput': 12000, 'partitions': 4}}}",
        RESOLUTIONS[_i]));
    static const struct {
        const char *options;
        double ru_per_s;
    } CASES[] = {{"", 8000},
                 {"--set models.global.global_admission=false", 3000},
                 {"--set models.global.throughput=6000", 6000},
                 {"--set tenants.hot.rate=11000", 10000}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(cJSON) result = run("s.json", EXAMPLES, CASES[i].options);
        ck_assert_double_eq_tol(test_number(result, "models.global.ru_served") / 600,
                                CASES[i].ru_per_s, 20);
    }
    g_auto(test_outcome) studies = test_shell(
        "tenantsim sweep s.json " EXAMPLES " --vary models.global.global_admission=true,false -o d"
        " && tenantsim plan s.json " EXAMPLES " --min models.global.throughput -o plan.json");
    ck_assert_msg(studies.status == 0, "%.1500s", studies.err);
    g_autoptr(cJSON) plan = json_read_file(test_path("plan.json"), NULL);
    ck_assert_double_eq_tol(test_number(plan, "value"), 8000, 200);
}

START_TEST(a_plugin_places_tenants_and_acts_on_events) {
    build("tests/plugins/splitter.c", "splitter.so", "");
    write_scenario(test_json(
        "{'duration': '5m', 'resolution': '%s', 'tenants': {'a': {'rate': 9, 'tier': 'critical'},"
        " 'b': {'rate': [['2m', 0], ['2m', 9]]}},"
        " 'models': {'phase1': {'splitter': true, 'split_time': '1m'}}}",
        RESOLUTIONS[_i]));
    g_autoptr(cJSON) result = run("s.json", "--plugin splitter.so", "");
    ck_assert_double_eq(test_number(result, "models.phase1.containers.gold.partitions"), 2);
    ck_assert_double_eq(test_number(result, "models.phase1.containers.shared.partitions"), 1);
}

/* Compiler flags, the options, and the error. */
static const char *const BAD_PLUGINS[][3] = {
    {"-DVERSION=0", "--plugin p.so", "p.so: was built against version 0 of tenantsim.h"},
    {"-DSETTING='\"qos\"'", "--plugin p.so", "p.so: there is a setting called \"qos\" already"},
    {"-Dtenantsim_plugin=other", "--plugin p.so", "p.so: does not define tenantsim_plugin"},
    {"", "--plugin s.json", "s.json: cannot load it as a plug-in"},
    {"", "--plugin libm.so.6", "libm.so.6: cannot load it as a plug-in"},
    {"", "", "splitter: unknown setting"}};

START_TEST(a_plugin_that_does_not_fit_is_a_clear_error) {
    build("tests/plugins/splitter.c", "p.so", BAD_PLUGINS[_i][0]);
    write_scenario(test_json("{'duration': 1, 'tenants': {'a': {'rate': 1}}, 'models': {'phase1': "
                             "{'splitter': true}}}"));
    g_auto(test_outcome) outcome = test_shell("tenantsim run s.json %s", BAD_PLUGINS[_i][1]);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, BAD_PLUGINS[_i][2]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_model_keeps_its_books_and_runs_again_from_its_result, 0,
                        G_N_ELEMENTS(MODELS));
    tcase_add_loop_test(tests, a_model_throttles_nothing_under_a_light_load, 0,
                        2 * G_N_ELEMENTS(MODELS));
    tcase_add_loop_test(tests, fair_shares_go_by_weight, 0, 2);
    tcase_add_loop_test(tests, global_admission_lends_a_key_the_rest_in_sweep_and_plan, 0, 2);
    tcase_add_loop_test(tests, a_plugin_places_tenants_and_acts_on_events, 0, 2);
    tcase_add_loop_test(tests, a_plugin_that_does_not_fit_is_a_clear_error, 0,
                        G_N_ELEMENTS(BAD_PLUGINS));
}
