/* Expectations, and the `check` command. */
#include "support.h"

#include "catalog.h"
#include "metrics/windows.h"
#include "result/expect.h"
#include <math.h>

static const char RESULT[] =
    "{'models': {'a': {'failure_rate': 0.25, 'tenants': {"
    "  'web.eu': {'failed': 3, 'starved': false, 'headroom_used': null}, 'web2': {'failed': 9}, "
    "  'db': {'failed': 0}},"
    " 'sev': {'incidents': [{'tenants': {'db': {'cause': 'hot_key'}}}]}},"
    " 'b': {'failure_rate': 0.010000001, 'sev': {'incidents': []}}}}";

static const struct {
    const char *expect;
    size_t matches;
    expect_state worst;
    const char *text;
} CASES[] = {
    {"'models.a.failure_rate': {'min': 0.25, 'max': 0.25}", 1, EXPECT_MET, NULL},
    {"'models.a.failure_rate': {'max': 0.1}", 1, EXPECT_FAILED, "is 0.25, above the max of 0.1"},
    {"'models.b.failure_rate': {'max': 0.01}", 1, EXPECT_FAILED, "is 0.010000001, above"},
    {"'models.*.failure_rate': {'min': 0.1}", 2, EXPECT_FAILED,
     "models.b.failure_rate is 0.01, below"},
    {"'models.*.tenants.*.failed': {'max': 9}", 3, EXPECT_MET, NULL},
    {"'models.a.tenants.web*.failed': {'min': 1}", 2, EXPECT_MET, NULL},
    {"'models.a.tenants.web.eu.starved': {'equals': false}", 1, EXPECT_MET, NULL},
    {"'models.a.tenants.db.failed': {'equals': false}", 1, EXPECT_FAILED, "must equal false"},
    {"'models.a.tenants.web.eu.headroom_used': {'max': 1}", 1, EXPECT_FAILED, "is null"},
    {"'models.a.tenants': {'max': 1}", 1, EXPECT_FAILED, "a group of figures"},
    {"'why': {'path': 'models.a.sev.incidents.*.tenants.db.cause', 'equals': 'hot_key'}", 1,
     EXPECT_MET, NULL},
    {"'models.a.sev.incidents.0.tenants.db.cause': {'equals': 'x'}", 1, EXPECT_FAILED,
     "\"hot_key\""},
    {"'models.a.sev.incidents.0.tenants.web2.cause': {'equals': 'x'}", 1, EXPECT_ABSENT,
     "no \"web2\""},
    {"'models.b.sev.incidents.*.level': {'min': 2}", 1, EXPECT_ABSENT, "matches nothing"},
    {"'models.*.failure_rat': {'max': 1}", 1, EXPECT_UNKNOWN, "the nearest is \"failure_rate\""},
    {"'models.z*.failure_rate': {'max': 1}", 1, EXPECT_UNKNOWN, "matches nothing"},
    {"'models.a.failure_rate': {'max': 1, 'window': 300}", 1, EXPECT_UNKNOWN, "no window"},
};

START_TEST(paths_and_bounds) {
    g_autoptr(cJSON) result = test_json("%s", RESULT);
    g_autoptr(cJSON) expect = test_json("{%s}", CASES[_i].expect);
    g_autoptr(GPtrArray) outcomes = expect_judge_these(result, expect);
    const expect_outcome *worst = expect_worst(outcomes);
    ck_assert_uint_eq(outcomes->len, CASES[_i].matches);
    ck_assert_int_eq(worst ? worst->state : EXPECT_MET, CASES[_i].worst);
    if (worst) assert_contains(worst->text, CASES[_i].text);
}

enum { MINUTES = 60 };

static double failed_in(const double *failed, int from, int to) {
    double sum = 0;
    for (int minute = from; minute < to; minute++) sum += failed[minute];
    return sum;
}

START_TEST(windows_agree_with_adding_up_every_stretch) {
    g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)_i);
    int from = g_rand_int_range(chance, 0, 20), to = g_rand_int_range(chance, from + 1, 70);
    int length = g_rand_int_range(chance, 1, 25);
    g_autoptr(cJSON) document = test_json(
        "{'duration': '1h', 'tenants': {'a': {'rate': 1}}, 'expect': {"
        "'models.*.tenants.*.failed': {'max': 0, 'window': '%dm', 'from': '%dm', 'to': '%dm'}}}",
        length, from, to);
    g_autoptr(scenario) s = scenario_read(document, "test", ".", &BUILT_IN_CATALOG, NULL);
    windows *w = windows_new(s);
    double failed[MINUTES] = {0}, busy = g_rand_double(chance);
    for (int minute = 0; minute < MINUTES; minute++) {
        if (g_rand_double(chance) > busy) continue;
        failed[minute] = g_rand_int_range(chance, 0, 9);
        windows_minute(w, 0, minute * 60.0, &(tally){.served = 10, .failed = failed[minute]});
    }
    windows_finish(w);
    to = MIN(to, MINUTES);
    length = MIN(length, to - from);
    double least = INFINITY, most = -1, most_start_s = 0;
    for (int start = from; start + length <= to; start++) {
        double sum = failed_in(failed, start, start + length);
        if (sum > most) most_start_s = start * 60.0;
        least = fmin(least, sum);
        most = fmax(most, sum);
    }
    const window_extremes *found = windows_of(w, 0, 0);
    ck_assert_double_eq(found->least[2].value, least);
    ck_assert_double_eq(found->most[2].value, most);
    ck_assert_double_eq(found->most[2].start_s, most_start_s);
    windows_free(w);
}

/* Twice the limit from minute 20 to 22, and half of it otherwise. */
static void write_spike(const char *name, const char *expect) {
    g_autoptr(cJSON) document = test_json(
        "{'duration': '1h', 'models': {'phase1': {'throughput': 10000}, 'phase3': {'partitions': "
        "4}},"
        " 'tenants': {'app': {'ru': 10, 'retries': 0,"
        "  'rate': [['20m', 500], ['20m', 2000], ['22m', 2000], ['22m', 500]]}}, 'expect': {%s}}",
        expect);
    g_autofree char *text = json_print(document);
    test_write(name, text);
}

START_TEST(a_window_catches_what_the_whole_run_hides) {
    /* 120,000 fail: of 1,980,000 in the hour, and of 330,000 in the worst 5 minutes. */
    write_spike(
        "s.json",
        "'models.phase1.failure_rate': {'max': 0.062},"
        "'before': {'path': 'models.*.failed', 'equals': 0, 'to': '20m'},"
        "'worst': {'path': 'models.*.tenants.app.failure_rate', 'max': 0.1, 'window': '5m'}");
    for (int flow = 0; flow < 2; flow++) {
        g_auto(test_outcome) run =
            test_shell("tenantsim check s.json --resolution %s", flow ? "flow" : "exact");
        ck_assert_int_eq(run.status, 1);
        assert_contains(run.out, "models.phase1.tenants.app.failure_rate is 0.36");
        ck_assert_ptr_null(strstr(run.out, "phase3"));
        ck_assert_ptr_null(strstr(run.out, "models.phase1.fail"));
    }
}

START_TEST(bad_expectations_are_refused) {
    static const char *const BAD[][2] = {
        {"'x': {}", "needs min, max or equals"},
        {"'x': {'min': 2, 'max': 1}", "min is above max"},
        {"'models.*.sev.count': {'max': 0, 'window': '5m'}", "apply to"},
        {"'models.*.failed': {'max': 0, 'window': 90}", "whole minutes"},
        {"'models.*.failed': {'max': 0, 'from': 120, 'to': 60}", "before"}};
    for (size_t i = 0; i < G_N_ELEMENTS(BAD); i++) {
        g_autofree char *message = test_refusal(test_json(
            "{'duration': 60, 'tenants': {'a': {'rate': 1}}, 'expect': {%s}}", BAD[i][0]));
        assert_contains(message, BAD[i][1]);
    }
}

START_TEST(a_folder_goes_on_past_bad_files_and_writes_junit) {
    g_auto(test_outcome) made = test_shell("mkdir -p all/below; echo '{' >all/broken.json");
    write_spike("all/good.json", "'models.phase3.failed': {'equals': 0}");
    write_spike("all/below/fails.json", "'models.*.failed': {'equals': 0}");
    write_spike("all/slip.json", "'models.phase3.faild': {'equals': 0}");
    write_spike("all/none.json", "");
    g_auto(test_outcome) run = test_shell("tenantsim check all --junit out.xml");
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.out, "1 of 5 scenarios passed");
    assert_contains(run.out, "FAIL  all/below/fails.json");
    assert_contains(run.err, "nothing to check");
    g_auto(test_outcome) xml = test_shell("xmllint --xpath 'concat(count(//testcase), "
                                          "count(//failure), count(//error), /*/@errors)' out.xml");
    assert_contains(xml.out, "5133");
    g_auto(test_outcome) statuses =
        test_shell("mkdir empty; for x in all/good.json all/below all/slip.json empty 'all/below "
                   "--model phase3' "
                   "'all/good.json --model phase1' 'all/below --junit all/below/fails.json' "
                   "'all/below -o all/below'; "
                   "do tenantsim check $x >/dev/null 2>&1; printf $?; done");
    ck_assert_str_eq(statuses.out, "01220222");
}

START_TEST(one_file_of_models_gates_many_of_traffic) {
    g_auto(test_outcome) made = test_shell("mkdir traffic");
    write_spike("traffic/a.json", "");
    write_spike("traffic/b.json", "'models.*.failed': {'min': 0}");
    test_write("traffic/policy.json",
               "{\"models\": {\"mine\": {\"type\": \"phase1\", \"throughput\": 30000}},"
               " \"expect\": {\"models.*.failed\": {\"max\": 0}}}");
    test_write("bare.json", "{\"mine\": {\"type\": \"phase1\", \"qso\": true}}");
    g_auto(test_outcome) good = test_shell("tenantsim check traffic --models traffic/policy.json");
    ck_assert_msg(good.status == 0, "%s%s", good.out, good.err);
    assert_contains(good.out, "b.json (2 expectations)");
    g_auto(test_outcome) tight = test_shell(
        "tenantsim check traffic --models traffic/policy.json --set models.mine.throughput=10000");
    assert_contains(tight.out, "0 of 2 scenarios passed");
    g_auto(test_outcome) bad = test_shell("tenantsim run traffic/a.json --models bare.json");
    assert_contains(bad.err, "bare.json: models.mine.qso: unknown setting");
}

START_TEST(each_seed_must_hold) {
    write_spike("s.json", "'scenario.seed': {'max': 11}");
    g_auto(test_outcome) run = test_shell("tenantsim check s.json --seed 10 --seeds 3 -o kept");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.out, "FAIL  s.json, seed 12");
    ck_assert_ptr_null(strstr(run.out, "seed 11"));
    g_autoptr(cJSON) kept = json_read_file(test_path("kept/s.json"), NULL);
    ck_assert_double_eq(test_number(kept, "seeds.count"), 3);
    ck_assert_ptr_null(json_find(kept, "models.phase1.series"));
}

START_TEST(a_series_is_judged_though_it_is_not_kept) {
    g_auto(test_outcome) run =
        test_shell("tenantsim check $ROOT/tests/worked/uneven-split.json -o kept");
    ck_assert_msg(run.status == 0, "%s", run.out);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_series_is_judged_though_it_is_not_kept);
    tcase_add_loop_test(tests, paths_and_bounds, 0, G_N_ELEMENTS(CASES));
    tcase_add_loop_test(tests, windows_agree_with_adding_up_every_stretch, 0, 60);
    tcase_add_test(tests, a_window_catches_what_the_whole_run_hides);
    tcase_add_test(tests, bad_expectations_are_refused);
    tcase_add_test(tests, a_folder_goes_on_past_bad_files_and_writes_junit);
    tcase_add_test(tests, one_file_of_models_gates_many_of_traffic);
    tcase_add_test(tests, each_seed_must_hold);
}
