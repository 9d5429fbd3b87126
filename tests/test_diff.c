#include "support.h"

#include "report/diff/diff.h"
#include "scenario/settings.h"

static cJSON *changes_between(const cJSON *old, const cJSON *new) {
    diff_tolerances tolerances;
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(cJSON) resolved = cJSON_CreateObject();
    ck_assert(settings_read(&(settings_reader){"test", .path = path}, NULL,
                            &(settings_part){DIFF_TOLERANCE_SETTINGS, &tolerances}, 1, resolved));
    cJSON *changes = cJSON_CreateArray();
    diff_results((diff_place){&tolerances, .changes = changes}, old, new);
    return changes;
}

#define SEV(level, start, tenant)                                                                  \
    "{'level': " #level ", 'start_s': " #start ", 'end_s': " #start ".5, 'tenants': {'" tenant     \
    "': {}}}"
#define ONE(incident) "'sev': {'count': 1, 'incidents': [" incident "]}"
#define NONE "'sev': {'count': 0, 'incidents': []}"
#define OVER_SEEDS(mean, low, high)                                                                \
    "'seeds': {'requests': {'mean': 1e9, 'sd': 1}, 'failure_rate': {'mean': " #mean                \
    ", 'low': " #low ", 'high': " #high "}}"

/* Two states of a model with a million requests, and the changes between them. */
static const char *const CASES[][3] = {
    {"'failure_rate': 0.001", "'failure_rate': 0.002", "worse failure_rate;"},
    {"'failure_rate': 0.002", "'failure_rate': 0.001", "better failure_rate;"},
    {"'failure_rate': 0.00001", "'failure_rate': 0.00003", ""},
    {"'failure_rate': 0.5", "'failure_rate': 0.54", ""},
    {"'failure_rate': 0.5", "'failure_rate': 0.56", "worse failure_rate;"},
    {OVER_SEEDS(0.1, 0.05, 0.15), OVER_SEEDS(0.2, 0.14, 0.26), ""},
    {OVER_SEEDS(0.1, 0.095, 0.105), OVER_SEEDS(0.12, 0.115, 0.125), "worse failure_rate;"},
    {"'headroom': {'partition': 0.3}", "'headroom': {'partition': 0.2}",
     "worse headroom.partition;"},
    {"'headroom': {'aggregate': -100}", "'headroom': {'aggregate': -102}", ""},
    {"'cost': {'usd': 100}", "'cost': {'usd': 103}", "worse cost.usd;"},
    {"'cost': {'usd': 100}", "'cost': {'usd': 101}", ""},
    {"'cost': {'usd': 100}", "'cost': null", "worse cost.usd;"},
    {NONE, ONE(SEV(2, 600, "a")), "worse sev;"},
    {ONE(SEV(2, 600, "a")), NONE, "better sev;"},
    {ONE(SEV(2, 600, "a")), ONE(SEV(2, 720, "a")), ""},
    {ONE(SEV(2, 600, "a")), ONE(SEV(1, 600, "a")), "worse sev;"},
    {ONE(SEV(2, 600, "a")), ONE(SEV(2, 600, "b")), "worse sev;better sev;"},
    {ONE(SEV(2, 600, "a")), ONE(SEV(2, 9000, "a")), "worse sev;better sev;"},
    {"'tenants': {'a': {}, 'b': {}}", "'tenants': {'a': {}, 'c': {}}",
     "worse tenant;added tenant;"},
};

START_TEST(changes_are_told_from_noise) {
    g_autoptr(cJSON) old = test_json("{'models': {'m': {'requests': 1e6, %s}}}", CASES[_i][0]);
    g_autoptr(cJSON) new = test_json("{'models': {'m': {'requests': 1e6, %s}}}", CASES[_i][1]);
    g_autoptr(cJSON) changes = changes_between(old, new);
    g_autoptr(GString) found = g_string_new(NULL);
    EACH(change, changes->child) {
        g_string_append_printf(found, "%s %s;", json_text(change, "verdict"),
                               json_text(change, "kind"));
    }
    ck_assert_str_eq(found->str, CASES[_i][2]);
}

START_TEST(seeds_of_the_acceptance_scenarios_raise_few_alarms) {
    enum { SEEDS = 4 };
    g_autoptr(GDir) folder = g_dir_open("tests/acceptance", 0, NULL);
    double pairs = 0, alarms = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename("tests/acceptance", name, NULL);
        g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
        for (guint seed = 0; seed < SEEDS; seed++) {
            cJSON *scenario = json_read_file(path, NULL);
            json_set(scenario, "seed", cJSON_CreateNumber(100 + seed));
            json_set(scenario, "resolution", cJSON_CreateString("exact"));
            g_ptr_array_add(results, test_run(scenario, NULL));
            for (guint other = 0; other < seed; other++, pairs++) {
                g_autoptr(cJSON) changes =
                    changes_between(results->pdata[other], results->pdata[seed]);
                alarms += changes->child != NULL;
            }
        }
    }
    ck_assert_double_ge(pairs, 90);
    ck_assert_double_lt(alarms / pairs, 0.05);
}

START_TEST(qos_switched_off_is_caught_in_every_form) {
    g_auto(test_outcome) run = test_shell(
        "s=$ROOT/tests/acceptance/bulk-export.json; tenantsim run $s --seeds %d -o old.json "
        ">/dev/null;"
        "tenantsim run $s --seed 9 --seeds %d --set 'models.*.qos=false' -o new.json >/dev/null;"
        "tenantsim diff old.json new.json -o d.json --markdown d.md; echo status $?; cat d.md",
        _i & 1 ? 3 : 1, _i & 2 ? 3 : 1);
    assert_contains(run.out, "status 1");
    assert_contains(run.out, "WORSE   phase3  chat    failure rate");
    assert_contains(run.out, "| WORSE | phase3 | chat | SEV at 0s | none | SEV1 |");
    g_autoptr(cJSON) json = json_read_file(test_path("d.json"), NULL);
    ck_assert_str_eq(test_text(json, "changes.0.kind"), "sev");
}

START_TEST(folders_tolerances_and_bad_input) {
    g_auto(test_outcome) run = test_shell(
        "r() { echo \"{\\\"models\\\": {\\\"$2\\\": {\\\"requests\\\": 9, \\\"cost\\\": "
        "{\\\"usd\\\": $3}}}}\" >$1; };"
        "mkdir a b c d; r a/x.json m 10; r a/y.json m 10; r b/x.json m 11; r b/y.json m 10;"
        "r c/x.json m 10; r other.json n 10;"
        "for x in 'a a' 'a b' 'b a' 'a b --tolerance cost=0.2' 'a c' 'c a' 'a/x.json other.json' "
        "'a d' 'a other.json' 'a b --tolerance cots=1' 'a b -o b/x.json' "
        "\"other.json $ROOT/tests/acceptance/overload.json\"; "
        "do tenantsim diff $x >/dev/null; printf $?; done");
    ck_assert_str_eq(run.out, "010010122222");
    assert_contains(run.err, "the nearest is \"cost\"");
    assert_contains(run.err, "it is a scenario");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, changes_are_told_from_noise, 0, G_N_ELEMENTS(CASES));
    tcase_add_test(tests, seeds_of_the_acceptance_scenarios_raise_few_alarms);
    tcase_add_loop_test(tests, qos_switched_off_is_caught_in_every_form, 0, 4);
    tcase_add_test(tests, folders_tolerances_and_bad_input);
}
